"""The `taxonomy` model: a species is like its labelled relatives, and most like the nearest."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import logit

from biowarehouse.models.phenotypes.arrays.folds import UNKNOWN, Labels
from biowarehouse.models.phenotypes.arrays.learner import Learner, Scores, Training
from biowarehouse.models.phenotypes.arrays.species import GENUS, RANKS, Array, Arrays, Species, find, membership

_PARENTS_WORTH = 2.0  # In species: what a taxon's estimate owes to the estimate of the taxon above it.


class Relatives(NamedTuple):
    """Species by traits."""

    log_odds: Array
    rank: Array  # The lowest of RANKS that holds a labelled relative, or -1.
    labelled: Array  # How many it holds,
    positive: Array  # and how many of them have the trait.

    @property
    def in_genus(self) -> Array:
        return self.rank == GENUS


def base_rates(labels: Labels) -> Array:
    return ((labels == 1).sum(axis=0) + 0.5) / ((labels != UNKNOWN).sum(axis=0) + 1)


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
        estimate = (positive + _PARENTS_WORTH * estimate) / (labelled + _PARENTS_WORTH)
        rank[labelled > 0] = level
        nearest = np.where(labelled > 0, np.array([labelled, positive], np.int32), nearest)
    return Relatives(logit(estimate.clip(1e-12, 1 - 1e-12)), rank, *nearest)


def held_out_relatives(training: Training) -> tuple[Array, Array]:
    """Each species' log odds from outside its inner fold, and whether a congener is among those."""
    log_odds, in_genus = training.no_scores(), np.zeros(training.labels.shape, bool)
    lineage = training.species.lineage
    for labels, rows in training.splits():
        found = relatives(lineage, labels, lineage[rows])
        log_odds[rows], in_genus[rows] = found.log_odds, found.in_genus
    return log_odds, in_genus


class Taxonomy(Learner):
    traits_at_once = 64
    reads_text = False
    uses_relatives = True

    def fit(self, training: Training) -> tuple[Arrays, Array]:
        return remember(training), held_out_relatives(training)[0]

    def score(self, model: Arrays, species: Species[Any]) -> Scores:
        return Scores(recall(model, species).log_odds)


def remember(training: Training) -> Arrays:
    rows = (training.labels != UNKNOWN).any(axis=1)
    return {"lineage": training.species.lineage[rows], "labels": training.labels[rows]}


def recall(model: Arrays, species: Species[Any]) -> Relatives:
    return relatives(model["lineage"], model["labels"], species.lineage)
