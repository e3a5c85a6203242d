"""How much of a concept's name a phrase keeps: "spherule" says more of "rod spherule" than "rod" does."""

import numpy as np

from biowarehouse.tagging.matching.hashes import Array, Ints, kernel
from biowarehouse.tagging.ranking.candidates import Candidates
from biowarehouse.tagging.ranking.lexicon import Lexicon

_WRITTEN, _ADDED, _DROPPED = 0, 2, 4  # Each has two columns: the greatest rarity, and the sum.


def specificity(c: Candidates, lexicon: Lexicon) -> Array:
    """Features from the rarity in the ontology of the phrase's words, those that it adds, and those that it drops."""
    if "rarity" not in lexicon.arrays:  # An earlier release's model, whose trees ask for none of this.
        return np.empty((len(c), 0), np.float32)
    roots, name = c.pieces.words["root"], lexicon["concept_words"][c["concept"]]
    rarity, named = (lexicon["rarity"][lexicon.roots.find(words)] * (words != 0) for words in (roots, name))
    return _compare(c["first"], c["words"], c.of_pieces["root"], rarity[c.pieces.word], name, named)


@kernel
def _compare(first: Ints, words: Ints, root: Ints, rarity: Array, name: Ints, named: Array) -> Array:
    """The last column is the share of the name's rarity that the phrase keeps."""
    found = np.zeros((len(first), _DROPPED + 3), np.float32)
    for i in range(len(first)):
        bits, piece, kept, whole = words[i], first[i], 0, np.float32(0)
        while bits:
            if bits & 1:
                same = 0
                for j in range(name.shape[1]):
                    same |= (name[i, j] == root[piece]) << j
                kept |= same
                _count(found, i, _WRITTEN, rarity[piece])
                if not same:
                    _count(found, i, _ADDED, rarity[piece])
            bits, piece = bits >> 1, piece + 1
        for j in range(name.shape[1]):
            whole += named[i, j]
            if not kept >> j & 1:
                _count(found, i, _DROPPED, named[i, j])
        found[i, -1] = np.float32(1) - found[i, _DROPPED + 1] / (whole + np.float32(0.1))
    return found


@kernel
def _count(found: Array, row: int, column: int, rarity: float) -> None:
    found[row, column] = max(found[row, column], rarity)
    found[row, column + 1] += rarity
