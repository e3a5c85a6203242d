"""Logistic regression with an offset and a penalty for each coefficient, for a handful of features."""

import numpy as np
from scipy.special import expit

from biowarehouse.models.phenotypes.arrays.species import Array

INTERCEPT_PENALTY = 0.01
"""Next to none, but enough to keep an intercept finite if a class is empty."""

_STEPS = 30


def balanced_weights(truth: Array) -> Array:
    """Sample weights that make each class count as much as the rarer one, as they do in an AUC."""
    sizes = np.bincount(truth, minlength=2).clip(min=1)
    return sizes.min() / sizes[truth.astype(int)]


def fit_logistic(
    features: Array, targets: Array, penalties: Array, weights: Array | float = 1.0, offset: Array | float = 0.0
) -> Array:
    """Minimise the weighted log loss plus half the sum of `penalties * coefficients ** 2`."""

    def cost(coefficients: Array) -> float:
        logits = offset + features @ coefficients
        losses = np.logaddexp(0, logits) - targets * logits
        return float(np.sum(weights * losses) + penalties @ coefficients**2 / 2)

    fitted = np.zeros(features.shape[1])
    lowest = cost(fitted)
    for _ in range(_STEPS):
        probability = expit(offset + features @ fitted)
        gradient = features.T @ (weights * (probability - targets)) + penalties * fitted
        hessian = (features.T * (weights * probability * (1 - probability))) @ features + np.diag(penalties)
        step = np.linalg.solve(hessian, gradient)
        # Newton's step overshoots where a class is rare.
        while (reached := cost(fitted - step)) > lowest and np.abs(step).max() > 1e-9:
            step /= 2
        fitted, gain, lowest = fitted - step, lowest - reached, reached
        if gain < 1e-4:
            break
    return fitted
