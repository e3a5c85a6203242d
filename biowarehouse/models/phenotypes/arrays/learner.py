"""What every kind of phenotype model provides."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np

from biowarehouse.models.phenotypes.arrays.folds import Labels, only
from biowarehouse.models.phenotypes.arrays.species import Array, Species
from biowarehouse.models.validation import FOLDS

State = TypeVar("State")


@dataclass(frozen=True)
class Training:
    """All that a model may learn from. Held-out species are not here in any form."""

    species: Species[Any]
    labels: Labels
    traits: list[str]
    folds: Array  # For the model's own, inner cross-validation; -1 for a species that is never held out.

    def splits(self) -> Iterator[tuple[Labels, Array]]:
        """For each inner fold, the labels outside it, and whether each species is in it."""
        for fold in range(FOLDS):
            yield only(self.labels, self.folds != fold), self.folds == fold

    def no_scores(self) -> Array:
        return np.full(self.labels.shape, np.nan)


class Scores(NamedTuple):
    """Species by traits."""

    total: Array
    from_relatives: Array | None = None  # The part of the total that does not come from the species' own text.


class Learner(Generic[State]):
    """One kind of model, made from its settings. What it learns is the state that `fit` returns."""

    state_type: ClassVar[Any]  # As `state_arrays` can save and restore it.
    constants: Any = None  # A dataclass of tuned constants, which the run records.
    traits_per_part = 1  # Traits that are fitted together, and saved in one file.
    reads_text = True
    max_terms: int | None = None  # How many it reads of a text, if not all.
    uses_relatives = False
    pools_texts = False  # Whether relatives' texts count. If not, `pool` does nothing.
    embeds_documents = False  # Whether it has `document_vectors`.
    bytes_per_term = 100  # Roughly, of memory while it is being fitted.
    needs_own_process = False  # Whether its library must be kept out of the calling process.
    uses_gpu = False

    def prepare(self, species: Species[Any]) -> Species[Any]:
        """Turn words into this model's terms. Nothing may be fitted here: held-out species are present."""
        return species

    def fit(self, training: Training) -> tuple[State, Array]:
        """The state, and the training species' held-out scores, which are NaN where there is none."""
        raise NotImplementedError

    def pooled_species(self, state: State) -> Array:
        """The tax ids of the species whose texts are pooled already."""
        return np.empty(0, np.int64)

    def pool(self, state: State, others: Species[Any]) -> State:
        """The state, with the texts of any new species among these added to their relatives' pools."""
        return state

    def score(self, state: State, species: Species[Any]) -> Scores:
        """A species' score never depends on which others are scored with it."""
        raise NotImplementedError

    def explain(self, state: State, species: Species[Any], typical: Array) -> Array:
        """Sentences by traits: how far each moves its species' score up or down."""
        return self.score(state, species.by_sentence()).total - typical

    def document_vectors(self, state: State, documents: Species[Any]) -> Array:
        """A dense vector for each text."""
        raise NotImplementedError
