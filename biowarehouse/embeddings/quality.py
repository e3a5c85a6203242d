"""How well word vectors agree with human judgements."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy import stats

DRAWS = 100
NEAR_RANKS = 100

Pairs = NDArray[np.int64]


@dataclass(frozen=True)
class GroupPairs:
    """Pairs of terms, by frequency rank, whose similarities the word-group AUC compares."""

    within: Pairs
    uniform: Pairs  # A member, and any term outside its group.
    matched: Pairs  # A member, and an outside term about as frequent as one of its fellow members.


def group_pairs(groups: Sequence[Sequence[int]], vocabulary_size: int, seed: int = 1) -> GroupPairs:
    """Groups with fewer than two members take no part."""
    random = np.random.default_rng(seed)
    within, uniform, matched = ([np.empty((0, 2), np.int64)] for _ in range(3))
    for members in (np.unique(group) for group in groups):
        if len(members) < 2:
            continue
        within.append(np.array(list(combinations(members, 2))))
        own = np.repeat(np.arange(len(members)), DRAWS)
        fellows = members[(own + random.integers(1, len(members), len(own))) % len(members)]
        # Ranks follow Zipf's law, so the window narrows towards the top, where frequencies differ most.
        reach = np.clip(fellows // 10, 5, NEAR_RANKS)
        near = random.integers(np.maximum(fellows - reach, 0), np.minimum(fellows + reach + 1, vocabulary_size))
        for found, drawn in ((uniform, random.integers(0, vocabulary_size, len(own))), (matched, near)):
            found.append(np.column_stack([members[own], drawn])[~np.isin(drawn, members)])
    return GroupPairs(np.concatenate(within), np.concatenate(uniform), np.concatenate(matched))


def cosines(pairs: Pairs, ranks: NDArray[np.int64], vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    """`vectors` are those of the sorted `ranks`."""
    unit = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
    first, second = np.searchsorted(ranks, pairs).T
    return np.einsum("ij,ij->i", unit[first], unit[second])


def auc(higher: NDArray[np.float32], lower: NDArray[np.float32]) -> float | None:
    """Mann and Whitney's U over the product of the sizes. None if a side is empty."""
    if not len(higher) or not len(lower):
        return None
    return float(stats.mannwhitneyu(higher, lower, method="asymptotic").statistic / (len(higher) * len(lower)))


def spearman(one: Sequence[float], other: Sequence[float]) -> float | None:
    """None where it is undefined: with fewer than three pairs, or a constant side."""
    if len(one) < 3 or len(set(one)) == 1 or len(set(other)) == 1:
        return None
    return float(stats.spearmanr(one, other).statistic)
