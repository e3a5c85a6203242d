"""Arrays that wait on disk, so that a model of many traits is never in memory all at once."""

import weakref
from collections.abc import Callable
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import Any

import numpy as np

from biowarehouse.models.phenotypes.arrays.species import Array


@dataclass(frozen=True, eq=False)
class Deferred:
    """Read afresh by each `np.asarray`. `np.savez` reads and writes one at a time."""

    read: Callable[[], Array]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self.read(), dtype)


def spill(array: Array) -> Any:
    """The array, in a temporary file that goes when nothing refers to it."""
    file = TemporaryFile()  # noqa: SIM115
    np.save(file, array)

    def read() -> Array:
        file.seek(0)
        return np.load(file)

    weakref.finalize(spilled := Deferred(read), file.close)
    return spilled
