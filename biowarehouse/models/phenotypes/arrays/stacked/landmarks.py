"""Stage 5: a non-linear correction, for traits that depend on a combination of others.

A species' profile is the relatives' part of its scores for all traits. The correction is a regression on the Gaussian
kernel between that profile and those of some training species, the landmarks (Nyström's method).
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from biowarehouse.models.phenotypes.arrays.folds import UNKNOWN, Labels, has_label
from biowarehouse.models.phenotypes.arrays.logistic import INTERCEPT_PENALTY, balanced_weights, fit_logistic
from biowarehouse.models.phenotypes.arrays.species import Array
from biowarehouse.models.phenotypes.arrays.stacked.constants import StackedConstants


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
    spread = profiles[has_label(labels)].std(axis=0).clip(min=1e-3)
    bandwidths = spread * np.sqrt(profiles.shape[1])
    landmarks = profiles[np.unique(np.linspace(0, len(profiles) - 1, constants.n_landmarks).astype(int))]
    # Whitening makes the penalty that of kernel ridge regression.
    eigenvalues, eigenvectors = np.linalg.eigh(_gaussian_kernel(landmarks, landmarks, bandwidths))
    whitening = constants.landmark_scale * eigenvectors / np.sqrt(eigenvalues.clip(min=1e-3))
    features = _gaussian_kernel(profiles, landmarks, bandwidths) @ whitening
    coefficients, corrected = _fit_ridge_correction(scores, features, labels, constants.correction_penalty)
    return Landmarks(landmarks, bandwidths, whitening @ coefficients), corrected


def _gaussian_kernel(profiles: Array, landmarks: Array, bandwidths: Array) -> Array:
    first, second = (points.astype(np.float64) / bandwidths for points in (profiles, landmarks))
    return np.exp(2 * first @ second.T - (first**2).sum(axis=1)[:, None] - (second**2).sum(axis=1))


def _fit_ridge_correction(scores: Array, features: Array, labels: Labels, penalty: float) -> tuple[Array, Array]:
    """A ridge logistic regression on top of the scores: its coefficients (features by traits), and the new scores.

    Each score is corrected as if its own label had been left out, so that calibration can learn from it. One Newton
    step from the full fit approximates that.
    """
    mean_scores, mean_features = (values[has_label(labels)].mean(axis=0) for values in (scores, features))
    with_intercept = np.column_stack([features - mean_features, np.ones(len(scores))])
    penalties = np.append(np.full(features.shape[1], penalty), INTERCEPT_PENALTY)
    coefficients, leave_one_out = np.zeros((features.shape[1], labels.shape[1])), np.zeros(scores.shape)
    for trait, column in enumerate(labels.T):
        rows = column != UNKNOWN
        truth, design, offset = column[rows] == 1, with_intercept[rows], scores[rows, trait] - mean_scores[trait]
        weights = balanced_weights(truth)
        fitted = fit_logistic(design, truth, penalties, weights, offset)
        coefficients[:, trait] = fitted[:-1]

        probability = expit(offset + design @ fitted)
        curvature, centred = weights * probability * (1 - probability), design[:, :-1]
        hessian = (centred.T * curvature) @ centred + np.diag(penalties[:-1])
        leverage = np.sum(centred @ np.linalg.inv(hessian) * centred, axis=1)
        leave_one_out[rows, trait] = leverage * weights * (probability - truth) / (1 - leverage * curvature)
    return coefficients, scores + features @ coefficients + leave_one_out
