"""Initialise weights, and check that training has not made them diverge."""

import numpy as np
from numpy.typing import NDArray

from biowarehouse.errors import WarehouseError

_ROWS_AT_ONCE = 4096


def randomise(matrix: NDArray[np.float32], bound: float, random: np.random.Generator) -> None:
    """Fill `matrix` uniformly within ±`bound`, without a second matrix of its size."""
    for start in range(0, len(matrix), _ROWS_AT_ONCE):
        rows = matrix[start : start + _ROWS_AT_ONCE]
        rows[:] = (random.random(rows.shape, np.float32) - 0.5) * (2 * bound)


def require_finite(values: NDArray[np.float32] | float, learning_rate: float) -> None:
    """Refuse vectors, or a loss, that training has driven to infinity or NaN."""
    if not (np.isfinite(np.min(values, initial=0)) and np.isfinite(np.max(values, initial=0))):
        raise WarehouseError(
            f"Training diverged: with learning_rate={learning_rate:g} the vectors are no longer finite. "
            "Train again with a lower learning_rate."
        )
