"""A linear SVM, with scikit-learn's LinearSVC objective, and the search for its C."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from biowarehouse.models.phenotypes.arrays.kernels import dual_coordinate_descent
from biowarehouse.models.phenotypes.arrays.metrics import best_of
from biowarehouse.models.phenotypes.arrays.species import Array

_SEARCH_TOLERANCE, _FINAL_TOLERANCE = 0.02, 1e-3


def powers_of_two(least: int, most: int) -> list[float]:
    return [2.0**power for power in range(least, most + 1)]


def cost_path(
    features: csr_array, truth: Array, rows: Array, costs: Sequence[float], tolerance: float
) -> Iterator[Array]:
    """The weights, intercept last, that `rows` give for each C. Each fit starts where the last one ended."""
    duals, weights = np.zeros(len(truth)), np.zeros(features.shape[1] + 1)
    matrix, signs, order = (features.indptr, features.indices, features.data), truth * 2.0 - 1, rows.copy()
    for cost in costs:
        dual_coordinate_descent(*matrix, signs, order, cost, tolerance, duals, weights)
        yield weights


def search(features: csr_array, truth: Array, folds: Array, costs: Sequence[float]) -> tuple[Array, float, Array]:
    """The weights for the C with the best mean AUC over the folds, that C, and its held-out scores."""
    used, columns = np.unique(features.indices, return_inverse=True)
    parts = (features.data.astype(np.float64), columns.astype(np.int32), features.indptr.astype(np.int32))
    compact = csr_array(parts, (len(truth), len(used)))  # So that the weights fit the processor's cache.
    held_out = np.empty((len(costs), len(truth)))
    for fold in np.unique(folds):
        rows, tested = np.flatnonzero(folds != fold), compact[folds == fold]
        for i, weights in enumerate(cost_path(compact, truth, rows, costs, _SEARCH_TOLERANCE)):
            held_out[i, folds == fold] = tested @ weights[:-1] + weights[-1]
    best = best_of(held_out, truth, folds)
    for fold in np.unique(folds):
        # C multiplies a sum over species, so a fold needs a larger one to score on the final model's scale.
        rows = np.flatnonzero(folds != fold)
        (weights,) = cost_path(compact, truth, rows, [costs[best] * len(truth) / max(len(rows), 1)], _SEARCH_TOLERANCE)
        held_out[best, folds == fold] = compact[folds == fold] @ weights[:-1] + weights[-1]
    (weights,) = cost_path(compact, truth, np.arange(len(truth)), [costs[best]], _FINAL_TOLERANCE)
    all_weights = np.zeros(features.shape[1] + 1)
    all_weights[np.append(used, -1)] = weights
    return all_weights, costs[best], held_out[best]
