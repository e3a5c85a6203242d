"""Stage 4: learn a coefficient for each signal from held-out scores, first for all traits together, then for each."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from biowarehouse.models.phenotypes.arrays.folds import UNKNOWN, Labels
from biowarehouse.models.phenotypes.arrays.logistic import INTERCEPT_PENALTY, balanced_weights, fit_logistic
from biowarehouse.models.phenotypes.arrays.species import Array
from biowarehouse.models.phenotypes.arrays.stacked.constants import StackedConstants


@dataclass(frozen=True)
class Signals:
    """An array for each input of stacking: its values (species by traits), or its coefficient for each trait."""

    linear: dict[str, Array]  # Each block's part of the linear model's score.
    name_similarity: dict[str, Array]  # Of each block of texts.

    def arrays(self) -> list[Array]:
        return [*self.linear.values(), *self.name_similarity.values()]

    def with_arrays(self, arrays: list[Array]) -> "Signals":
        """The inverse of `arrays`."""
        remaining = iter(arrays)
        linear = {block: next(remaining) for block in self.linear}
        return Signals(linear, {block: next(remaining) for block in self.name_similarity})

    def multiply(self, coefficients: "Signals") -> None:
        """In place, since the signals of many traits are large."""
        for values, coefficient in zip(self.arrays(), coefficients.arrays(), strict=True):
            values *= coefficient


class _Regression(NamedTuple):
    """One trait's logistic regression, with a row for each labelled species."""

    signals: Array  # Centred, and multiplied by `scales`.
    truth: Array
    weights: Array
    offset: Array  # The log odds that the linear model gives by itself.
    scales: Array  # Of each signal.


def fit_stacking(signals: Signals, labels: Labels, constants: StackedConstants) -> Signals:
    """The coefficients that turn the signals into log odds, up to a constant.

    They are penalised towards the linear model's own score: 1 for each of its parts, and 0 for the name similarities.
    """
    arrays = signals.arrays()
    is_linear = np.arange(len(arrays)) < len(signals.linear)
    regressions = []
    for trait, column in enumerate(labels.T):
        rows = column != UNKNOWN
        values = np.column_stack([signal[rows, trait] for signal in arrays]).astype(np.float64)
        regressions.append(_regression(values, column[rows] == 1, is_linear, constants))

    shared = _fit_shared(regressions, constants)
    departures = np.array([_fit_departures(regression, shared, constants) for regression in regressions])
    coefficients = (is_linear + shared + departures) * np.array([regression.scales for regression in regressions])
    return signals.with_arrays(list(coefficients.T))


def _regression(values: Array, truth: Array, is_linear: Array, constants: StackedConstants) -> _Regression:
    """Scale the linear model's parts so that they add up to log odds, which makes traits comparable."""
    weights = balanced_weights(truth)
    centred = values - weights @ values / max(weights.sum(), 1)
    score = centred @ is_linear
    spread = np.sqrt(weights @ score**2 / max(weights.sum(), 1)) or 1.0
    line = np.column_stack([np.ones_like(score), score / spread])
    intercept, slope = fit_logistic(line, truth, np.array([INTERCEPT_PENALTY, constants.slope_penalty]), weights)
    scales = np.where(is_linear, max(slope, constants.min_slope) / spread, 1)
    scaled = centred * scales
    return _Regression(scaled, truth, weights, intercept + scaled @ is_linear, scales)


def _fit_shared(regressions: list[_Regression], constants: StackedConstants) -> Array:
    """One regression over all traits. Each trait's weight is capped, so that common traits do not dominate."""
    cap = constants.max_class_weight
    signals = np.concatenate([trait.signals for trait in regressions])
    return fit_logistic(
        signals,
        np.concatenate([trait.truth for trait in regressions]),
        np.full(signals.shape[1], constants.shared_penalty),
        np.concatenate([trait.weights * (cap / max(trait.weights.sum() / 2, cap)) for trait in regressions]),
        np.concatenate([trait.offset for trait in regressions]),
    )


def _fit_departures(trait: _Regression, shared: Array, constants: StackedConstants) -> Array:
    with_intercept = np.column_stack([trait.signals, np.ones(len(trait.truth))])
    penalties = np.append(np.full(len(shared), constants.per_trait_penalty), INTERCEPT_PENALTY)
    offset = trait.offset + trait.signals @ shared
    return fit_logistic(with_intercept, trait.truth, penalties, trait.weights, offset)[:-1]
