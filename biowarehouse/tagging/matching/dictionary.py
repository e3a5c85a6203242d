"""The `dictionary` model: the longest term at each place, whatever its case, number, hyphens or spelling."""

from collections.abc import Mapping, Sequence

import numpy as np

from biowarehouse.tagging.matching.found import MOST_PIECES, Found
from biowarehouse.tagging.matching.hashes import Array, Ints, Table, chained, hashed, kernel, packed, position, unpacked
from biowarehouse.tagging.matching.morphology import ACRONYM, CONTENT, INITIAL, NUMBER, stem_of
from biowarehouse.tagging.matching.pieces import GLUED, Pieces
from biowarehouse.tagging.matching.terms import Terms
from biowarehouse.text.stop_words import STOP_WORDS

# What a term scores, by its source: a name, then an exact, narrow, broad and related synonym.
_SCORES = np.array([1, 0.9, 0.6, 0.5, 0.5], np.float32)
_SHORTENED = 0.8


class Dictionary:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.arrays = arrays
        self.concepts = unpacked(arrays["concepts"])
        self._terms, self._beginnings = Table.of(arrays["key"]), Table.of(arrays["beginnings"])
        self._sizes = np.searchsorted(arrays["key"], arrays["key"], "right") - np.arange(len(arrays["key"]))
        self._capitals = arrays["capitals"][np.arange(len(self._sizes))].astype(np.bool_)

    @classmethod
    def build(cls, concepts: Sequence[str], terms: Terms, optional: Sequence[str] = ()) -> "Dictionary":
        """A term that ends in an `optional` word also matches without it.

        Of concepts that share a term, those for which it scores best are kept.
        """
        pieces, spellings = terms.pieces, terms.spellings()
        stem, shape = pieces.column("stem"), pieces.column("shape")
        whole = np.flatnonzero(np.diff(terms.bounds))
        shortened = whole[np.isin(stem[terms.bounds[whole + 1] - 1], [hashed(stem_of(w.lower())) for w in optional])]
        term, dropped = np.concatenate([whole, shortened]), np.repeat([0, 1], [len(whole), len(shortened)])
        first, end = terms.bounds[term], terms.bounds[term + 1] - dropped

        def n_pieces(which: Array) -> Array:
            before = np.concatenate([[0], np.cumsum(which)])
            return before[end] - before[first]

        common = np.isin(stem, [hashed(stem_of(word)) for word in STOP_WORDS]) & (shape != ACRONYM)
        telling = (pieces.column("role") == CONTENT) & (shape != NUMBER) & ~common
        several = (pieces.end - pieces.start > 1) | (np.diff(terms.bounds)[pieces.document] > 1)
        usable = (n_pieces(telling & several) > 0) & (end - first <= MOST_PIECES)
        rows = {
            "key": spellings[end - 1],
            "concept": terms.concept[term],
            "score": _SCORES[terms.source[term]] * np.where(dropped, _SHORTENED, 1).astype(np.float32),
            "capitals": n_pieces(telling & (shape != ACRONYM) & (shape != INITIAL)) == 0,
        }
        order = np.lexsort((rows["concept"], rows["capitals"], -rows["score"], rows["key"]))
        order = order[usable[order]]
        key, score = rows["key"][order], rows["score"][order]
        order = order[score == score[np.searchsorted(key, key)]]
        order = order[
            (np.diff(rows["key"][order], prepend=-1) != 0) | (np.diff(rows["concept"][order], prepend=-1) != 0)
        ]
        known = {"beginnings": np.unique(spellings), "concepts": packed(concepts)}
        return cls({name: column[order] for name, column in rows.items()} | known)

    def tag(self, pieces: Pieces) -> Found:
        stems, shapes = (np.ascontiguousarray(pieces.words[field]).astype(np.int64) for field in ("stem", "shape"))
        first, size, row = _longest(
            stems, shapes, pieces.word, pieces.joint, pieces.sentence, self._beginnings, self._terms, self._capitals
        )
        shared = self._sizes[row]
        rows = np.repeat(row - np.cumsum(shared) + shared, shared) + np.arange(shared.sum())
        first, covered = np.repeat(first, shared), np.repeat((1 << size) - 1, shared)
        return Found(first, covered, np.zeros_like(first), self.arrays["concept"][rows], self.arrays["score"][rows])


@kernel
def _longest(
    stems: Ints,
    shapes: Ints,
    word: Array,
    joint: Array,
    sentence: Array,
    beginnings: Table,
    terms: Table,
    capitals: Array,
) -> tuple[Ints, Ints, Ints]:
    """The first piece, the number of pieces and the first row of each match."""
    (keys, slots, sieve), (term_keys, term_slots, term_sieve) = beginnings, terms
    firsts, sizes, rows = np.empty((3, len(word)), np.int64)
    n = first = 0
    while first < len(word):
        key, size, has_capitals = 0, 0, False
        for last in range(first, min(first + MOST_PIECES, len(word))):
            key = chained(key, stems[word[last]])
            if sentence[last] != sentence[first] or position(keys, slots, sieve, key) < 0:
                break
            has_capitals |= shapes[word[last]] == ACRONYM or shapes[word[last]] == INITIAL
            row = position(term_keys, term_slots, term_sieve, key)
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
