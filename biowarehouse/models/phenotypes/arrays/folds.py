"""Cross-validation folds: one fold a species, for every trait at once."""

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
    # Rounding breaks near ties, so the traits go in an order that their names do not decide.
    labels = labels[:, sorted(range(labels.shape[1]), key=lambda trait: labels[:, trait].tobytes())]
    shares = np.zeros((len(distinct), 2 * labels.shape[1]))
    np.add.at(shares, member_of, np.hstack([labels == 1, labels == 0]))
    shares /= shares.sum(axis=0).clip(min=1)
    # Without the noise, large genera would fall in the same folds whatever the seed.
    urgency = shares.max(axis=1) * random.uniform(0.5, 1, len(shares))
    filled = np.zeros((FOLDS, shares.shape[1]))
    folds = np.full(len(shares), -1)
    ties = random.uniform(0, 1e-15, (len(shares), FOLDS))
    for group in np.argsort(-urgency)[: np.count_nonzero(urgency)]:
        folds[group] = fold = np.argmin(filled @ shares[group] + ties[group])
        filled[fold] += shares[group]
    return folds[member_of]


def only(labels: Labels, species: NDArray[np.bool_]) -> Labels:
    """The labels with those of every other species made unknown."""
    return np.where(species[:, None], labels, UNKNOWN).astype(np.int8)
