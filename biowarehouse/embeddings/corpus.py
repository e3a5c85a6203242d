"""What an embedding model is trained on, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

SENTENCE_END = -1

Progress = Callable[[float], None]
"""Told the fraction of the work that is done."""


@dataclass(frozen=True)
class Corpus:
    """Sentences as a file of int32 term ids, with `SENTENCE_END` after each sentence.

    Ids run from the most frequent term to the least; `counts[i]` is how often id `i` occurs.
    """

    path: Path
    counts: NDArray[np.int64]


@dataclass(frozen=True)
class Trained:
    """One vector a term id, and the mean loss in each epoch."""

    vectors: NDArray[np.float32]
    losses: list[float]
