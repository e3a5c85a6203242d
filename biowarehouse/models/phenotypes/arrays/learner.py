"""What every kind of phenotype model provides."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from biowarehouse.models.phenotypes.arrays.folds import FOLDS, Labels, only
from biowarehouse.models.phenotypes.arrays.species import Array, Arrays, Species


@dataclass(frozen=True)
class Training:
    """All that a model may learn from. Held-out species are not here in any form."""

    species: Species[Any]
    labels: Labels
    traits: list[str]
    folds: Array  # For the model's own, inner cross-validation; -1 for a species that is never held out.

    def splits(self) -> Iterator[tuple[Labels, Array]]:
        """For each inner fold, the labels outside it, and its species' rows."""
        for fold in range(FOLDS):
            yield only(self.labels, self.folds != fold), np.flatnonzero(self.folds == fold)

    def no_scores(self) -> Array:
        return np.full(self.labels.shape, np.nan)


class Scores(NamedTuple):
    """Species by traits."""

    total: Array
    from_relatives: Array | None = None  # The part of the total that is not the species' own text's.


class Learner:
    """One kind of model, with its settings. What it learns is in the arrays that `fit` returns."""

    traits_at_once = 1
    reads_text = True
    uses_relatives = False
    pools_texts = False  # Whether relatives' texts count, so that `pool` does anything.
    bytes_a_term = 100  # Roughly, of memory while it is being fitted.
    is_isolated = False  # Whether its library must be kept out of the calling process.

    def prepare(self, species: Species[Any]) -> Species[Any]:
        """Turn words into this model's terms. Nothing may be fitted here: held-out species are present."""
        return species

    def fit(self, training: Training) -> tuple[Arrays, Array]:
        """A model, and scores of training species from models that did not see their labels; else NaN."""
        raise NotImplementedError

    def pool(self, model: Arrays, others: Species[Any]) -> Arrays:
        """The model, with the texts of those species that it does not know added to their relatives'."""
        return model

    def score(self, model: Arrays, species: Species[Any]) -> Scores:
        """A species' score never depends on which others are scored with it."""
        raise NotImplementedError

    def explain(self, model: Arrays, species: Species[Any], typical: Array) -> Array:
        """Sentences by traits: how far each pushes its species' score up or down."""
        return self.score(model, species.by_sentence()).total - typical


def within(prefix: str, arrays: Arrays) -> Arrays:
    """The arrays under names that can share a model with others. `section` gets them back."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def section(prefix: str, model: Arrays) -> Arrays:
    return {name.partition(".")[2]: array for name, array in model.items() if name.startswith(f"{prefix}.")}
