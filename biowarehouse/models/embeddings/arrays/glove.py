"""GloVe: word and context vectors whose dot products fit the logarithms of co-occurrence counts."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from biowarehouse.errors import FormatError
from biowarehouse.models.embeddings.arrays import cooccurrence, simd
from biowarehouse.models.embeddings.arrays.corpus import Progress, TrainedVectors
from biowarehouse.models.embeddings.arrays.least_squares import CELL, arrange, new_table, train_tiles, vector_pair
from biowarehouse.models.embeddings.arrays.sampling import stream
from biowarehouse.models.embeddings.arrays.weights import require_finite
from biowarehouse.models.embeddings.settings import GloveSettings
from biowarehouse.parallel.threads import Threads

# A tile is a run of consecutive cells, and each epoch shuffles the tiles. Longer ones are no faster, and mix worse.
_LONGEST_TILE = 1024
_FEWEST_TILES = 4096
# Bytes of vectors trained in one kernel call: a few hundredths of a second.
_WORK_PER_CALL = 2**27


def train(folder: Path, vocabulary_size: int, settings: GloveSettings, progress: Progress) -> TrainedVectors:
    """Fit the counts that `cooccurrence.count` wrote. A term's vector is its word plus its context vector.

    A loss is the mean of `f(X[i, j]) * (w[i] @ c[j] + b[i] + d[j] - log X[i, j]) ** 2` over the non-zero
    cells of the whole symmetric matrix, where `f(x) = min(1, (x / x_max) ** alpha)`, with no factor of a
    half. For a model with one vector for each term, the mean over one triangle is the comparable figure.
    The last epoch's loss is that of the finished model; the others are summed as the epoch goes.
    Without any counts, the loss is 0.

    With one thread, the same seed and `memory_mb` reproduce the result exactly.
    """
    random = np.random.default_rng(settings.seed)
    table = new_table(vocabulary_size, settings.dim, random)
    size = simd.padded_bytes(settings.dim)
    losses = []
    with Threads(settings.threads) as threads:
        counts = _Counts(folder, vocabulary_size, settings, threads)
        tile = min(_LONGEST_TILE, counts.total // _FEWEST_TILES + 1)
        tiles_per_call = _WORK_PER_CALL // (size * tile) + 1
        # An extra pass with a learning rate of 0 measures the loss of the finished model.
        for epoch in range(settings.epochs + 1):
            rate = settings.learning_rate if epoch < settings.epochs else 0.0
            total, covered, visited = 0.0, 0, 0
            for cells in counts.loads(random):
                starts = random.permutation(np.arange(0, len(cells), tile))
                calls = np.array_split(starts, len(starts) // tiles_per_call + 1)
                work = partial(train_tiles, table, size, settings.dim, cells, length=tile, rate=rate)
                for done, (loss, in_call) in enumerate(threads.map(work, calls), 1):
                    require_finite(loss, settings.learning_rate)
                    total, covered = total + loss, covered + in_call
                    share = (visited + len(cells) * done / len(calls)) / counts.total
                    progress((epoch + share) / (settings.epochs + 1))
                visited += len(cells)
            losses.append(total / max(covered, 1))
    del losses[-2]  # That replaces the last epoch's running loss.
    vectors = np.add(*vector_pair(table, settings.dim))
    require_finite(vectors, settings.learning_rate)
    return TrainedVectors(vectors, losses)


class _Counts:
    """The cells to train on: read once if they fit in memory, and otherwise again in every epoch."""

    def __init__(self, folder: Path, vocabulary_size: int, settings: GloveSettings, threads: Threads) -> None:
        self._folder, self._terms, self._settings, self._threads = folder, vocabulary_size, settings, threads
        self._sizes = cooccurrence.block_sizes(folder)
        self.total = sum(self._sizes)
        room = max([int(settings.memory_mb * 2**20) // CELL.itemsize, *self._sizes])
        self._buffer = np.empty(min(room, self.total), CELL)
        self._holds_all = False

    def loads(self, random: np.random.Generator) -> Iterator[NDArray[np.void]]:
        """Yield every cell once, in loads of randomly chosen blocks. Each load overwrites the one before."""
        if self._holds_all:
            yield self._buffer
            return
        chosen: list[tuple[int, int]] = []
        filled = 0
        for block in random.permutation(len(self._sizes)).tolist():
            if filled + self._sizes[block] > len(self._buffer):
                yield self._load(chosen, random)[:filled]
                chosen, filled = [], 0
            chosen.append((block, filled))
            filled += self._sizes[block]
        if filled:
            self._holds_all = filled == self.total
            yield self._load(chosen, random)[:filled]

    def _load(self, chosen: list[tuple[int, int]], random: np.random.Generator) -> NDArray[np.void]:
        list(self._threads.map(partial(self._load_block, int(random.integers(2**63))), chosen))
        return self._buffer

    def _load_block(self, seed: int, block_and_start: tuple[int, int]) -> None:
        block, start = block_and_start
        [(rows, columns, counts)] = cooccurrence.read(self._folder, [block])
        # The kernel uses ids as addresses, unchecked.
        if min(rows.min(), columns.min()) < 0 or max(rows.max(), columns.max()) >= self._terms:
            raise FormatError(
                f"The counts in {self._folder} are not of a vocabulary of {self._terms:,} terms. Count again."
            )
        logs = np.log(counts)
        weights = np.exp(np.minimum(logs - np.log(np.float32(self._settings.x_max)), 0) * self._settings.alpha)
        arrange(rows, columns, logs, weights, stream(seed, block), self._buffer[start : start + len(rows)])
