"""A trained run's folder: `model.json`, and plain arrays for each part of its traits."""

import json
import zipfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from biowarehouse.errors import FormatError
from biowarehouse.phenotypes import training
from biowarehouse.phenotypes.learner import Learner
from biowarehouse.phenotypes.species import Arrays, Species

_DESCRIPTION = "model.json"
_DAMAGE = (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile)


@dataclass(frozen=True)
class Description:
    label_set: str
    parts: list[list[str]]  # The traits of each part.
    sources: list[str]  # Of the texts that it learnt from.
    embedding: dict[str, Any] | None  # Enough of the word vectors' run to tell it from another of that name.

    def save(self, folder: Path) -> None:
        (folder / _DESCRIPTION).write_text(json.dumps(asdict(self)))

    @classmethod
    def load(cls, folder: Path) -> "Description":
        try:
            return cls(**json.loads((folder / _DESCRIPTION).read_text()))
        except _DAMAGE as error:
            raise _damaged(folder / _DESCRIPTION, error) from error


def _damaged(path: Path, error: Exception) -> FormatError:
    return FormatError(f"Cannot read the model in {path}: {error}. Drop the run and train it again.")


def part_file(folder: Path, part: int) -> Path:
    return folder / f"part-{part}.npz"


def load_part(path: Path) -> Arrays:
    try:
        with np.load(path, allow_pickle=False) as arrays:
            return dict(arrays)
    except _DAMAGE as error:
        raise _damaged(path, error) from error


def fit_and_save(path: Path, learner: Learner, study: training.Study, traits: list[int]) -> None:
    np.savez(path, allow_pickle=False, **training.fit(learner, study, traits))


def load_and_answer(path: Path, learner: Learner, species: Species[Any], n_traits: int) -> training.Answers:
    return training.answer(learner, load_part(path), species, np.ones((len(species), n_traits), bool))
