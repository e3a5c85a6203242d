"""The `lstm` model: section 5.2 of the thesis. Only `lstm_network` imports torch, and only in a worker."""

from dataclasses import dataclass

import numpy as np

from biowarehouse.errors import require_extra
from biowarehouse.models.phenotypes.arrays.folds import UNKNOWN
from biowarehouse.models.phenotypes.arrays.learner import Learner, Scores, Training
from biowarehouse.models.phenotypes.arrays.pooling import WordVectors
from biowarehouse.models.phenotypes.arrays.species import Array, Arrays, Species
from biowarehouse.models.phenotypes.settings import LstmSettings


@dataclass(frozen=True)
class Lstm(Learner[Arrays]):
    settings: LstmSettings
    state_type = Arrays  # The network's parameters, under torch's names.
    needs_own_process = True
    uses_gpu = True

    def __post_init__(self) -> None:
        require_extra("torch", "neural")

    @property
    def max_terms(self) -> int:  # type: ignore[override]
        return self.settings.max_words

    def fit(self, training: Training) -> tuple[Arrays, Array]:
        """One inner fold is the validation set, for early stopping and for calibration."""
        from biowarehouse.models.phenotypes.arrays.lstm_network import Network

        rows = np.flatnonzero(training.labels[:, 0] != UNKNOWN)
        is_validation = training.folds[rows] == training.folds[rows].max(initial=0)
        network = Network(training.species, self.settings)
        network.learn(rows[~is_validation], rows[is_validation], training.labels[:, 0] == 1)
        held_out = training.no_scores()
        held_out[rows[is_validation], 0] = network.logits(rows[is_validation])
        return network.arrays(), held_out

    def score(self, state: Arrays, species: Species[WordVectors]) -> Scores:
        from biowarehouse.models.phenotypes.arrays.lstm_network import Network

        network = Network(species, self.settings)
        network.restore(state)
        return Scores(network.logits(np.arange(len(species)))[:, None])
