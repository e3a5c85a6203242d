"""An ontology's names and synonyms, cut into pieces like any text."""

from typing import NamedTuple

import numpy as np

from biowarehouse.models.tagging.arrays.matching.hashes import Array, Ints, extend_hash, kernel
from biowarehouse.models.tagging.arrays.matching.pieces import Pieces

SOURCES = ("NAME", "EXACT", "NARROW", "BROAD", "RELATED")
NAME, EXACT, NARROW, BROAD, RELATED = range(len(SOURCES))


class Terms(NamedTuple):
    """Each term is one document of `pieces`. Term `i` has the pieces from `bounds[i]` to `bounds[i + 1]`."""

    pieces: Pieces
    bounds: Ints
    concept: Ints  # The number of each term's concept.
    source: Ints  # Whether it is a name or which kind of synonym, as a position in `SOURCES`.

    @classmethod
    def of(cls, pieces: Pieces, concept: Ints, source: Ints) -> "Terms":
        return cls(pieces, np.searchsorted(pieces.document, np.arange(len(concept) + 1)), concept, source)

    def spellings(self) -> Ints:
        """For each piece, the hash of its term's stems up to and including it."""
        return _running_hashes(self.pieces.column("stem"), self.pieces.document)


@kernel
def _running_hashes(words: Ints, term: Array) -> Ints:
    hashes = np.empty(len(words), np.int64)
    for i in range(len(words)):
        hashes[i] = extend_hash(hashes[i - 1] if i and term[i - 1] == term[i] else 0, words[i])
    return hashes
