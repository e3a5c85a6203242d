"""Random numbers for kernels. The state is an explicit 64-bit integer, so threads share none."""

import numpy as np
from numpy.typing import NDArray

from biowarehouse.models.embeddings.arrays.simd import inlined, kernel

DRAW_RANGE = 2**32
"""Every draw is below this, so `draw < p * DRAW_RANGE` has probability `p`."""


def stream(*key: int) -> np.uint64:
    """The initial state of a random stream that depends only on `key`, such as a seed, an epoch and a chunk."""
    return np.random.SeedSequence(key).generate_state(1, np.uint64)[0]


@inlined
def draw(state: np.uint64) -> tuple[np.uint64, np.int64]:
    """The next state of a linear congruential generator (Knuth's MMIX constants), and its top 32 bits."""
    state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return state, np.int64(state >> np.uint64(32))


@inlined
def draw_below(state: np.uint64, limit: int) -> tuple[np.uint64, np.int64]:
    """The next state, and a whole number in `range(limit)`."""
    state, bits = draw(state)
    return state, (bits * limit) >> 32


@kernel
def alias_table(weights: NDArray[np.float64]) -> NDArray[np.uint32]:
    """Walker's alias table for `draw_weighted`: for each index, the chance of keeping it, and its alias."""
    size = len(weights)
    mass = weights * (size / weights.sum())
    table = np.empty((size, 2), np.uint32)
    # Indices short of a full share stack up from the front of `waiting`, the others from its back.
    waiting = np.empty(size, np.int64)
    short, full = 0, size
    for index in range(size):
        table[index, 0], table[index, 1] = DRAW_RANGE - 1, index
        if mass[index] < 1:
            waiting[short] = index
            short += 1
        else:
            full -= 1
            waiting[full] = index
    while short > 0 and full < size:
        taker, giver = waiting[short - 1], waiting[full]
        table[taker, 0], table[taker, 1] = int(mass[taker] * DRAW_RANGE), giver
        mass[giver] -= 1 - mass[taker]
        if mass[giver] < 1:
            waiting[short - 1] = giver
            full += 1
        else:
            short -= 1
    return table


@inlined
def draw_weighted(state: np.uint64, table: NDArray[np.uint32]) -> tuple[np.uint64, np.int64]:
    """The next state, and an index drawn in proportion to the weights behind an `alias_table`."""
    state, index = draw_below(state, len(table))
    state, bits = draw(state)
    # Arithmetic, because a branch here cannot be predicted.
    return state, index + (bits >= table[index, 0]) * (np.int64(table[index, 1]) - index)
