"""The `pooled` model: a classifier over each text's pooled word vectors."""

from dataclasses import dataclass

import numpy as np

from biowarehouse.models.phenotypes.arrays.classifiers import CLASSIFIERS
from biowarehouse.models.phenotypes.arrays.folds import UNKNOWN
from biowarehouse.models.phenotypes.arrays.learner import Learner, Scores, Training, section, within
from biowarehouse.models.phenotypes.arrays.pooling import WordVectors, common_component, pool, without
from biowarehouse.models.phenotypes.arrays.species import Array, Arrays, Species
from biowarehouse.models.phenotypes.settings import PooledSettings


@dataclass(frozen=True)
class Pooled(Learner):
    settings: PooledSettings
    traits_at_once = 4

    @property
    def is_isolated(self) -> bool:  # type: ignore[override]
        # LightGBM crashes beside torch on macOS, and Ctrl-C cannot stop libsvm.
        return self.settings.classifier in ("lightgbm", "rbf-svm")

    def fit(self, training: Training) -> tuple[Arrays, Array]:
        pooled = pool(training.species, self.settings)
        model = {"component": common_component(pooled, self.settings), "count": np.array(len(training.traits))}
        vectors, held_out = without(model["component"], pooled), training.no_scores()
        for trait, labels in enumerate(training.labels.T):
            rows = np.flatnonzero(labels != UNKNOWN)
            if len(np.unique(labels[rows])) == 2:  # A held-out genus may take a whole class with it.
                fitted, held_out[rows, trait] = CLASSIFIERS[self.settings.classifier].fit(
                    vectors[rows], labels[rows] == 1, training.folds[rows], self.settings
                )
                model |= within(str(trait), fitted)
        return model, held_out

    def vectors(self, model: Arrays, species: Species[WordVectors]) -> Array:
        return without(model["component"], pool(species, self.settings))

    def score(self, model: Arrays, species: Species[WordVectors]) -> Scores:
        vectors, scores = self.vectors(model, species), np.zeros((len(species), int(model["count"])))
        for trait in range(scores.shape[1]):
            if fitted := section(str(trait), model):
                scores[:, trait] = CLASSIFIERS[self.settings.classifier].score(fitted, vectors)
        return Scores(scores)
