"""An ontology's names and synonyms, cut into pieces like any text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from biowarehouse.tagging.matching.hashes import Array, Ints, chained, kernel
from biowarehouse.tagging.matching.pieces import Passages, Pieces, cut
from biowarehouse.tagging.ontology import Concept

NAME, EXACT, NARROW, BROAD, RELATED = range(5)
_SOURCES = {"EXACT": EXACT, "NARROW": NARROW, "BROAD": BROAD}


class Terms(NamedTuple):
    """Term `i` is document `i` of the pieces: from `bounds[i]` to `bounds[i + 1]`."""

    pieces: Pieces
    bounds: Ints
    concept: Ints
    source: Ints

    @classmethod
    def of(cls, concepts: Sequence[Concept], loosest: int = RELATED) -> "Terms":
        """An obsolete concept has no terms."""
        listed = [
            (text, number, source)
            for number, concept in enumerate(concepts)
            if not concept.obsolete
            for text, source in [(concept.name, NAME), *((t, _SOURCES.get(s, RELATED)) for t, s in concept.synonyms)]
            if source <= loosest
        ]
        pieces = cut(Passages.of([term[0] for term in listed]))
        bounds = np.searchsorted(pieces.document, np.arange(len(listed) + 1))
        return cls(pieces, bounds, *(np.array([term[i] for term in listed], np.int64) for i in (1, 2)))

    def spellings(self) -> Ints:
        """For each piece, the hash of its term's stems up to and including it."""
        return _running(self.pieces.column("stem"), self.pieces.document)


@kernel
def _running(words: Ints, term: Array) -> Ints:
    hashes = np.empty(len(words), np.int64)
    for i in range(len(words)):
        hashes[i] = chained(hashes[i - 1] if i and term[i - 1] == term[i] else 0, words[i])
    return hashes
