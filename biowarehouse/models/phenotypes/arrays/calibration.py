"""Turn scores into probabilities and precision scores, apart for species with and without a congener.

A congener is a species of the same genus that is labelled for the trait. Group 1 has one; group 0 has none.
"""

import numpy as np
from scipy.special import expit, logit

from biowarehouse.models.phenotypes.arrays.folds import UNKNOWN, Labels
from biowarehouse.models.phenotypes.arrays.logistic import fit_logistic
from biowarehouse.models.phenotypes.arrays.metrics import at_least
from biowarehouse.models.phenotypes.arrays.species import Array, Arrays
from biowarehouse.models.phenotypes.arrays.taxonomy import base_rates

_KNOTS = 100
_FEWEST_FOR_A_CURVE = 10
# For the shared intercept and slope, then for a group's departures from them: a small group borrows.
_PENALTIES = np.array([0.01, 0.01, 2.0, 2.0])
_LEAST_SLOPE = 1e-3


def calibrate(scores: Array, labels: Labels, groups: Array) -> Arrays:
    """Learn from held-out scores, which are NaN where there is none. All are species by traits."""
    fitted = []
    for trait, rate in enumerate(base_rates(labels)):
        rows = (labels[:, trait] != UNKNOWN) & ~np.isnan(scores[:, trait])
        fitted.append(_calibrate(scores[rows, trait], labels[rows, trait] == 1, groups[rows, trait], rate))
    return {name: np.array([trait[name] for trait in fitted]) for name in fitted[0]}


def _calibrate(scores: Array, truth: Array, groups: Array, rate: float) -> dict[str, object]:
    typical, spread = (scores.mean(), scores.std() or 1.0) if len(scores) else (0.0, 1.0)
    standard = (scores - typical) / spread
    # Platt's targets, which keep a few well separated labels from promising certainty.
    targets = np.where(truth, (truth.sum() + 1) / (truth.sum() + 2), 1 / ((~truth).sum() + 2))
    side = groups - 0.5
    features = np.column_stack([np.ones_like(side), standard, side, side * standard])
    shared, departure = fit_logistic(features, targets, _PENALTIES, offset=logit(rate)).reshape(2, 2)
    intercepts, slopes = np.array([shared - departure / 2, shared + departure / 2]).T

    minority = rate <= 0.5
    towards, is_minority = scores if minority else -scores, truth == minority
    curves = []
    for members in (~groups, groups):
        rows = members if is_minority[members].sum() >= _FEWEST_FOR_A_CURVE else np.ones_like(members)
        curves.append(_precision_curve(towards[rows], is_minority[rows]))
    return {
        "typical": typical,
        "intercepts": logit(rate) + intercepts,
        "slopes": slopes.clip(min=_LEAST_SLOPE) / spread,
        "minority": minority,
        "curves": curves,
    }


def _precision_curve(scores: Array, truth: Array) -> Array:
    """Thresholds, and the best precision of each or of any looser one."""
    if not truth.any():
        return np.zeros((2, _KNOTS))
    knots = np.quantile(scores[truth], np.linspace(0, 1, _KNOTS - 1), method="nearest")
    thresholds = np.concatenate([[scores.min()], knots])
    # One more species, of the base rate, so that a single hit is not a precision of 1.
    precisions = (at_least(scores[truth], thresholds) + truth.mean()) / (at_least(scores, thresholds) + 1)
    return np.array([thresholds, np.maximum.accumulate(precisions)])


def probabilities(calibration: Arrays, scores: Array, groups: Array) -> Array:
    places = (np.arange(scores.shape[1]), groups.astype(int))
    centred = scores - calibration["typical"]
    return expit(calibration["intercepts"][places] + calibration["slopes"][places] * centred)


def precisions(calibration: Arrays, scores: Array, groups: Array) -> Array:
    """Chapter 8: the precision for the minority class, were each score the threshold."""
    found = np.empty(scores.shape)
    towards = np.where(calibration["minority"], scores, -scores)
    for trait, curves in enumerate(calibration["curves"]):
        for group, (thresholds, values) in enumerate(curves):
            rows = groups[:, trait] == group
            found[rows, trait] = np.interp(towards[rows, trait], thresholds, values)
    return found
