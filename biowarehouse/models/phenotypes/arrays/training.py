"""Fit a model with its calibration, and answer for species with it. Workers run these functions."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from biowarehouse.models.phenotypes.arrays import calibration, taxonomy
from biowarehouse.models.phenotypes.arrays.copies import Copies
from biowarehouse.models.phenotypes.arrays.folds import UNKNOWN, Labels, assign_folds, only
from biowarehouse.models.phenotypes.arrays.learner import Learner, Training, section, within
from biowarehouse.models.phenotypes.arrays.species import GENUS, Array, Arrays, Species

BASES = ("none", "relatives", "text")
NONE, RELATIVES, TEXT = range(3)
SENTENCES_KEPT = 3


@dataclass(frozen=True)
class Labelled:
    """Species, with labels for every trait of a label set."""

    species: Species[Any]
    labels: Labels
    traits: list[str]
    seed: int
    copies: Copies = field(default_factory=Copies)

    def folds(self, by_genus: bool) -> Array:
        """Each species' fold, or -1 for one that is never held out. They depend on no model or setting.

        Species without text are placed last, so that adding them moves no other species.
        """
        folds = self._text_folds(by_genus)
        rest = folds < 0
        folds[rest] = assign_folds(self.labels[rest], self._groups(by_genus)[rest], self.seed)
        return folds

    def _text_folds(self, by_genus: bool) -> Array:
        """The folds of the species with text, which the rest of their groups follow."""
        has_text = self.species.has_text
        is_labelled = has_text & (self.labels != UNKNOWN).any(axis=1)
        joined = self.copies.join(self.species, self._groups(by_genus), is_labelled)
        distinct, groups = np.unique(joined, return_inverse=True)
        of_groups = np.full(len(distinct), -1)
        of_groups[groups[has_text]] = assign_folds(self.labels[has_text], groups[has_text], self.seed)
        return of_groups[groups]

    def _groups(self, by_genus: bool) -> Array:
        genus = self.species.lineage[:, GENUS]
        return np.where(by_genus & (genus != 0), genus, -self.species.tax_ids)

    def without(self, held: Array) -> "Labelled":
        """The other species, less any text that they share with those held out."""
        rest = self.copies.without_those_of(self.species.take(held), self.species.take(~held))
        return replace(self, species=rest, labels=self.labels[~held])

    def training(self, traits: list[int], by_genus: bool) -> Training:
        """With inner folds, no two of which share a text."""
        folds = self._text_folds(by_genus)
        species = self.copies.in_one_fold(self.species, folds)
        folds[self.species.has_text & ~species.has_text] = -1  # With no text left, it is no test of a text model.
        return Training(species, self.labels[:, traits], [self.traits[i] for i in traits], folds)


@dataclass(frozen=True)
class Answers:
    """`pairs` has equally long columns with a row for each species and trait; `evidence`, for each sentence."""

    pairs: Arrays
    evidence: Arrays
    lone_scores: Array | None = None  # For each pair, had no other new species' text been pooled.


def fit(learner: Learner, labelled: Labelled, traits: list[int], by_genus: bool = False) -> Arrays:
    """A model of some traits, with the relatives' model that answers for species without text."""
    training = labelled.training(traits, by_genus)
    usable = training.labels if learner.uses_relatives else only(training.labels, training.species.has_text)
    model, held_out = learner.fit(replace(training, labels=usable))
    from_relatives, in_genus = taxonomy.held_out_relatives(training)
    return (
        within("model", model)
        | within("calibration", calibration.calibrate(held_out, training.labels, in_genus))
        | within("relatives", taxonomy.remember(training))
        | within("relatives_calibration", calibration.calibrate(from_relatives, training.labels, in_genus))
    )


def cross_validate(
    learner: Learner,
    labelled: Labelled,
    traits: list[int],
    held: Array,
    by_genus: bool,
    others: Species[Any] | None = None,
) -> Answers:
    """Answer for the labels of the held-out species, from a model that was given nothing of theirs.

    As when predicting, every text that the model has not seen joins its relatives': theirs, and the `others`'.
    """
    model = fit(learner, labelled.without(held), traits, by_genus)
    species, wanted = labelled.species.take(held), labelled.labels[held][:, traits] != UNKNOWN
    answers = answer(learner, with_texts(learner, model, labelled.species, others), species, wanted)
    if not learner.pools_texts:
        return answers
    return replace(answers, lone_scores=learner.score(section("model", model), species).total[wanted])


def with_texts(learner: Learner, model: Arrays, *listed: Species[Any] | None) -> Arrays:
    """The model, with these species' texts pooled with their relatives'."""
    fitted = section("model", model)
    for species in filter(None, listed):
        fitted = learner.pool(fitted, species)
    return model | within("model", fitted)


def answer(learner: Learner, model: Arrays, species: Species[Any], wanted: Array) -> Answers:
    """Answer where `wanted`, which is species by the model's traits: from text, or else from relatives."""
    relatives = taxonomy.recall(section("relatives", model), species)
    by_text = np.broadcast_to((species.has_text & learner.reads_text)[:, None], wanted.shape)
    fitted, scale = section("model", model), section("calibration", model)
    fallback = section("relatives_calibration", model)
    scores = learner.score(fitted, species)
    deviation = scores.total - scale["typical"]
    share = np.zeros(wanted.shape) if scores.from_relatives is None else scores.from_relatives

    def either(convert: Any) -> Array:
        from_text = convert(scale, scores.total, relatives.in_genus)
        return np.where(by_text, from_text, convert(fallback, relatives.log_odds, relatives.in_genus))

    rows, traits = np.nonzero(wanted)
    columns = {
        "score": np.where(by_text, scores.total, relatives.log_odds),
        "probability": either(calibration.probabilities),
        "precision": either(calibration.precisions),
        "precision_of": np.broadcast_to(scale["minority"], wanted.shape),
        "basis": np.where(by_text, TEXT, np.where(relatives.rank >= 0, RELATIVES, NONE)).astype(np.int8),
        "text_weight": np.where(by_text, deviation - share, 0),
        "relatives_weight": np.where(by_text, share, relatives.log_odds - fallback["typical"]),
        "relatives_rank": relatives.rank,
        "relatives": relatives.labelled,
        "relatives_positive": relatives.positive,
    }
    pairs = {"tax_id": species.tax_ids[rows], "trait": traits} | {name: c[wanted] for name, c in columns.items()}
    directions = np.where(deviation < 0, -1, 1) * (wanted & by_text)
    return Answers(pairs, _evidence(learner, fitted, species, scale["typical"], directions))


def _evidence(learner: Learner, model: Arrays, species: Species[Any], typical: Array, directions: Array) -> Arrays:
    """The sentences that push each score furthest in its direction. A direction of 0 wants none."""
    found = [(np.empty(0, np.int64),) * 3 + (np.empty(0, np.float32),)]
    explained = np.flatnonzero(directions.any(axis=1))
    for rows, chunk in species.take(explained).chunks() if len(explained) else ():
        weights = learner.explain(model, chunk, typical).astype(np.float32)
        towards, starts = directions[explained[rows]][chunk.owners], chunk.first_sentence[:-1]
        pushes = np.where(towards != 0, weights * towards, -np.inf)
        numbers = np.arange(len(pushes), dtype=np.int32)[:, None]
        for _ in range(SENTENCES_KEPT):
            is_best = (pushes == np.maximum.reduceat(pushes, starts)[chunk.owners]) & (pushes > -np.inf)
            first = np.minimum.reduceat(np.where(is_best, numbers, len(pushes)), starts)
            owners, traits = np.nonzero(first < len(pushes))
            best = first[owners, traits]
            found.append((chunk.tax_ids[owners], traits, chunk.sentence_ids[best], weights[best, traits]))
            pushes[best, traits] = -np.inf
    columns = map(np.concatenate, zip(*found, strict=True))
    return dict(zip(("tax_id", "trait", "sentence_id", "weight"), columns, strict=True))
