"""What classifiers share: folds, targets for calibration, and measures, each of which is NaN where undefined."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from biowarehouse.arrays import auc_between

Array = NDArray[Any]

FOLDS = 5


def stratified_folds(membership: Array, groups: Array, seed: int) -> NDArray[np.int64]:
    """Each example's fold, from a matrix of examples by classes. A group stays whole; one without a class gets -1.

    Groups are placed one by one, those that hold the largest share of some class first, each in the fold
    that most lacks its classes.
    """
    random = np.random.default_rng(seed)
    distinct, member_of = np.unique(groups, return_inverse=True)
    shares = np.zeros((len(distinct), membership.shape[1]))
    np.add.at(shares, member_of, membership)
    shares /= shares.sum(axis=0).clip(min=1)
    # Without the noise, large groups would fall in the same folds whatever the seed.
    priority = shares.max(axis=1) * random.uniform(0.5, 1, len(shares))
    filled = np.zeros((FOLDS, shares.shape[1]))
    folds = np.full(len(shares), -1)
    tie_breaks = random.uniform(0, 1e-15, (len(shares), FOLDS))
    for group in np.argsort(-priority)[: np.count_nonzero(priority)]:
        folds[group] = fold = np.argmin(filled @ shares[group] + tie_breaks[group])
        filled[fold] += shares[group]
    return folds[member_of]


def platt_targets(truth: Array) -> Array:
    """Smoothed labels, which keep calibrated probabilities off 0 and 1 when a few examples separate perfectly."""
    return np.where(truth, (truth.sum() + 1) / (truth.sum() + 2), 1 / ((~truth).sum() + 2))


def auc(scores: Array, truth: Array) -> float:
    """The chance that a positive scores above a negative; a tie counts a half."""
    return auc_between(scores[truth], scores[~truth])


def at_least(scores: Array, thresholds: Array) -> Array:
    """How many of the scores reach each threshold."""
    return len(scores) - np.searchsorted(np.sort(scores), thresholds)


def average_precision(scores: Array, truth: Array) -> float:
    """The mean of the precisions that the positives' scores give as thresholds."""
    if truth.all() or not truth.any():
        return np.nan
    positives = scores[truth]
    return float(np.mean(at_least(positives, positives) / at_least(scores, positives)))


def calibration_error(probabilities: Array, truth: Array) -> float:
    """The gap between mean probability and share of positives, averaged over bins a tenth wide."""
    bins = (probabilities * 10).astype(int).clip(max=9)
    return float(np.abs(np.bincount(bins, probabilities - truth)).sum() / len(truth))
