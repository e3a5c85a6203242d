"""A trained run's folder: `model.json`, and a file of plain arrays for each group (part) of its traits."""

import json
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from biowarehouse.arrays import reading_model
from biowarehouse.models.phenotypes.arrays import training
from biowarehouse.models.phenotypes.arrays.deferred import Deferred
from biowarehouse.models.phenotypes.arrays.learner import Learner, State
from biowarehouse.models.phenotypes.arrays.species import Array, Species
from biowarehouse.models.phenotypes.arrays.state_arrays import flatten, restore

_DESCRIPTION = "model.json"
_BATCH = ".batches."  # In the names of the arrays of `BatchedWeights`, which are read only when they are used.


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
        with reading_model(path := folder / _DESCRIPTION):
            return cls(**json.loads(path.read_text()))


def part_file(folder: Path, part: int) -> Path:
    return folder / f"part-{part}.npz"


def fit_and_save(path: Path, learner: Learner[Any], labelled: training.Labelled, traits: list[int]) -> None:
    np.savez(path, allow_pickle=False, **flatten(training.fit(learner, labelled, traits)))


def load(path: Path, learner: Learner[State]) -> training.FittedModel[State]:
    with reading_model(path), np.load(path, allow_pickle=False) as saved:
        arrays: dict[str, Any] = {
            name: Deferred(partial(_read_array, path, name)) if _BATCH in name else saved[name] for name in saved
        }
        return restore(training.FittedModel, arrays, model=learner.state_type)


def _read_array(path: Path, name: str) -> Array:
    with reading_model(path), np.load(path, allow_pickle=False) as saved:
        return saved[name]


def load_and_answer(
    path: Path, learner: Learner[Any], species: Species[Any], others: Species[Any] | None, n_traits: int
) -> training.Answers:
    """The `others` get no answer. Their texts are only pooled with their relatives'."""
    fitted = training.with_texts(learner, load(path, learner), others)
    return training.answer(learner, fitted, species, np.ones((len(species), n_traits), bool))
