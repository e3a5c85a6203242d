"""Array code that all the families of models share: the AUC, and reading saved models."""

import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from biowarehouse.errors import FormatError

T = TypeVar("T")


def auc_between(higher: NDArray[Any], lower: NDArray[Any]) -> float:
    """The AUC: the probability that a value of `higher` exceeds one of `lower`. Ties count half; empty gives NaN."""
    if not len(higher) or not len(lower):
        return np.nan
    ordered = np.sort(lower)
    beaten = np.searchsorted(ordered, higher, "left") + np.searchsorted(ordered, higher, "right")
    return float(beaten.mean() / 2 / len(lower))


@contextmanager
def reading_model(path: Path) -> Iterator[None]:
    """Turn the errors that a damaged model file causes into one that names the file and the remedy."""
    try:
        yield
    except (OSError, EOFError, ValueError, KeyError, TypeError, IndexError, zipfile.BadZipFile) as error:
        raise FormatError(f"Cannot read the model {path}: {error}. Drop the run and train it again.") from error


def read_model(path: Path, load: Callable[[dict[str, NDArray[Any]]], T]) -> T:
    """Build a model with `load` from the arrays of an npz file. Pickles are refused, so reading runs no code."""
    with reading_model(path), np.load(path, allow_pickle=False) as saved:
        return load(dict(saved))
