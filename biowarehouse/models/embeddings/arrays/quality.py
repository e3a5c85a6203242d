"""How well word vectors agree with human judgements."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

_DRAWS = 100  # Random terms that each member of a group is compared with.
_NEAR_RANKS = 100  # A frequency-matched term is at most this many ranks from the term that it replaces.

Pairs = NDArray[np.int64]


class GroupPairs(NamedTuple):
    """Pairs of terms, by frequency rank, whose similarities the word-group AUC compares."""

    within: Pairs  # Two members of the group.
    uniform: Pairs  # A member, and any term outside its group.
    matched: Pairs  # A member, and an outside term about as frequent as one of its fellow members.


def group_pairs(groups: Mapping[str, Sequence[int]], vocabulary_size: int, seed: int = 1) -> dict[str, GroupPairs]:
    """Groups with fewer than two members take no part."""
    random = np.random.default_rng(seed)
    pairs = {}
    for name, group in groups.items():
        if len(members := np.unique(group)) < 2:
            continue
        member_index = np.repeat(np.arange(len(members)), _DRAWS)
        other_members = members[(member_index + random.integers(1, len(members), len(member_index))) % len(members)]
        # Ranks follow Zipf's law, so the window narrows towards the top, where frequencies differ most.
        reach = np.clip(other_members // 10, 5, _NEAR_RANKS)
        near = random.integers(
            np.maximum(other_members - reach, 0), np.minimum(other_members + reach + 1, vocabulary_size)
        )
        draws = random.integers(0, vocabulary_size, len(member_index)), near
        others = (np.column_stack([members[member_index], drawn])[~np.isin(drawn, members)] for drawn in draws)
        pairs[name] = GroupPairs(np.array(list(combinations(members, 2))), *others)
    return pairs


def cosines(pairs: Pairs, ranks: NDArray[np.int64], unit_vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """`unit_vectors` has the vectors of the sorted `ranks`, at length 1."""
    first, second = np.searchsorted(ranks, pairs).T
    return np.einsum("ij,ij->i", unit_vectors[first], unit_vectors[second])


def spearman(one: Sequence[float], other: Sequence[float]) -> float | None:
    """None where it is undefined: with fewer than three pairs, or a constant side."""
    if len(one) < 3 or len(set(one)) == 1 or len(set(other)) == 1:
        return None
    return float(stats.spearmanr(one, other).statistic)
