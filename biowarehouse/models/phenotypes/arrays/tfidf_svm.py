"""The `tfidf-svm` model: the thesis's baseline, section 4.1."""

from dataclasses import dataclass, replace

import numpy as np

from biowarehouse.models.phenotypes.arrays import linear_svm
from biowarehouse.models.phenotypes.arrays.bags import Features, TfidfVectoriser, fit_idf, listed_keys
from biowarehouse.models.phenotypes.arrays.folds import UNKNOWN
from biowarehouse.models.phenotypes.arrays.learner import Learner, Scores, Training
from biowarehouse.models.phenotypes.arrays.species import Array, Species
from biowarehouse.models.phenotypes.settings import TfidfSvmSettings
from biowarehouse.text.profiles import PROFILES

COSTS = linear_svm.powers_of_two(-15, 5)


@dataclass(frozen=True)
class SvmState:
    keys: Array  # Of the features, sorted.
    idf: Array
    weights: Array  # Features by traits.
    intercepts: Array
    costs: Array  # The C that was chosen for each trait.


@dataclass(frozen=True)
class TfidfSvm(Learner[SvmState]):
    settings: TfidfSvmSettings
    state_type = SvmState
    traits_per_part = 16

    def prepare(self, species: Species[list[str]]) -> Species[Features]:
        terms = listed_keys(map(PROFILES[self.settings.profile], species.lexicon))
        return replace(species, lexicon=Features.from_keys(*terms))  # type: ignore[arg-type, return-value]

    def fit(self, training: Training) -> tuple[SvmState, Array]:
        species = training.species
        keys, idf = fit_idf(species, species.lexicon)
        vectors = TfidfVectoriser(keys, idf, species.lexicon).vectors(species)
        held_out, svms = training.no_scores(), []
        for trait, labels in enumerate(training.labels.T):
            rows = np.flatnonzero(labels != UNKNOWN)
            weights, cost, held_out[rows, trait] = linear_svm.search(
                vectors[rows], labels[rows] == 1, training.folds[rows], COSTS
            )
            svms.append((weights[:-1].astype(np.float32), weights[-1], cost))
        by_trait, intercepts, costs = map(np.array, zip(*svms, strict=True))
        return SvmState(keys, idf, by_trait.T, intercepts, costs), held_out

    def score(self, state: SvmState, species: Species[Features]) -> Scores:
        vectors = TfidfVectoriser(state.keys, state.idf, species.lexicon).vectors(species)
        return Scores(vectors @ state.weights + state.intercepts)

    def explain(self, state: SvmState, species: Species[Features], typical: Array) -> Array:
        return TfidfVectoriser(state.keys, state.idf, species.lexicon).sentence_shares(species, [state.weights])
