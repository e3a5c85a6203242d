"""How much of a concept's name a phrase keeps: "spherule" says more of "rod spherule" than "rod" does."""

import numpy as np

from biowarehouse.models.tagging.arrays.matching.hashes import Array, Ints, kernel
from biowarehouse.models.tagging.arrays.ranking.candidates import Candidates
from biowarehouse.models.tagging.arrays.ranking.lexicon import Lexicon

_WORD_GROUPS = ("written", "added", "dropped")
_WRITTEN, _ADDED, _DROPPED, _WHOLE_NAME = range(4)


def specificity_features(c: Candidates, lexicon: Lexicon, smoothing: float) -> dict[str, Array]:
    """The rarity in the ontology of the phrase's words, of those that it adds to the name, and of those it drops."""
    name_words = lexicon.concepts.rarest_words[c.concept]
    word_rarity, name_rarity = (
        lexicon.rarity[lexicon.roots.find(roots)] * (roots != 0) for roots in (c.pieces.words["root"], name_words)
    )
    greatest, total = _rarities(
        c.first, c.word_bits, c.analysis.root, word_rarity[c.pieces.word], name_words, name_rarity
    )
    features: dict[str, Array] = {}
    for group, name in enumerate(_WORD_GROUPS):
        features |= {f"max_rarity_{name}": greatest[:, group], f"total_rarity_{name}": total[:, group]}
    return features | {"share_of_name_kept": 1 - total[:, _DROPPED] / (total[:, _WHOLE_NAME] + smoothing)}


@kernel
def _rarities(
    first: Ints, word_bits: Ints, root: Ints, rarity: Array, name_words: Ints, name_rarity: Array
) -> tuple[Array, Array]:
    """By candidate and group of words, the greatest rarity and the sum."""
    greatest, total = np.zeros((2, len(first), _WHOLE_NAME + 1), np.float32)
    for i in range(len(first)):
        bits, piece, kept_bits = word_bits[i], first[i], 0
        while bits:
            if bits & 1:
                matching_bits = 0
                for j in range(name_words.shape[1]):
                    matching_bits |= (name_words[i, j] == root[piece]) << j
                kept_bits |= matching_bits
                _add(greatest, total, i, _WRITTEN, rarity[piece])
                if not matching_bits:
                    _add(greatest, total, i, _ADDED, rarity[piece])
            bits, piece = bits >> 1, piece + 1
        for j in range(name_words.shape[1]):
            total[i, _WHOLE_NAME] += name_rarity[i, j]
            if not kept_bits >> j & 1:
                _add(greatest, total, i, _DROPPED, name_rarity[i, j])
    return greatest, total


@kernel
def _add(greatest: Array, total: Array, candidate: int, group: int, rarity: float) -> None:
    greatest[candidate, group] = max(greatest[candidate, group], rarity)
    total[candidate, group] += rarity
