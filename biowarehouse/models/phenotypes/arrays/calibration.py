"""Turn scores into probabilities and precision scores, separately for species with and without a congener.

A congener is a species of the same genus that is labelled for the trait. Group 1 has one; group 0 has none.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, logit

from biowarehouse.models.phenotypes.arrays.folds import UNKNOWN, Labels, base_rates
from biowarehouse.models.phenotypes.arrays.logistic import fit_logistic
from biowarehouse.models.phenotypes.arrays.species import Array
from biowarehouse.models.validation import at_least, platt_targets

_KNOTS = 100  # Of a precision curve.
_FEWEST_FOR_A_CURVE = 10  # Species of the minority class. A group with fewer gets the curve of all species.
# For the shared intercept and slope, then for the groups' departures from them. A small group stays near the other.
_PENALTIES = np.array([0.01, 0.01, 2.0, 2.0])
_LEAST_SLOPE = 1e-3


@dataclass(frozen=True)
class Calibration:
    """Each array has a row for each trait. Scores and groups, in the methods, are species by traits."""

    typical: Array  # The mean held-out score.
    intercepts: Array  # Of Platt scaling, for each group.
    slopes: Array
    minority: Array  # The rarer label.
    curves: Array  # For each group, thresholds and the precision at each.

    def probabilities(self, scores: Array, groups: Array) -> Array:
        cells = (np.arange(scores.shape[1]), groups.astype(int))
        return expit(self.intercepts[cells] + self.slopes[cells] * (scores - self.typical))

    def precisions(self, scores: Array, groups: Array) -> Array:
        """Chapter 8 of the thesis: the precision for the minority class, if each score were the threshold."""
        precisions = np.empty(scores.shape)
        minority_scores = np.where(self.minority, scores, -scores)
        for trait, curves in enumerate(self.curves):
            for group, (thresholds, values) in enumerate(curves):
                rows = groups[:, trait] == group
                precisions[rows, trait] = np.interp(minority_scores[rows, trait], thresholds, values)
        return precisions


def calibrate(scores: Array, labels: Labels, groups: Array) -> Calibration:
    """Learn from held-out scores, which are NaN where there is none. All are species by traits."""
    fitted = []
    for trait, rate in enumerate(base_rates(labels)):
        rows = (labels[:, trait] != UNKNOWN) & ~np.isnan(scores[:, trait])
        fitted.append(_calibrate(scores[rows, trait], labels[rows, trait] == 1, groups[rows, trait], rate))
    return Calibration(**{name: np.array([trait[name] for trait in fitted]) for name in fitted[0]})


def _calibrate(scores: Array, truth: Array, groups: Array, rate: float) -> dict[str, Any]:
    """One trait's row of each field of `Calibration`."""
    typical, spread = (scores.mean(), scores.std() or 1.0) if len(scores) else (0.0, 1.0)
    standardised = (scores - typical) / spread
    side = groups - 0.5
    features = np.column_stack([np.ones_like(side), standardised, side, side * standardised])
    shared, departure = fit_logistic(features, platt_targets(truth), _PENALTIES, offset=logit(rate)).reshape(2, 2)
    intercepts, slopes = np.array([shared - departure / 2, shared + departure / 2]).T

    minority = rate <= 0.5
    minority_scores, is_minority = scores if minority else -scores, truth == minority
    curves = []
    for members in (~groups, groups):
        rows = members if is_minority[members].sum() >= _FEWEST_FOR_A_CURVE else np.ones_like(members)
        curves.append(_precision_curve(minority_scores[rows], is_minority[rows]))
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
    # Smoothed by one pseudo-species at the base rate, so that a single hit is not a precision of 1.
    precisions = (at_least(scores[truth], thresholds) + truth.mean()) / (at_least(scores, thresholds) + 1)
    return np.array([thresholds, np.maximum.accumulate(precisions)])
