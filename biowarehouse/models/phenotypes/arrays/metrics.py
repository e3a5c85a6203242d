"""Measures of scores against yes-or-no labels. Each is NaN where it is undefined."""

import numpy as np

from biowarehouse.arrays import auc_between
from biowarehouse.models.phenotypes.arrays.species import Array

CONFIDENT = 0.8
"""The precision score above which chapter 8 of the thesis calls a prediction confident."""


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


def best_of(held_out: Array, truth: Array, folds: Array) -> int:
    """The row of scores with the highest mean AUC over the folds; of equals, the first."""
    usable = [rows for fold in np.unique(folds) if np.ptp(truth[rows := folds == fold].astype(int))]
    return int(np.argmax([sum(auc(scores[rows], truth[rows]) for rows in usable) for scores in held_out]))
