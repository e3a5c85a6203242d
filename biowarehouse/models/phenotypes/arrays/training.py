"""Fit a model with its calibration, and answer for species with it. Workers run these functions."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Generic

import numpy as np

from biowarehouse.models.phenotypes.arrays.calibration import Calibration, calibrate
from biowarehouse.models.phenotypes.arrays.copies import Copies
from biowarehouse.models.phenotypes.arrays.folds import UNKNOWN, Labels, assign_folds, has_label, only
from biowarehouse.models.phenotypes.arrays.learner import Learner, State, Training
from biowarehouse.models.phenotypes.arrays.species import GENUS, Array, Arrays, Species
from biowarehouse.models.phenotypes.arrays.taxonomy import KnownLabels, held_out_relatives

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
        """The folds of the species with text, which the other species of their groups share."""
        has_text = self.species.has_text
        is_labelled = has_text & has_label(self.labels)
        joined = self.copies.join(self.species, self._groups(by_genus), is_labelled)
        distinct, groups = np.unique(joined, return_inverse=True)
        of_groups = np.full(len(distinct), -1)
        of_groups[groups[has_text]] = assign_folds(self.labels[has_text], groups[has_text], self.seed)
        return of_groups[groups]

    def _groups(self, by_genus: bool) -> Array:
        genus = self.species.lineage[:, GENUS]
        return np.where(by_genus & (genus != 0), genus, -self.species.tax_ids)

    def without(self, held_out: Array) -> "Labelled":
        """The other species, less any text that they share with those held_out out."""
        rest = self.copies.without_texts_of(self.species.take(held_out), self.species.take(~held_out))
        return replace(self, species=rest, labels=self.labels[~held_out])

    def training(self, traits: list[int], by_genus: bool) -> Training:
        """With inner folds, no two of which share a text."""
        folds = self._text_folds(by_genus)
        species = self.copies.in_one_fold(self.species, folds)
        folds[self.species.has_text & ~species.has_text] = -1  # A species with no text left cannot test a text model.
        return Training(species, self.labels[:, traits], [self.traits[i] for i in traits], folds)


@dataclass(frozen=True)
class Answers:
    """`pairs` has equally long columns with a row for each species and trait; `evidence`, for each sentence."""

    pairs: Arrays
    evidence: Arrays
    lone_scores: Array | None = None  # For each pair, the score if no other new species' text is pooled.


@dataclass(frozen=True)
class FittedModel(Generic[State]):
    """A learner's state for some traits, with the `taxonomy` model that answers for species without text."""

    model: State
    calibration: Calibration
    relatives: KnownLabels
    relatives_calibration: Calibration


def fit(learner: Learner[State], labelled: Labelled, traits: list[int], by_genus: bool = False) -> FittedModel[State]:
    training = labelled.training(traits, by_genus)
    usable = training.labels if learner.uses_relatives else only(training.labels, training.species.has_text)
    state, held_out = learner.fit(replace(training, labels=usable))
    from_relatives, in_genus = held_out_relatives(training)
    return FittedModel(
        state,
        calibrate(held_out, training.labels, in_genus),
        KnownLabels.of(training),
        calibrate(from_relatives, training.labels, in_genus),
    )


def cross_validate(
    learner: Learner[Any],
    labelled: Labelled,
    traits: list[int],
    held_out: Array,
    by_genus: bool,
    others: Species[Any] | None = None,
) -> Answers:
    """Answer for the labels of the held-out species, from a model that was fitted without them.

    As in prediction, the texts that the model has not seen are then pooled: theirs, and those of the `others`.
    """
    fitted = fit(learner, labelled.without(held_out), traits, by_genus)
    species, wanted = labelled.species.take(held_out), labelled.labels[held_out][:, traits] != UNKNOWN
    answers = answer(learner, with_texts(learner, fitted, labelled.species, others), species, wanted)
    if not learner.pools_texts:
        return answers
    return replace(answers, lone_scores=learner.score(fitted.model, species).total[wanted])


def with_texts(learner: Learner[State], fitted: FittedModel[State], *groups: Species[Any] | None) -> FittedModel[State]:
    """The model, with these species' texts pooled with their relatives'."""
    for species in filter(None, groups):
        fitted = replace(fitted, model=learner.pool(fitted.model, species))
    return fitted


def answer(learner: Learner[State], fitted: FittedModel[State], species: Species[Any], wanted: Array) -> Answers:
    """Answer where `wanted`, which is species by the model's traits: from text, or else from relatives."""
    relatives = fitted.relatives.relatives_of(species)
    by_text = np.broadcast_to((species.has_text & learner.reads_text)[:, None], wanted.shape)
    calibration, fallback = fitted.calibration, fitted.relatives_calibration
    scores = learner.score(fitted.model, species)
    deviation = scores.total - calibration.typical
    from_relatives = np.zeros(wanted.shape) if scores.from_relatives is None else scores.from_relatives

    def calibrated(convert: Callable[[Calibration, Array, Array], Array]) -> Array:
        from_text = convert(calibration, scores.total, relatives.in_genus)
        return np.where(by_text, from_text, convert(fallback, relatives.log_odds, relatives.in_genus))

    rows, traits = np.nonzero(wanted)
    columns = {
        "score": np.where(by_text, scores.total, relatives.log_odds),
        "probability": calibrated(Calibration.probabilities),
        "precision": calibrated(Calibration.precisions),
        "precision_of": np.broadcast_to(calibration.minority, wanted.shape),
        "basis": np.where(by_text, TEXT, np.where(relatives.rank >= 0, RELATIVES, NONE)).astype(np.int8),
        "text_weight": np.where(by_text, deviation - from_relatives, 0),
        "relatives_weight": np.where(by_text, from_relatives, relatives.log_odds - fallback.typical),
        "relatives_rank": relatives.rank,
        "relatives": relatives.labelled,
        "relatives_positive": relatives.positive,
    }
    pairs = {"tax_id": species.tax_ids[rows], "trait": traits} | {name: c[wanted] for name, c in columns.items()}
    directions = np.where(deviation < 0, -1, 1) * (wanted & by_text)
    return Answers(pairs, _evidence(learner, fitted.model, species, calibration.typical, directions))


def _evidence(
    learner: Learner[State], state: State, species: Species[Any], typical: Array, directions: Array
) -> Arrays:
    """The sentences that move each score furthest in its direction, which is 1 or -1; or 0 if none are wanted."""
    evidence = [(np.empty(0, np.int64),) * 3 + (np.empty(0, np.float32),)]
    explained = np.flatnonzero(directions.any(axis=1))
    for rows, chunk in species.take(explained).chunks() if len(explained) else ():
        weights = learner.explain(state, chunk, typical).astype(np.float32)
        signs, starts = directions[explained[rows]][chunk.owners], chunk.first_sentence[:-1]
        support = np.where(signs != 0, weights * signs, -np.inf)
        numbers = np.arange(len(support), dtype=np.int32)[:, None]
        for _ in range(SENTENCES_KEPT):
            is_best = (support == np.maximum.reduceat(support, starts)[chunk.owners]) & (support > -np.inf)
            first = np.minimum.reduceat(np.where(is_best, numbers, len(support)), starts)
            owners, traits = np.nonzero(first < len(support))
            best = first[owners, traits]
            evidence.append((chunk.tax_ids[owners], traits, chunk.sentence_ids[best], weights[best, traits]))
            support[best, traits] = -np.inf
    columns = map(np.concatenate, zip(*evidence, strict=True))
    return dict(zip(("tax_id", "trait", "sentence_id", "weight"), columns, strict=True))
