"""How candidates lie relative to one another. Each is given by its first piece and a bit for each of its words."""

from biowarehouse.models.tagging.arrays.matching.hashes import Ints, kernel
from biowarehouse.models.tagging.arrays.matching.matches import MAX_PIECES

RELATIONS = ("same", "inside", "around", "crossing", "apart")
SAME, INSIDE, AROUND, CROSSING, APART = range(len(RELATIONS))


@kernel
def relation(first: int, word_bits: int, other_first: int, other_bits: int) -> int:
    """Where the other candidate lies."""
    shared = (
        other_bits & word_bits >> other_first - first
        if other_first >= first
        else word_bits & other_bits >> first - other_first
    )
    if not shared:
        return APART
    if first == other_first and word_bits == other_bits:
        return SAME
    if other_first >= first and shared == other_bits:
        return INSIDE
    return AROUND if other_first <= first and shared == word_bits else CROSSING


@kernel
def neighbours(first: Ints, i: int) -> tuple[int, int]:
    """The range of candidates that start near enough to overlap candidate `i`. `first` is sorted."""
    low = high = i
    while low and first[i] - first[low - 1] < MAX_PIECES:
        low -= 1
    while high < len(first) and first[high] - first[i] < MAX_PIECES:
        high += 1
    return low, high
