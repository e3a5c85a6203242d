"""The `taxonomy` model: predict a trait from the labels of relatives, of which the nearest count most."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import logit

from biowarehouse.models.phenotypes.arrays.folds import UNKNOWN, Labels, base_rates, has_label
from biowarehouse.models.phenotypes.arrays.learner import Learner, Scores, Training
from biowarehouse.models.phenotypes.arrays.species import GENUS, RANKS, Array, Species, find, membership
from biowarehouse.models.phenotypes.settings import TaxonomySettings

_PRIOR_SPECIES = 2.0  # A taxon's share of positives is shrunk towards its parent's by this many pseudo-species.


class Relatives(NamedTuple):
    """Species by traits."""

    log_odds: Array
    rank: Array  # The lowest of RANKS that holds a labelled relative, or -1.
    labelled: Array  # How many labelled relatives that taxon holds.
    positive: Array  # How many of them have the trait.

    @property
    def in_genus(self) -> Array:
        return self.rank == GENUS


def relatives(known: Array, labels: Labels, lineage: Array) -> Relatives:
    """What the labels of species with the `known` lineages say about species with `lineage`."""
    estimate = np.tile(base_rates(labels), (len(lineage), 1))
    rank = np.full(estimate.shape, -1, np.int8)
    nearest = np.zeros((2, *estimate.shape), np.int32)
    votes = np.hstack([labels != UNKNOWN, labels == 1]).astype(np.float32)
    for level in range(len(RANKS)):
        taxa = np.setdiff1d(known[:, level], [0])
        totals = membership(find(taxa, known[:, level]), len(taxa)).T @ votes
        labelled, positive = np.hsplit(membership(find(taxa, lineage[:, level]), len(taxa)) @ totals, 2)
        estimate = (positive + _PRIOR_SPECIES * estimate) / (labelled + _PRIOR_SPECIES)
        rank[labelled > 0] = level
        nearest = np.where(labelled > 0, np.array([labelled, positive], np.int32), nearest)
    return Relatives(logit(estimate.clip(1e-12, 1 - 1e-12)), rank, *nearest)


def held_out_relatives(training: Training) -> tuple[Array, Array]:
    """Each species' log odds from outside its inner fold, and whether a congener is among those."""
    log_odds, in_genus = training.no_scores(), np.zeros(training.labels.shape, bool)
    lineage = training.species.lineage
    for labels, rows in training.splits():
        of_fold = relatives(lineage, labels, lineage[rows])
        log_odds[rows], in_genus[rows] = of_fold.log_odds, of_fold.in_genus
    return log_odds, in_genus


@dataclass(frozen=True)
class KnownLabels:
    """The lineages and labels of the labelled training species."""

    lineage: Array
    labels: Labels

    @classmethod
    def of(cls, training: Training) -> "KnownLabels":
        rows = has_label(training.labels)
        return cls(training.species.lineage[rows], training.labels[rows])

    def relatives_of(self, species: Species[Any]) -> Relatives:
        return relatives(self.lineage, self.labels, species.lineage)


@dataclass(frozen=True)
class Taxonomy(Learner[KnownLabels]):
    settings: TaxonomySettings
    state_type = KnownLabels
    traits_per_part = 64
    reads_text = False
    uses_relatives = True

    def fit(self, training: Training) -> tuple[KnownLabels, Array]:
        log_odds, _ = held_out_relatives(training)
        return KnownLabels.of(training), log_odds

    def score(self, state: KnownLabels, species: Species[Any]) -> Scores:
        return Scores(state.relatives_of(species).log_odds)
