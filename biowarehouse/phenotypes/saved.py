"""A trained run's folder: `model.json`, and plain arrays for each part of its traits."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from biowarehouse.arrays import read_model, reading_model
from biowarehouse.phenotypes import training
from biowarehouse.phenotypes.learner import Learner
from biowarehouse.phenotypes.species import Species

_DESCRIPTION = "model.json"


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


def load_and_answer(path: Path, learner: Learner, species: Species[Any], n_traits: int) -> training.Answers:
    return training.answer(learner, read_model(path, dict), species, np.ones((len(species), n_traits), bool))
