"""Logistic regression with an offset and a penalty for each coefficient, for a handful of features."""

import numpy as np
from scipy.special import expit

from biowarehouse.models.phenotypes.arrays.species import Array

_STEPS = 30


def fit_logistic(
    features: Array, targets: Array, penalties: Array, weights: Array | float = 1.0, offset: Array | float = 0.0
) -> Array:
    """Minimise the weighted log loss plus half the sum of `penalties * coefficients ** 2`."""

    def cost(coefficients: Array) -> float:
        logits = offset + features @ coefficients
        losses = np.logaddexp(0, logits) - targets * logits
        return float(np.sum(weights * losses) + penalties @ coefficients**2 / 2)

    found = np.zeros(features.shape[1])
    lowest = cost(found)
    for _ in range(_STEPS):
        chance = expit(offset + features @ found)
        gradient = features.T @ (weights * (chance - targets)) + penalties * found
        curvature = (features.T * (weights * chance * (1 - chance))) @ features + np.diag(penalties)
        step = np.linalg.solve(curvature, gradient)
        # Newton's step overshoots where a class is rare.
        while (reached := cost(found - step)) > lowest and np.abs(step).max() > 1e-9:
            step /= 2
        found, gain, lowest = found - step, lowest - reached, reached
        if gain < 1e-4:
            break
    return found
