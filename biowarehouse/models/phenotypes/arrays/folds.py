"""Cross-validation folds: each species has one fold, for all its traits."""

import numpy as np
from numpy.typing import NDArray

FOLDS = 5
UNKNOWN = -1

Labels = NDArray[np.int8]
"""Species by traits: 1, 0 or UNKNOWN."""


def assign_folds(labels: Labels, groups: NDArray[np.int64], seed: int) -> NDArray[np.int64]:
    """Each species' fold. A group stays whole; one without any label gets -1.

    Groups are placed one by one, those that hold the largest share of some class first, each in the fold
    that most lacks its classes. So each trait's positives and negatives are spread evenly, although a
    species has the same fold for all its traits.
    """
    random = np.random.default_rng(seed)
    distinct, member_of = np.unique(groups, return_inverse=True)
    # The order of the traits affects rounding, and so near ties. Sorting them by content makes their names irrelevant.
    labels = labels[:, sorted(range(labels.shape[1]), key=lambda trait: labels[:, trait].tobytes())]
    shares = np.zeros((len(distinct), 2 * labels.shape[1]))
    np.add.at(shares, member_of, np.hstack([labels == 1, labels == 0]))
    shares /= shares.sum(axis=0).clip(min=1)
    # Without the noise, large genera would fall in the same folds whatever the seed.
    priority = shares.max(axis=1) * random.uniform(0.5, 1, len(shares))
    filled = np.zeros((FOLDS, shares.shape[1]))
    folds = np.full(len(shares), -1)
    tie_breaks = random.uniform(0, 1e-15, (len(shares), FOLDS))
    for group in np.argsort(-priority)[: np.count_nonzero(priority)]:
        folds[group] = fold = np.argmin(filled @ shares[group] + tie_breaks[group])
        filled[fold] += shares[group]
    return folds[member_of]


def has_label(labels: Labels) -> NDArray[np.bool_]:
    """For each species, whether it has a label for any trait."""
    return np.asarray((labels != UNKNOWN).any(axis=1))


def base_rates(labels: Labels) -> NDArray[np.float64]:
    """Each trait's share of positives, smoothed by half a species of each class."""
    return ((labels == 1).sum(axis=0) + 0.5) / ((labels != UNKNOWN).sum(axis=0) + 1)


def only(labels: Labels, species: NDArray[np.bool_]) -> Labels:
    """The labels with those of every other species made unknown."""
    return np.where(species[:, None], labels, UNKNOWN).astype(np.int8)
