"""The `dictionary` model: longest-match look-up of terms, ignoring case, number, hyphens and British spelling."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from biowarehouse.models.tagging.arrays.matching.hashes import (
    Array,
    HashIndex,
    Ints,
    extend_hash,
    find_key,
    hash_text,
    kernel,
    pack_names,
    unpack_names,
)
from biowarehouse.models.tagging.arrays.matching.matches import MAX_PIECES, Matches
from biowarehouse.models.tagging.arrays.matching.morphology import ACRONYM, CONTENT, INITIAL, NUMBER, stem_of
from biowarehouse.models.tagging.arrays.matching.pieces import GLUED, Pieces
from biowarehouse.models.tagging.arrays.matching.terms import Terms
from biowarehouse.text.stop_words import STOP_WORDS

# What a term scores, by its source: a name, then an exact, narrow, broad and related synonym.
_SOURCE_SCORES = np.array([1, 0.9, 0.6, 0.5, 0.5], np.float32)
_SHORTENED_FACTOR = 0.8  # For a term without its optional last word.


class DictionaryArrays(NamedTuple):
    """What a dictionary saves. The first four have a row for each term and concept, sorted by key."""

    key: Ints  # The hash of the term's stems, in order.
    concept: Array
    score: Array
    capitals: Array  # Whether the term is an acronym, which matches only in capitals.
    beginnings: Ints  # The hashes of every term's prefixes: its first stem, its first two, and so on.
    concepts: Array  # Their identifiers, as `pack_names` gives them.


class Dictionary:
    def __init__(self, arrays: DictionaryArrays) -> None:
        self.arrays, self.concept_ids = arrays, unpack_names(arrays.concepts)
        self._terms, self._beginnings = HashIndex.of(arrays.key), HashIndex.of(arrays.beginnings)
        rows = np.arange(len(arrays.key))
        self._n_concepts = np.searchsorted(arrays.key, arrays.key, "right") - rows  # Valid at a term's first row.
        self._capitals = arrays.capitals[rows].astype(np.bool_)  # Indexing fails on a damaged, shorter array.

    @classmethod
    def load(cls, arrays: Mapping[str, Array]) -> "Dictionary":
        return cls(DictionaryArrays(**arrays))

    @classmethod
    def build(cls, concept_ids: Sequence[str], terms: Terms, optional: Sequence[str] = ()) -> "Dictionary":
        """A term that ends in an `optional` word also matches without it.

        Of concepts that share a term, those for which it scores best are kept.
        """
        pieces, spellings = terms.pieces, terms.spellings()
        stem, shape = pieces.column("stem"), pieces.column("shape")
        whole = np.flatnonzero(np.diff(terms.bounds))
        optional_stems = [hash_text(stem_of(word.lower())) for word in optional]
        shortened = whole[np.isin(stem[terms.bounds[whole + 1] - 1], optional_stems)]
        term, n_dropped = np.concatenate([whole, shortened]), np.repeat([0, 1], [len(whole), len(shortened)])
        first, end = terms.bounds[term], terms.bounds[term + 1] - n_dropped

        def n_pieces(is_counted: Array) -> Array:
            """How many of each term's pieces are marked in `is_counted`."""
            before = np.concatenate([[0], np.cumsum(is_counted)])
            return before[end] - before[first]

        is_stop_word = np.isin(stem, [hash_text(stem_of(word)) for word in STOP_WORDS]) & (shape != ACRONYM)
        is_informative = (pieces.column("role") == CONTENT) & (shape != NUMBER) & ~is_stop_word
        is_lone_letter = (pieces.end - pieces.start == 1) & (np.diff(terms.bounds)[pieces.document] == 1)
        is_usable = (n_pieces(is_informative & ~is_lone_letter) > 0) & (end - first <= MAX_PIECES)
        key, concept = spellings[end - 1], terms.concept[term]
        score = _SOURCE_SCORES[terms.source[term]] * np.where(n_dropped, _SHORTENED_FACTOR, 1).astype(np.float32)
        capitals = n_pieces(is_informative & (shape != ACRONYM) & (shape != INITIAL)) == 0

        order = np.lexsort((concept, capitals, -score, key))
        order = order[is_usable[order]]
        best_of_key = order[np.searchsorted(key[order], key[order])]
        order = order[score[order] == score[best_of_key]]
        is_distinct = (np.diff(key[order], prepend=-1) != 0) | (np.diff(concept[order], prepend=-1) != 0)
        kept = order[is_distinct]
        return cls(
            DictionaryArrays(
                key[kept], concept[kept], score[kept], capitals[kept], np.unique(spellings), pack_names(concept_ids)
            )
        )

    def tag(self, pieces: Pieces) -> Matches:
        stems, shapes = (np.ascontiguousarray(pieces.words[field]).astype(np.int64) for field in ("stem", "shape"))
        first, size, row = _longest_matches(
            stems, shapes, pieces.word, pieces.joint, pieces.sentence, self._beginnings, self._terms, self._capitals
        )
        n_concepts = self._n_concepts[row]
        rows = np.repeat(row - np.cumsum(n_concepts) + n_concepts, n_concepts) + np.arange(n_concepts.sum())
        first, covered_bits = np.repeat(first, n_concepts), np.repeat((1 << size) - 1, n_concepts)
        return Matches(first, covered_bits, np.zeros_like(first), self.arrays.concept[rows], self.arrays.score[rows])


@kernel
def _longest_matches(
    stems: Ints,
    shapes: Ints,
    word: Array,
    joint: Array,
    sentence: Array,
    beginnings: HashIndex,
    terms: HashIndex,
    capitals: Array,
) -> tuple[Ints, Ints, Ints]:
    """The first piece, the number of pieces and the first row of each match."""
    (keys, slots, bloom), (term_keys, term_slots, term_bloom) = beginnings, terms
    firsts, sizes, rows = np.empty((3, len(word)), np.int64)
    n = first = 0
    while first < len(word):
        key, size, has_capitals = 0, 0, False
        for last in range(first, min(first + MAX_PIECES, len(word))):
            key = extend_hash(key, stems[word[last]])
            if sentence[last] != sentence[first] or find_key(keys, slots, bloom, key) < 0:
                break
            has_capitals |= shapes[word[last]] == ACRONYM or shapes[word[last]] == INITIAL
            row = find_key(term_keys, term_slots, term_bloom, key)
            # An acronym must be in capitals, and be no part of a longer name: ER is not in ER81.
            if row >= 0 and (
                not capitals[row]
                or (
                    has_capitals
                    and not (joint[first] == GLUED and shapes[word[first - 1]] <= NUMBER)
                    and not (last + 1 < len(word) and joint[last + 1] == GLUED and shapes[word[last + 1]] <= NUMBER)
                )
            ):
                size, firsts[n], sizes[n], rows[n] = last + 1 - first, first, last + 1 - first, row
        n += size > 0
        first += max(size, 1)
    return firsts[:n], sizes[:n], rows[:n]
