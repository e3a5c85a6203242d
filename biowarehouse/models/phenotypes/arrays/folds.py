"""Cross-validation folds: each species has one fold, for all its traits."""

import numpy as np
from numpy.typing import NDArray

from biowarehouse.models.validation import stratified_folds

UNKNOWN = -1

Labels = NDArray[np.int8]
"""Species by traits: 1, 0 or UNKNOWN."""


def assign_folds(labels: Labels, groups: NDArray[np.int64], seed: int) -> NDArray[np.int64]:
    """Each species' fold, the same for all its traits. Each trait's positives and negatives are spread evenly."""
    # The order of the traits affects rounding, and so near ties. Sorting them by content makes their names irrelevant.
    labels = labels[:, sorted(range(labels.shape[1]), key=lambda trait: labels[:, trait].tobytes())]
    return stratified_folds(np.hstack([labels == 1, labels == 0]), groups, seed)


def has_label(labels: Labels) -> NDArray[np.bool_]:
    """For each species, whether it has a label for any trait."""
    return np.asarray((labels != UNKNOWN).any(axis=1))


def base_rates(labels: Labels) -> NDArray[np.float64]:
    """Each trait's share of positives, smoothed by half a species of each class."""
    return ((labels == 1).sum(axis=0) + 0.5) / ((labels != UNKNOWN).sum(axis=0) + 1)


def only(labels: Labels, species: NDArray[np.bool_]) -> Labels:
    """The labels with those of every other species made unknown."""
    return np.where(species[:, None], labels, UNKNOWN).astype(np.int8)
