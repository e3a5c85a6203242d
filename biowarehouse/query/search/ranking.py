"""Score documents by BM25F over title, abstract and body, and passages by BM25. Words that stand close count extra."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from biowarehouse.query.search.index import Index, Occurrences
from biowarehouse.query.search.segments import Array
from biowarehouse.query.search.syntax import Term, Words
from biowarehouse.query.search.tags import FIELDS
from biowarehouse.text.terms import stems_of

Weighted = Iterable[tuple[Occurrences, float]]


@dataclass(frozen=True)
class RankingConstants:
    """Those for documents were chosen on SciFact's training queries. Those for passages are BM25's usual ones."""

    k1: float = 1.5  # How slowly a term's repetitions stop counting.
    b: float = 0.75  # How far a field's length discounts its terms.
    # Title, abstract and body. The last was chosen by shared MeSH headings: a full text mentions much in passing.
    field_weights: tuple[float, float, float] = (3.0, 1.0, 0.05)
    pair_weight: float = 0.1  # Of two consecutive words of the query that stand close, relative to a word.
    pair_distance: int = 4  # The most positions between them. It must be under SENTENCE_GAP.
    compound_weight: float = 0.4  # Of a compound such as "cancer-associated", when its parts count as words too.
    family_weight: float = 0.4  # Of the words that begin as one does: "bacteria", "bacterial" and "bacterium".
    family_letters: int = 5
    passage_k1: float = 1.2
    passage_b: float = 0.75


CONSTANTS = RankingConstants()


class Ranker:
    """Frequencies and mean lengths are those of the `counted` documents, never of replaced ones in the index."""

    def __init__(self, index: Index, counted: Array) -> None:
        self._index, self._counted, self._constants = index, counted, CONSTANTS

    def document_scores(self, terms: Weighted) -> Array:
        scores = np.zeros(len(self._counted))
        for found, weight in terms:
            counts = self._field_counts.take(found.documents * len(FIELDS) + found.fields)
            _add_term(scores, found.documents, counts, weight, self._constants.k1, self._n_documents)
        return scores

    def passage_scores(self, terms: Weighted) -> Array:
        scores, (n_passages, mean_length) = np.zeros(len(self._index.document_of)), self._passage_statistics
        for found, weight in terms:
            passages = self._index.passages_of(found)
            discounts = _discounts(self._index.passage_lengths[passages], mean_length, self._constants.passage_b)
            counts = self._counted[found.documents] / discounts
            _add_term(scores, passages, counts, weight, self._constants.passage_k1, n_passages)
        return scores

    def idf(self, found: Occurrences) -> float:
        return _idf(self._counted[found.documents[_firsts(found.documents)]], self._n_documents)

    def weighted(self, wanted: list[Words], find: Callable[[Words], Occurrences]) -> list[tuple[Occurrences, float]]:
        """A query's words, with their weights."""
        single = {words.spellings[0][0] for words in wanted if len(words.spellings[0]) == 1}

        def weight(words: Words) -> float:
            has_parts = len(words.spellings[0]) > 1 and not single.isdisjoint(words.spellings[0])
            return self._constants.compound_weight if has_parts else 1.0

        return [(find(words), weight(words)) for words in wanted]

    def families(self, wanted: list[Words]) -> Iterator[tuple[Words, float]]:
        """Stemming leaves many related words apart. They raise a document's score, though they make no match."""
        letters = self._constants.family_letters
        for words in wanted:
            first, *others = words.spellings[0]
            if first.match == "stem" and not others and len(stem := stems_of([first.text])[0]) >= letters:
                yield Words(((Term(stem[:letters], "family"),),), words.tag), self._constants.family_weight

    def pairs(self, words: Weighted) -> Iterator[tuple[Occurrences, float]]:
        """Each consecutive pair of the query's words, as one more term that occurs where they stand close."""
        for pair in pairwise(found for found, _ in words):
            rarer, other = sorted(pair, key=lambda found: len(found.positions))
            first, last = (
                np.searchsorted(other.positions, rarer.positions + shift)
                for shift in (-self._constants.pair_distance, self._constants.pair_distance + 1)
            )
            yield rarer.where(last > first), self._constants.pair_weight

    @cached_property
    def _n_documents(self) -> int:
        return int(self._counted.sum())

    @cached_property
    def _field_counts(self) -> Array:
        """Documents by fields: what one occurrence adds to a term's frequency."""
        counts = []
        for lengths, weight in zip(self._index.field_lengths, self._constants.field_weights, strict=True):
            mean = max(np.sum(lengths, where=self._counted) / max(np.count_nonzero(lengths[self._counted]), 1), 1)
            counts.append(self._counted * weight / _discounts(lengths, mean, self._constants.b))
        return np.stack(counts, axis=1)

    @cached_property
    def _passage_statistics(self) -> tuple[int, float]:
        n_passages = int(self._index.n_passages[self._counted].sum())
        return n_passages, self._index.field_lengths[:, self._counted].sum() / max(n_passages, 1)


def _discounts(lengths: Array, mean_length: Array | float, b: float) -> Array:
    return 1 - b + b * lengths / mean_length


def _idf(has_term: Array, n_units: int) -> float:
    n_matching = np.count_nonzero(has_term)
    return float(np.log(1 + (n_units - n_matching + 0.5) / (n_matching + 0.5)))


def _firsts(units: Array) -> Array:
    """Where each distinct value of a sorted array begins."""
    is_first = np.ones(len(units), bool)
    np.not_equal(units[1:], units[:-1], out=is_first[1:])
    return np.flatnonzero(is_first)


def _add_term(scores: Array, units: Array, counts: Array, weight: float, k1: float, n_units: int) -> None:
    """`units` are the sorted documents or passages of a term's occurrences, and `counts` what each counts for."""
    if len(firsts := _firsts(units)):
        frequencies = np.add.reduceat(counts, firsts)
        idf = _idf(frequencies, n_units)
        scores[units[firsts]] += weight * idf * frequencies * (k1 + 1) / (frequencies + k1)
