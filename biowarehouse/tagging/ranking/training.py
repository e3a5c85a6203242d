"""Fit a tagger to annotated documents."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from biowarehouse.tagging.matching.found import Found
from biowarehouse.tagging.matching.hashes import Array, Table, mixed
from biowarehouse.tagging.matching.pieces import Passages, cut
from biowarehouse.tagging.matching.terms import EXACT
from biowarehouse.tagging.ontology import Concept
from biowarehouse.tagging.ranking.candidates import Candidates, find_candidates
from biowarehouse.tagging.ranking.evidence import Ledger
from biowarehouse.tagging.ranking.features import Described, describe, is_viable
from biowarehouse.tagging.ranking.forest import Forest
from biowarehouse.tagging.ranking.gold import Gold, bags_of, match_gold
from biowarehouse.tagging.ranking.lexicon import Lexicon, build_lexicon
from biowarehouse.tagging.ranking.tagger import Tagger, screen
from biowarehouse.tagging.ranking.traits import TRAITS
from biowarehouse.tagging.settings import TaggerSettings

_EVIDENCE_FOLDS, _SCREENING_FOLDS = 10, 3
_SCREENING = {"num_trees": 80, "learning_rate": 0.15, "feature_fraction": 0.25, "lambda_l2": 10, "min_hessian": 1}
# Random thresholds keep the ranker from learning the few articles that use a rare concept.
_RANKING = {"extra_trees": True, "learning_rate": 0.05, "feature_fraction": 0.4, "lambda_l2": 3, "min_hessian": 0.3}
_DAMPING = 0.4


class Examples(NamedTuple):
    """All that a tagger learns from. Cross-validation leaves its held-out documents out of every field."""

    concepts: Sequence[Concept]
    passages: Passages
    gold: Sequence[Gold]
    is_new_concept: Array  # For each concept, whether the ontology file that came with the set lacks it.
    has_old_ontology: Array  # For each document, whether it was annotated with that file.


def fit_and_save(examples: Examples, settings: TaggerSettings, path: Path) -> int:
    """Returns how many of the gold mentions are candidates. The model cannot learn from the others."""
    tagger, n_matched = _fit(examples, settings)
    np.savez(path, allow_pickle=False, **tagger.arrays())
    return n_matched


def fit_and_tag(examples: Examples, settings: TaggerSettings, held_out: Passages) -> tuple[Found, Array]:
    """What a saved tagger would find in the held-out passages, and which concepts its training had."""
    tagger = Tagger.load(_fit(examples, settings)[0].arrays())
    return tagger.tag(cut(held_out)), tagger.seen


def _fit(examples: Examples, settings: TaggerSettings) -> tuple[Tagger, int]:
    gold, pieces, seed = examples.gold, cut(examples.passages), settings.seed
    lexicon = build_lexicon(examples.concepts, bags_of(gold, pieces), any(len(spans) > 1 for *_, spans in gold))
    candidates = find_candidates(pieces, lexicon)
    labels, is_matched = match_gold(candidates, gold)
    is_judged = labels | ~_names_new_concept(candidates, lexicon, examples)
    candidates, labels = candidates.take(is_judged), labels[is_judged]
    ledger = Ledger(TRAITS, candidates, lexicon, labels)

    turn = np.random.default_rng(seed).permutation(len(examples.has_old_ontology))
    viable, described = _cross_fitted(candidates, lexicon, ledger, turn % _EVIDENCE_FOLDS)
    (c, features, prior), labels = described, labels[viable]
    # An article repeats itself, and its annotator with it: fifty of one phrase are not fifty lessons.
    phrase = Table.of(keys := mixed(c["document"], c["row"])).find(keys)
    weights = np.bincount(phrase)[phrase] ** -_DAMPING

    def screening(rows: Array | slice) -> Forest:
        return Forest.fit(features[rows], prior[rows], labels[rows], weights[rows], seed=seed, **_SCREENING)

    # The second forest must learn from chances as uncertain as those that it will meet.
    log_odds, fold = np.empty(len(labels)), turn[c["document"]] % _SCREENING_FOLDS
    for rows in (fold == number for number in range(_SCREENING_FOLDS)):
        log_odds[rows] = screening(~rows).log_odds(features[rows], prior[rows])
    kept, screened = screen(described, log_odds, lexicon)
    parameters = _RANKING | {"num_trees": settings.trees, "seed": seed}
    ranking = Forest.fit(screened.features, screened.prior, labels[kept], weights[kept], **parameters)
    seen = np.zeros(len(examples.concepts), np.bool_)
    seen[[mention.concept for mention in gold]] = True
    evidence = ledger.evidence(np.ones(len(turn), np.bool_))
    return Tagger(lexicon, evidence, screening(slice(None)), ranking, seen, settings.threshold), int(is_matched.sum())


def _names_new_concept(candidates: Candidates, lexicon: Lexicon, examples: Examples) -> Array:
    """Names and exact synonyms of concepts that the annotators' ontology lacked, which are no negative examples."""
    row = candidates["row"]
    is_term = (lexicon["row_rule"][row] == 0) & (lexicon["row_source"][row] <= EXACT)
    return is_term & examples.is_new_concept[candidates["concept"]] & examples.has_old_ontology[candidates["document"]]


def _cross_fitted(candidates: Candidates, lexicon: Lexicon, ledger: Ledger, fold: Array) -> tuple[Array, Described]:
    """Describe each document's candidates by the evidence of other documents, as a new one's will be."""
    places, parts = [], []
    for number in range(fold.max() + 1):
        evidence, own = ledger.evidence(fold != number), np.flatnonzero(fold[candidates["document"]] == number)
        places.append(own[is_viable(lexicon, evidence, candidates["row"][own])])
        parts.append(describe(candidates.take(places[-1]), lexicon, evidence))
    order = np.argsort(viable := np.concatenate(places))
    features, prior = np.concatenate([p.features for p in parts]), np.concatenate([p.prior for p in parts])
    return viable[order], Described(candidates.take(viable[order]), features[order], prior[order])
