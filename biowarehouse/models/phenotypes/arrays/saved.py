"""A trained run's folder: `model.json`, and plain arrays for each part of its traits."""

import json
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from biowarehouse.arrays import reading_model
from biowarehouse.models.phenotypes.arrays import training
from biowarehouse.models.phenotypes.arrays.deferred import Deferred
from biowarehouse.models.phenotypes.arrays.learner import Learner
from biowarehouse.models.phenotypes.arrays.species import Array, Arrays, Species

_DESCRIPTION = "model.json"
_BATCHED = "model.weights."  # The arrays that are read only when their batch of traits is scored.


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


def fit_and_save(path: Path, learner: Learner, labelled: training.Labelled, traits: list[int]) -> None:
    np.savez(path, allow_pickle=False, **training.fit(learner, labelled, traits))


def read_array(path: Path, name: str) -> Array:
    with reading_model(path), np.load(path, allow_pickle=False) as saved:
        return saved[name]


def load(path: Path) -> Arrays:
    with reading_model(path), np.load(path, allow_pickle=False) as saved:
        deferred: dict[str, Any] = {
            name: Deferred(partial(read_array, path, name)) for name in saved if name.startswith(_BATCHED)
        }
        return deferred | {name: saved[name] for name in saved if name not in deferred}


def load_and_answer(
    path: Path, learner: Learner, species: Species[Any], others: Species[Any] | None, n_traits: int
) -> training.Answers:
    """The `others` get no answer: their texts join their relatives'."""
    model = training.with_texts(learner, load(path), others)
    return training.answer(learner, model, species, np.ones((len(species), n_traits), bool))
