"""Fit a tagger to annotated documents.

Each stage learns from inputs that are cross-fitted: computed without the candidate's own document, and so as
uncertain as those that it will get in new text.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from biowarehouse.models.tagging.arrays.matching.hashes import Array, Ints, group_numbers
from biowarehouse.models.tagging.arrays.matching.matches import Matches
from biowarehouse.models.tagging.arrays.matching.pieces import Passages, split_pieces
from biowarehouse.models.tagging.arrays.matching.terms import EXACT
from biowarehouse.models.tagging.arrays.ontology import Concept
from biowarehouse.models.tagging.arrays.ranking.candidates import Candidates, find_candidates
from biowarehouse.models.tagging.arrays.ranking.constants import TaggerConstants
from biowarehouse.models.tagging.arrays.ranking.counts import TrainingCounts
from biowarehouse.models.tagging.arrays.ranking.gold import Gold, bags_of, match_gold
from biowarehouse.models.tagging.arrays.ranking.lexicon import NO_RULE, Lexicon
from biowarehouse.models.tagging.arrays.ranking.lexicon_building import build_lexicon
from biowarehouse.models.tagging.arrays.ranking.model_file import write_tagger
from biowarehouse.models.tagging.arrays.ranking.reranking import pass_screening
from biowarehouse.models.tagging.arrays.ranking.screening import is_viable, screening_inputs
from biowarehouse.models.tagging.arrays.ranking.tagger import Tagger
from biowarehouse.models.tagging.arrays.ranking.trees import BoostedTrees, TreeInputs, lightgbm_parameters
from biowarehouse.models.tagging.tagger.settings import TaggerSettings


class Examples(NamedTuple):
    """All that a tagger learns from. Cross-validation leaves its held-out documents out of every field."""

    concepts: Sequence[Concept]
    passages: Passages
    gold: Sequence[Gold]
    is_new_concept: Array  # For each concept, whether the ontology file that came with the set lacks it.
    has_old_ontology: Array  # For each document, whether it was annotated with that file.

    @property
    def n_documents(self) -> int:
        return len(self.has_old_ontology)


class Fitted(NamedTuple):
    tagger: Tagger
    n_matched: int  # How many of the gold mentions are candidates. The model cannot learn from the others.


class _Labelled(NamedTuple):
    """A row for each training candidate."""

    inputs: TreeInputs
    labels: Array
    weights: Array

    def take(self, which: Array) -> "_Labelled":
        return _Labelled(self.inputs.take(which), self.labels[which], self.weights[which])


def fit_and_save(examples: Examples, settings: TaggerSettings, path: Path) -> int:
    """A worker's task. Returns `Fitted.n_matched`."""
    fitted = fit_tagger(examples, settings, TaggerConstants())
    write_tagger(fitted.tagger, path)
    return fitted.n_matched


def fit_and_tag(examples: Examples, settings: TaggerSettings, held_out: Passages) -> tuple[Matches, Array]:
    """A worker's task: one fold. Returns the held-out passages' mentions, and `Tagger.seen_in_training`."""
    tagger = fit_tagger(examples, settings, TaggerConstants()).tagger
    return tagger.tag(split_pieces(held_out)), tagger.seen_in_training


def fit_tagger(examples: Examples, settings: TaggerSettings, constants: TaggerConstants) -> Fitted:
    gold, pieces = examples.gold, split_pieces(examples.passages)
    has_gaps = any(len(mention.spans) > 1 for mention in gold)
    lexicon = build_lexicon(examples.concepts, bags_of(gold, pieces), has_gaps, constants)

    candidates = find_candidates(pieces, lexicon, constants)
    labels, is_matched = match_gold(candidates, gold)
    is_judged = labels | ~_names_new_concept(candidates, lexicon, examples)
    candidates, labels = candidates.take(is_judged), labels[is_judged]
    counts = TrainingCounts(candidates, lexicon, labels)

    shuffled = np.random.default_rng(settings.seed).permutation(examples.n_documents)
    viable, inputs = _cross_fitted_inputs(candidates, lexicon, counts, shuffled % constants.count_folds, constants)
    candidates = candidates.take(viable)
    labelled = _Labelled(inputs, labels[viable], _duplicate_weights(candidates, constants.duplicate_damping))

    screening = lightgbm_parameters(constants.screening_trees, constants.n_screening_trees, settings.seed)
    screening_scores = np.empty(len(candidates))
    fold = shuffled[candidates.document] % constants.screening_folds
    for is_held_out in (fold == number for number in range(constants.screening_folds)):
        trees = _fit_trees(labelled.take(~is_held_out), screening, constants)
        screening_scores[is_held_out] = trees.log_odds(inputs.take(is_held_out))
    screened = pass_screening(candidates, inputs, screening_scores, lexicon, constants)
    passed = _Labelled(screened.inputs, labelled.labels[screened.rows], labelled.weights[screened.rows])
    reranking = lightgbm_parameters(constants.reranking_trees, settings.trees, settings.seed)

    tables = counts.tables(np.ones(examples.n_documents, np.bool_))
    tagger = Tagger(
        replace(lexicon, entries=lexicon.entries.take(is_viable(lexicon.entries, lexicon, tables, constants))),
        tables,
        screening_trees=_fit_trees(labelled, screening, constants),
        reranking_trees=_fit_trees(passed, reranking, constants),
        seen_in_training=np.isin(np.arange(len(examples.concepts)), [mention.concept for mention in gold]),
        threshold=settings.threshold,
        constants=constants,
    )
    return Fitted(tagger, int(is_matched.sum()))


def _names_new_concept(candidates: Candidates, lexicon: Lexicon, examples: Examples) -> Array:
    """Names and exact synonyms of concepts that the annotators' ontology lacked, which are no negative examples."""
    entry = candidates.entry
    is_term = (lexicon.entries.rule[entry] == NO_RULE) & (lexicon.entries.source[entry] <= EXACT)
    return is_term & examples.is_new_concept[candidates.concept] & examples.has_old_ontology[candidates.document]


def _cross_fitted_inputs(
    candidates: Candidates, lexicon: Lexicon, counts: TrainingCounts, document_fold: Ints, constants: TaggerConstants
) -> tuple[Ints, TreeInputs]:
    """The candidates that the other folds' counts make viable, and their screening inputs by those counts."""
    rows, parts = [], []
    for number in range(document_fold.max() + 1):
        tables = counts.tables(document_fold != number)
        in_fold = np.flatnonzero(document_fold[candidates.document] == number)
        rows.append(in_fold[is_viable(lexicon.entries.take(candidates.entry[in_fold]), lexicon, tables, constants)])
        parts.append(screening_inputs(candidates.take(rows[-1]), lexicon, tables, constants))
    viable, inputs = np.concatenate(rows), TreeInputs(*map(np.concatenate, zip(*parts, strict=True)))
    order = np.argsort(viable)
    return viable[order], inputs.take(order)


def _duplicate_weights(candidates: Candidates, damping: float) -> Array:
    """Down-weight a phrase that a document repeats, since its labels are not independent."""
    phrase = group_numbers(candidates.document, candidates.entry)
    return np.bincount(phrase)[phrase] ** -damping


def _fit_trees(labelled: _Labelled, parameters: dict[str, Any], constants: TaggerConstants) -> BoostedTrees:
    n_right = labelled.labels.sum()
    if min(n_right, len(labelled.labels) - n_right) < constants.min_class_examples:
        return BoostedTrees.zeros(0)
    return BoostedTrees.fit(*labelled, parameters)
