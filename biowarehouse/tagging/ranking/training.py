"""Fit taggers to annotated documents."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from biowarehouse.tagging.matching.found import Found
from biowarehouse.tagging.matching.hashes import Array, Table, mixed
from biowarehouse.tagging.matching.pieces import Passages, Pieces, cut
from biowarehouse.tagging.ontology import Concept
from biowarehouse.tagging.ranking.candidates import Candidates, find_candidates
from biowarehouse.tagging.ranking.evidence import Evidence, Ledger
from biowarehouse.tagging.ranking.features import Described, describe, is_viable
from biowarehouse.tagging.ranking.forest import Forest
from biowarehouse.tagging.ranking.gold import Gold, bags_of, labels_of
from biowarehouse.tagging.ranking.lexicon import build_lexicon
from biowarehouse.tagging.ranking.tagger import Tagger, screen
from biowarehouse.tagging.ranking.traits import TRAITS
from biowarehouse.tagging.settings import TaggerSettings

_EVIDENCE_FOLDS, _SCREENING_FOLDS = 10, 3
_SCREENING = {"num_trees": 80, "learning_rate": 0.15, "feature_fraction": 0.25, "lambda_l2": 10, "min_hessian": 1}
# Random thresholds keep the ranker from learning the few articles that use a rare concept.
_RANKING = {"extra_trees": True, "learning_rate": 0.05, "feature_fraction": 0.4, "lambda_l2": 3, "min_hessian": 0.3}
_DAMPING = 0.4


class Examples(NamedTuple):
    concepts: Sequence[Concept]
    passages: Passages
    gold: Sequence[Gold]
    is_annotated: Array  # For each document, whether the set covers it.


def fit_each(
    examples: Examples, settings: TaggerSettings, held_out: Iterable[Array | None], path: Path
) -> list[tuple[Found, Array]]:
    """For each mask of documents, fit a tagger without them; return their mentions and the concepts that it saw.

    For None, fit one to all the documents and save it.
    """
    trainer, results = Trainer(examples.concepts, cut(examples.passages), examples.gold, settings), []
    for is_held in held_out:
        if is_held is None:
            np.savez(path, allow_pickle=False, **trainer.fit(examples.is_annotated).arrays())
        else:
            tagger = trainer.fit(examples.is_annotated & ~is_held)
            results.append((tagger.decide(trainer.held_out(tagger, is_held)), tagger.seen))
    return results


class Trainer:
    """Finds the documents' candidates once, and then fits taggers to any subset of the documents."""

    def __init__(
        self, concepts: Sequence[Concept], pieces: Pieces, gold: Sequence[Gold], settings: TaggerSettings
    ) -> None:
        self._settings, self._gold = settings, gold
        self._lexicon = build_lexicon(concepts, bags_of(gold, pieces), any(len(spans) > 1 for *_, spans in gold))
        self._candidates = find_candidates(pieces, self._lexicon)
        self._labels = labels_of(self._candidates, gold)
        self._ledger = Ledger(TRAITS, self._candidates, self._lexicon, self._labels)

    def fit(self, is_used: Array) -> Tagger:
        """`is_used` has an entry a document."""
        seed, turn = self._settings.seed, np.full(len(is_used), -1)
        turn[is_used] = np.random.default_rng(seed).permutation(is_used.sum())
        described, labels = self._cross_fitted(np.where(is_used, turn % _EVIDENCE_FOLDS, -1))
        c, features, prior = described
        # An article repeats itself, and its annotator with it: fifty of one phrase are not fifty lessons.
        phrase = Table.of(keys := mixed(c["document"], c["row"])).find(keys)
        weights = np.bincount(phrase)[phrase] ** -_DAMPING

        def screening(rows: Array | slice) -> Forest:
            return Forest.fit(features[rows], prior[rows], labels[rows], weights[rows], seed=seed, **_SCREENING)

        # The second forest must learn from chances as uncertain as those that it will meet.
        log_odds, fold = np.empty(len(labels)), turn[c["document"]] % _SCREENING_FOLDS
        for rows in (fold == number for number in range(_SCREENING_FOLDS)):
            log_odds[rows] = screening(~rows).log_odds(features[rows], prior[rows])
        kept, screened = screen(described, log_odds, self._lexicon)
        parameters = _RANKING | {"num_trees": self._settings.trees, "seed": seed}
        ranking = Forest.fit(screened.features, screened.prior, labels[kept], weights[kept], **parameters)
        seen = np.zeros(len(self._lexicon["concept_head"]), np.bool_)
        seen[[concept for document, concept, _ in self._gold if is_used[document]]] = True
        evidence = self._ledger.evidence(is_used)
        return Tagger(self._lexicon, evidence, screening(slice(None)), ranking, seen, self._settings.threshold)

    def held_out(self, tagger: Tagger, is_wanted: Array) -> Candidates:
        """What the tagger would find in documents that it was not fitted to."""
        return self._candidates.take(self._viable(tagger.evidence, is_wanted))

    def _viable(self, evidence: Evidence, is_wanted: Array) -> Array:
        found = np.flatnonzero(is_wanted[self._candidates["document"]])
        return found[is_viable(self._lexicon, evidence, self._candidates["row"][found])]

    def _cross_fitted(self, fold: Array) -> tuple[Described, Array]:
        """Describe each document's candidates by the evidence of other documents, as a new one's will be."""
        places, parts = [], []
        for number in range(fold.max(initial=0) + 1):
            evidence = self._ledger.evidence((fold >= 0) & (fold != number))
            places.append(self._viable(evidence, fold == number))
            parts.append(describe(self._candidates.take(places[-1]), self._lexicon, evidence))
        order = np.argsort(found := np.concatenate(places))
        features, prior = np.concatenate([p.features for p in parts]), np.concatenate([p.prior for p in parts])
        return Described(self._candidates.take(found[order]), features[order], prior[order]), self._labels[found[order]]
