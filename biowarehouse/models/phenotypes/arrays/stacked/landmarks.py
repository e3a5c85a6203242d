"""Stage 6: a non-linear correction, for traits that depend on a combination of others.

A species' profile is the relatives' part of its scores for all traits. The correction is a regression on the Gaussian
kernel between that profile and those of some training species, the landmarks (Nyström's method).
"""

from dataclasses import dataclass

import numpy as np

from biowarehouse.models.phenotypes.arrays.folds import Labels
from biowarehouse.models.phenotypes.arrays.species import Array
from biowarehouse.models.phenotypes.arrays.stacked.constants import StackedConstants
from biowarehouse.models.phenotypes.arrays.stacked.correction import fit_correction, mean_and_spread


@dataclass(frozen=True)
class Landmarks:
    profiles: Array  # Landmarks by traits.
    bandwidths: Array  # Of the kernel, for each trait.
    weights: Array  # Landmarks by traits.

    def correction(self, profiles: Array) -> Array:
        """Species by traits: what to add to their log odds."""
        return _gaussian_kernel(profiles, self.profiles, self.bandwidths) @ self.weights


def fit_landmarks(
    profiles: Array, scores: Array, labels: Labels, constants: StackedConstants
) -> tuple[Landmarks, Array]:
    """The landmarks, and the scores corrected as if each label had been left out."""
    _, spread = mean_and_spread(profiles, labels)
    bandwidths = spread * np.sqrt(profiles.shape[1])
    landmarks = profiles[np.unique(np.linspace(0, len(profiles) - 1, constants.n_landmarks).astype(int))]
    # Whitening makes the penalty that of kernel ridge regression.
    eigenvalues, eigenvectors = np.linalg.eigh(_gaussian_kernel(landmarks, landmarks, bandwidths))
    whitening = constants.landmark_scale * eigenvectors / np.sqrt(eigenvalues.clip(min=1e-3))
    features = _gaussian_kernel(profiles, landmarks, bandwidths) @ whitening
    coefficients, corrected = fit_correction(scores, features, labels, constants.correction_penalty)
    return Landmarks(landmarks, bandwidths, whitening @ coefficients), corrected


def _gaussian_kernel(profiles: Array, landmarks: Array, bandwidths: Array) -> Array:
    first, second = (points.astype(np.float64) / bandwidths for points in (profiles, landmarks))
    return np.exp(2 * first @ second.T - (first**2).sum(axis=1)[:, None] - (second**2).sum(axis=1))
