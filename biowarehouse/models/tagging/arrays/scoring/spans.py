"""Score mentions by their spans: exactly, and as the CRAFT shared task of 2019 did (Bossy et al. 2013)."""

from collections import defaultdict
from collections.abc import Collection, Container, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from biowarehouse.formats.annotated import Mention
from biowarehouse.models.bootstrap import (
    ConfusionCounts,
    Floats,
    Scorer,
    precision_recall_f1,
    ratio,
    weighted_mean,
)
from biowarehouse.models.tagging.arrays.ontology import Ontology, prefix, without_extension

_DECAY = 0.65  # The weight of one is_a edge in Wang's similarity, as in the shared task's scorer.


class Pair(NamedTuple):
    """A gold mention and the prediction that was paired with it. One is None if the other is unpaired."""

    gold: Mention | None
    predicted: Mention | None
    similarity: float = 0


class Reference:
    """The concepts that an annotation set is scored in: those of its own ontology file, or else those in force."""

    def __init__(self, in_force: Ontology, own: Ontology | None = None) -> None:
        self.ontology = own or in_force
        self._in_force, self._is_own = in_force, own is not None
        self._prefixes = {prefix(concept) for concept in self.ontology.concepts}
        # Predictions are stored under current identifiers, which an older file may know by former ones. Concepts that
        # have since been merged are scored as one, under the surviving identifier if the file has it.
        self._in_own_file: dict[str, str] = {}
        for concept_id in own.concepts if own else ():
            if (current := in_force.resolve(concept_id)) == concept_id or current not in self._in_own_file:
                self._in_own_file[current] = self.ontology.resolve(concept_id)
        self._weights = cache(self._ancestor_weights)

    def identify(self, concept_id: str) -> str:
        """The one identifier under which a concept is compared."""
        resolved = self.ontology.resolve(without_extension(concept_id, self.ontology.concepts if self._is_own else ()))
        return self._in_own_file.get(self._in_force.resolve(resolved), resolved)

    def knows(self, concept_id: str) -> bool:
        """Whether a concept is scored. If the set has no file, extension classes and unloaded vocabularies all are."""
        trusted = prefix(concept_id).endswith("_EXT") or prefix(concept_id) not in self._prefixes
        return concept_id in self.ontology.concepts or (trusted and not self._is_own)

    def similarity(self, first: str, second: str) -> float:
        """The semantic similarity of Wang et al. (2007), from 0 to 1."""
        if first == second:
            return 1
        a, b = self._weights(first), self._weights(second)
        return sum(a[shared] + b[shared] for shared in a if shared in b) / (sum(a.values()) + sum(b.values()))

    def _ancestor_weights(self, concept_id: str) -> dict[str, float]:
        distances = self.ontology.ancestors(concept_id, with_genus=True)
        return {ancestor: _DECAY**distance for ancestor, distance in distances.items()}


def pair_up(gold: Collection[Mention], predicted: Collection[Mention], reference: Reference) -> list[Pair]:
    """Pair one document's overlapping mentions, one to one and best first. Every mention is in one pair."""
    gold, predicted = (sorted(set(side), key=lambda m: (m.spans, m.concept_id)) for side in (gold, predicted))
    covered = [_characters(mention) for mention in predicted]
    covering = defaultdict(list)
    for j, characters in enumerate(covered):
        for character in characters:
            covering[character].append(j)
    scored = []
    for i, mention in enumerate(gold):
        characters = _characters(mention)
        for j in {j for character in characters for j in covering.get(character, ())}:
            overlap = len(characters & covered[j]) / len(characters | covered[j])
            scored.append((-overlap * reference.similarity(mention.concept_id, predicted[j].concept_id), i, j))
    missed, spurious, pairs = dict(enumerate(gold)), dict(enumerate(predicted)), []
    for negated, i, j in sorted(scored):
        if i in missed and j in spurious:
            pairs.append(Pair(missed.pop(i), spurious.pop(j), abs(negated)))
    return [*pairs, *(Pair(m, None) for m in missed.values()), *(Pair(None, m) for m in spurious.values())]


def _characters(mention: Mention) -> set[int]:
    return {at for start, end in mention.spans for at in range(start, end)}


def craft_scorer(documents: Sequence[Sequence[Pair]]) -> Scorer:
    """From each document's pairs. A pair counts as a match in proportion to its similarity."""
    counts = np.zeros((len(documents), 4))
    for row, pairs in zip(counts, documents, strict=True):
        for gold, predicted, similarity in pairs:
            row += (gold is not None, predicted is not None, similarity, gold is None)

    def score(weights: Floats) -> dict[str, Floats]:
        gold, predicted, matched, inserted = (weights @ counts).T
        slot_errors = ratio(gold - matched + inserted, gold)
        return precision_recall_f1("craft", gold, predicted, matched) | {"craft_ser": slot_errors}

    return score


def exact_scorer(documents: Sequence[tuple[set[Mention], set[Mention]]], seen: Container[str] | None) -> Scorer:
    """From each document's gold and predicted mentions. `seen` holds the training concepts, if they are known."""

    def concepts(mentions: set[Mention]) -> list[str]:
        return [mention.concept_id for mention in mentions]

    counts_by_class = ConfusionCounts(
        [(concepts(gold), concepts(predicted), concepts(gold & predicted)) for gold, predicted in documents]
    )

    def score(weights: Floats) -> dict[str, Floats]:
        gold, predicted, true_positives = counts_by_class.summed(weights)
        metrics = precision_recall_f1("exact", gold.sum(axis=1), predicted.sum(axis=1), true_positives.sum(axis=1))
        metrics["macro_f1"] = weighted_mean(ratio(2 * true_positives, gold + predicted), gold + predicted > 0)
        if seen is not None:
            unseen = gold * np.array([concept not in seen for concept in counts_by_class.classes], bool)
            metrics["unseen_recall"] = weighted_mean(ratio(true_positives, gold), unseen)
            metrics["unseen_macro_recall"] = weighted_mean(ratio(true_positives, gold), unseen > 0)
        return metrics

    return score
