"""The `pooled` model: a classifier over each text's pooled word vectors."""

from dataclasses import dataclass

import numpy as np

from biowarehouse.models.phenotypes.arrays.classifiers import CLASSIFIERS
from biowarehouse.models.phenotypes.arrays.folds import UNKNOWN
from biowarehouse.models.phenotypes.arrays.learner import Learner, Scores, Training
from biowarehouse.models.phenotypes.arrays.pooling import WordVectors, common_component, pool, remove_component
from biowarehouse.models.phenotypes.arrays.species import Array, Arrays, Species
from biowarehouse.models.phenotypes.settings import PooledSettings


@dataclass(frozen=True)
class PooledState:
    component: Array  # What SIF removes from every pooled vector.
    n_traits: int
    classifiers: dict[str, Arrays]  # By the trait's number. A trait with only one class in training has none.


@dataclass(frozen=True)
class Pooled(Learner[PooledState]):
    settings: PooledSettings
    state_type = PooledState
    traits_per_part = 4
    embeds_documents = True

    @property
    def needs_own_process(self) -> bool:  # type: ignore[override]
        # LightGBM crashes beside torch on macOS, and Ctrl-C cannot stop libsvm.
        return self.settings.classifier in ("lightgbm", "rbf-svm")

    def fit(self, training: Training) -> tuple[PooledState, Array]:
        pooled = pool(training.species, self.settings)
        component = common_component(pooled, self.settings)
        vectors, held_out, classifiers = remove_component(component, pooled), training.no_scores(), {}
        for trait, labels in enumerate(training.labels.T):
            rows = np.flatnonzero(labels != UNKNOWN)
            if len(np.unique(labels[rows])) == 2:  # A held-out genus may hold every species of a class.
                classifiers[str(trait)], held_out[rows, trait] = CLASSIFIERS[self.settings.classifier].fit(
                    vectors[rows], labels[rows] == 1, training.folds[rows], self.settings
                )
        return PooledState(component, len(training.traits), classifiers), held_out

    def document_vectors(self, state: PooledState, documents: Species[WordVectors]) -> Array:
        return remove_component(state.component, pool(documents, self.settings))

    def score(self, state: PooledState, species: Species[WordVectors]) -> Scores:
        vectors, scores = self.document_vectors(state, species), np.zeros((len(species), state.n_traits))
        for trait, classifier in state.classifiers.items():
            scores[:, int(trait)] = CLASSIFIERS[self.settings.classifier].score(classifier, vectors)
        return Scores(scores)
