"""Arrays that wait on disk, so that a model of many traits is never in memory all at once."""

import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from biowarehouse.models.phenotypes.arrays.species import Array


@dataclass(frozen=True)
class BatchedWeights:
    """Features by traits, in batches of traits. Each batch may be `Deferred`."""

    batches: list[Array]

    def __iter__(self) -> Iterator[Array]:
        return map(np.asarray, self.batches)

    def score(self, vectors: csr_array) -> Array:
        """Rows by traits."""
        return np.hstack([vectors @ weights for weights in self])


class Deferred:
    """An array that each `np.asarray` reads again. `np.savez` reads and writes one such array at a time."""

    def __init__(self, read: Callable[[], Array]) -> None:
        self._read = read

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self._read(), dtype)


def spill(array: Array) -> Any:
    """The array, in a temporary file that is deleted when nothing refers to it."""
    file = TemporaryFile()  # noqa: SIM115
    np.save(file, array)

    def read() -> Array:
        file.seek(0)
        return np.load(file)

    weakref.finalize(spilled := Deferred(read), file.close)
    return spilled
