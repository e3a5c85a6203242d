"""The GloVe kernel: AdaGrad on the weighted squared error of co-occurrence cells.

Everything about a term is in one row of a table: its word vector, its context vector, a SIMD vector of
four AdaGrad sums, and its two biases. A stored cell (i, j) stands for X[i, j] and X[j, i]. The two are
trained together, as they need the same two rows and no weight in common.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from biowarehouse.models.embeddings.arrays import simd
from biowarehouse.models.embeddings.arrays.sampling import draw_below
from biowarehouse.models.embeddings.arrays.simd import FLOAT_BYTES, LANES, VECTOR_BYTES, inlined, kernel
from biowarehouse.models.embeddings.arrays.weights import randomise

CELL = np.dtype([("row", np.int32), ("column", np.int32), ("log", np.float32), ("weight", np.float32)])

_ZEROS = (0.0,) * 6
_PREFETCH_AHEAD = 2
_BUCKET_COLUMNS = 128


def new_table(terms: int, dim: int, random: np.random.Generator) -> NDArray[np.float32]:
    """Small random vectors, AdaGrad sums of one, and biases of zero."""
    size = simd.padded_bytes(dim)
    table = simd.aligned_rows(terms, 2 * size + 2 * VECTOR_BYTES)
    for vectors in vector_pair(table, dim):
        randomise(vectors, 0.5 / dim, random)
    table[:, 2 * size // FLOAT_BYTES :][:, :LANES] = 1
    return table


def vector_pair(table: NDArray[np.float32], dim: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Views of a table's word vectors and context vectors."""
    contexts = simd.padded_bytes(dim) // FLOAT_BYTES
    return table[:, :dim], table[:, contexts : contexts + dim]


@kernel
def arrange(
    rows: NDArray[np.int32],
    columns: NDArray[np.int32],
    logs: NDArray[np.float32],
    weights: NDArray[np.float32],
    state: np.uint64,
    cells: NDArray[np.void],
) -> None:
    """Fill `cells` in a cache-friendly order: by range of columns, and at random within one."""
    starts = np.zeros((columns.max() // _BUCKET_COLUMNS) + 2, np.int64)
    for column in columns:
        starts[(column // _BUCKET_COLUMNS) + 1] += 1
    starts = np.cumsum(starts)
    filled = np.zeros_like(starts)
    for index in range(len(rows)):
        bucket = columns[index] // _BUCKET_COLUMNS
        state, chosen = draw_below(state, filled[bucket] + 1)
        cells[starts[bucket] + filled[bucket]] = cells[starts[bucket] + chosen]
        filled[bucket] += 1
        cell = cells[starts[bucket] + chosen]
        cell["row"], cell["column"] = rows[index], columns[index]
        cell["log"], cell["weight"] = logs[index], weights[index]


@inlined
def _step(first: int, second: int, upcoming: Any, size: int, per_dim: Any, cell: Any, rate: Any) -> Any:
    """Train a cell whose terms' rows are at `first` and `second`. Return the mean of its two squared errors.

    Every value is loaded before it is stored, so a cell on the diagonal is trained once, not twice.
    """
    rows = (first, second)
    vectors = (first, first + size, second, second + size)
    products = simd.splat(_ZEROS)
    for offset in range(0, size, VECTOR_BYTES):
        simd.prefetch(upcoming, offset)
        word, context, other_word, other_context = simd.load(vectors, offset)
        products = simd.multiply_add(
            (word, context, other_context, other_word, context, word),
            (other_context, other_word, other_context, other_word, context, word),
            products,
        )
    dots = simd.lane(simd.totals(products), (0, 1, 2, 3, 4, 5))

    # Lanes of the sums: word vector, context vector, word bias, context bias. Biases use the last two.
    sums, biases = simd.load(rows, 2 * size), simd.load(rows, 2 * size + VECTOR_BYTES)
    forward = dots[0] + (simd.lane(biases[0], 2) + simd.lane(biases[1], 3) - cell["log"])
    backward = dots[1] + (simd.lane(biases[0], 3) + simd.lane(biases[1], 2) - cell["log"])
    errors = (
        simd.pack((forward, backward, forward, backward)),
        simd.pack((backward, forward, backward, forward)),
    )
    gradients = simd.multiply(errors, cell["weight"])
    steps = simd.multiply(gradients, simd.divide(-rate, simd.square_root(sums)))
    # A vector's gradient is its partner times the weighted error, so its mean square needs only the partner's norm.
    scales = (
        simd.pack((dots[2] * per_dim, dots[3] * per_dim, 1.0, 1.0)),
        simd.pack((dots[4] * per_dim, dots[5] * per_dim, 1.0, 1.0)),
    )
    simd.store(rows, 2 * size, simd.multiply_add(simd.multiply(gradients, gradients), scales, sums))
    simd.store(rows, 2 * size + VECTOR_BYTES, simd.add(biases, steps))

    step_sizes = simd.splat(simd.lane((steps[0], steps[0], steps[1], steps[1]), (0, 1, 0, 1)))
    for offset in range(0, size, VECTOR_BYTES):
        old = simd.load(vectors, offset)
        simd.store(vectors, offset, simd.multiply_add(step_sizes, (old[3], old[2], old[1], old[0]), old))
    return (forward * forward + backward * backward) / 2


@kernel
def train_tiles(
    table: NDArray[np.float32],
    size: int,
    dim: int,
    cells: NDArray[np.void],
    starts: NDArray[np.int64],
    length: int,
    rate: float,
) -> tuple[float, int]:
    """Train on up to `length` cells from each of `starts`; `size` is `padded_bytes(dim)`.

    Return the summed weighted squared error before each step, and how many cells of X it covers.
    """
    per_dim = np.float32(1 / dim)
    loss, covered = 0.0, 0
    for start in starts:
        for index in range(start, min(start + length, len(cells))):
            cell, next_cell = cells[index], cells[min(index + _PREFETCH_AHEAD, len(cells) - 1)]
            first, second = simd.row_address(table, cell["row"]), simd.row_address(table, cell["column"])
            ahead = (simd.row_address(table, next_cell["row"]), simd.row_address(table, next_cell["column"]))
            simd.prefetch(ahead, 2 * size + VECTOR_BYTES)
            upcoming = (ahead[0], ahead[0] + size, ahead[1], ahead[1] + size)
            error = _step(first, second, upcoming, size, per_dim, cell, np.float32(rate))
            copies = 1 + (first != second)
            loss += copies * cell["weight"] * error
            covered += copies
    return loss, covered
