"""The input and the output of training word vectors."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from biowarehouse.errors import FormatError

SENTENCE_END = -1
_ID_BYTES = 4

Progress = Callable[[float], None]
"""Called with the fraction of the work that is done."""


@dataclass(frozen=True)
class Corpus:
    """Sentences as a file of int32 term ids, with `SENTENCE_END` after each sentence.

    Ids run from the most frequent term to the least; `counts[i]` is how often id `i` occurs.
    """

    path: Path
    counts: NDArray[np.int64]

    @property
    def length(self) -> int:
        """The number of ids in the file, sentence ends included."""
        return self.path.stat().st_size // _ID_BYTES

    def read(self, start: int, size: int, margin: int = 0) -> tuple[NDArray[np.int32], int, int]:
        """Read up to `size` ids from `start`, and `margin` on each side. Also return the bounds without the margins."""
        before = min(start, margin)
        after = min(start + size + margin, self.length) - start
        ids = np.fromfile(self.path, np.int32, count=before + after, offset=(start - before) * _ID_BYTES)
        # The kernels use ids as addresses, unchecked.
        if len(ids) and not SENTENCE_END <= ids.min() <= ids.max() < len(self.counts):
            raise FormatError(f"{self.path} holds ids outside its vocabulary of {len(self.counts):,} terms.")
        return ids, before, min(before + size, len(ids))


@dataclass(frozen=True)
class TrainedVectors:
    """A vector for each term id, and the mean loss in each epoch."""

    vectors: NDArray[np.float32]
    losses: list[float]
