"""Stage 5: choose which scored candidates become mentions."""

import numpy as np

from biowarehouse.models.tagging.arrays.matching.hashes import Array, Ints, kernel
from biowarehouse.models.tagging.arrays.matching.matches import Matches
from biowarehouse.models.tagging.arrays.ranking.candidates import Candidates
from biowarehouse.models.tagging.arrays.ranking.overlaps import APART, CROSSING, neighbours, relation


def select_mentions(c: Candidates, probability: Array, threshold: float) -> Matches:
    """Greedily, from the most probable down to the threshold, unless one overlaps a mention already chosen."""
    likely = np.flatnonzero(probability >= threshold)
    order = np.argsort(-probability[likely], kind="stable")
    chosen = likely[_greedy_choice(c.first[likely], c.word_bits[likely], c.gap[likely], order)]
    return Matches(
        c.first[chosen], c.covered_bits[chosen], c.prefix_length[chosen], c.concept[chosen], probability[chosen]
    )


@kernel
def _greedy_choice(first: Ints, word_bits: Ints, gap: Ints, order: Ints) -> Array:
    is_chosen = np.zeros(len(first), np.bool_)
    for i in order:
        low, high = neighbours(first, i)
        is_free = True
        for j in range(low, high):
            if is_chosen[j]:
                where = relation(first[i], word_bits[i], first[j], word_bits[j])
                # Coordinated mentions may share words: "cell growth and division".
                is_free &= where == APART or (where == CROSSING and gap[i] + gap[j] > 0)
        is_chosen[i] = is_free
    return is_chosen
