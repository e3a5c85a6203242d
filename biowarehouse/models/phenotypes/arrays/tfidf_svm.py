"""The `tfidf-svm` model: the thesis's baseline, section 4.1."""

from dataclasses import dataclass, replace

import numpy as np

from biowarehouse.models.phenotypes.arrays import linear_svm
from biowarehouse.models.phenotypes.arrays.bags import Features, Weighting, fit_idf, listed_keys
from biowarehouse.models.phenotypes.arrays.folds import UNKNOWN
from biowarehouse.models.phenotypes.arrays.learner import Learner, Scores, Training
from biowarehouse.models.phenotypes.arrays.species import Array, Arrays, Species
from biowarehouse.models.phenotypes.settings import TfidfSvmSettings
from biowarehouse.text.profiles import PROFILES

COSTS = linear_svm.powers_of_two(-15, 5)


@dataclass(frozen=True)
class TfidfSvm(Learner):
    settings: TfidfSvmSettings
    traits_at_once = 16

    def prepare(self, species: Species[list[str]]) -> Species[Features]:
        terms = listed_keys(map(PROFILES[self.settings.profile], species.lexicon))
        return replace(species, lexicon=Features.from_keys(*terms))  # type: ignore[arg-type, return-value]

    def fit(self, training: Training) -> tuple[Arrays, Array]:
        model = fit_idf(training.species)
        vectors = Weighting(model, training.species.lexicon).vectors(training.species)
        held_out, found = training.no_scores(), []
        for trait, labels in enumerate(training.labels.T):
            rows = np.flatnonzero(labels != UNKNOWN)
            weights, cost, held_out[rows, trait] = linear_svm.search(
                vectors[rows], labels[rows] == 1, training.folds[rows], COSTS
            )
            found.append((weights[:-1].astype(np.float32), weights[-1], cost))
        columns, intercepts, costs = map(np.array, zip(*found, strict=True))
        return model | {"weights": columns.T, "intercepts": intercepts, "costs": costs}, held_out

    def score(self, model: Arrays, species: Species[Features]) -> Scores:
        return Scores(Weighting(model, species.lexicon).vectors(species) @ model["weights"] + model["intercepts"])

    def explain(self, model: Arrays, species: Species[Features], typical: Array) -> Array:
        return Weighting(model, species.lexicon).sentence_shares(species, [model["weights"]])
