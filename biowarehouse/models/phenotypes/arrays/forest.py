"""Breiman's random forest for a yes-or-no label, over features that are binned once for all its trees.

It is scikit-learn's default forest (bootstrap samples, Gini impurity, the square root of the features at each
split, no pruning), except that thresholds lie between 256 quantiles. So a split needs a histogram, not a sort.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from biowarehouse.models.phenotypes.arrays.kernels import kernel
from biowarehouse.models.phenotypes.arrays.species import Array, Arrays, bounds_of
from biowarehouse.models.trees import Trees

_BINS = 256


class Binned:
    """Vectors, with each feature cut at its quantiles."""

    def __init__(self, vectors: Array) -> None:
        ordered = np.sort(vectors.T, axis=1)
        cuts = np.arange(1, _BINS) * len(vectors) // _BINS
        self.edges = (ordered[:, (cuts - 1).clip(min=0)].astype(np.float64) + ordered[:, cuts]) / 2
        self.codes = np.array(list(map(np.searchsorted, self.edges, vectors.T)), np.uint8)

    def grow(self, rows: Array, truth: Array, n_trees: int, seed: int) -> Arrays:
        """A forest of these rows, as the arrays of `Trees`. A leaf's value is its share of positives."""
        random, trees = np.random.default_rng(seed), []
        for _ in range(n_trees):
            weights = np.bincount(rows[random.integers(len(rows), size=len(rows))], minlength=len(truth))
            drawn = np.flatnonzero(weights)
            # Two counts in one integer, for one addition: all rows in the low 32 bits, and positives in the high.
            packed = weights[drawn] * (1 + (truth[drawn].astype(np.int64) << 32))
            trees.append(_tree(self.codes, self.edges, drawn, packed, random.integers(2**63, dtype=np.uint64)))
        children, features, values = map(np.concatenate, zip(*trees, strict=True))
        roots = bounds_of(np.array([len(tree[1]) for tree in trees]))[:-1]
        is_leaf, root_of_node = features < 0, np.repeat(roots, np.diff(roots, append=len(features)))
        return Trees(
            roots,
            left=np.where(is_leaf, np.arange(len(features)), root_of_node + children).astype(np.uint32),
            feature=features.clip(min=0).astype(np.uint32),
            threshold=np.where(is_leaf, np.inf, values),
            value=np.where(is_leaf, values, 0),
        )._asdict()


@kernel
def _tree(codes: Array, edges: Array, rows: Array, packed: Array, state: np.uint64) -> tuple[Array, Array, Array]:
    """Each node's left child, feature and threshold; for a leaf, -1, -1 and its share of positives.

    Reorders `rows` and `packed`, so that each node's are together.
    """
    n_features, most = len(codes), 2 * len(rows)
    children, features, values = np.full(most, -1, np.int32), np.full(most, -1, np.int32), np.zeros(most)
    spans, order, histogram = np.zeros((most, 2), np.int64), np.arange(n_features), np.zeros(_BINS, np.int64)
    spans[0, 1], n_nodes, used = len(rows), 1, np.zeros(_BINS // 64, np.int64)
    for node in range(most):
        if node == n_nodes:
            break
        start, end = spans[node, 0], spans[node, 1]
        own_rows, own_packed = rows[start:end], packed[start:end]
        whole = own_packed.sum()
        total, positives = whole & 0xFFFFFFFF, whole >> 32
        values[node] = positives / total
        best, cut, drawn, usable = -1.0, 0, 0, 0
        while 0 < positives < total and drawn < n_features and (usable + 1) ** 2 <= n_features:
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            other = drawn + np.int64(state >> np.uint64(33)) % (n_features - drawn)
            order[drawn], order[other] = order[other], order[drawn]
            purity, at = _best_cut(codes[order[drawn]], own_rows, own_packed, whole, histogram, used)
            if purity > best:
                best, cut, features[node] = purity, at, order[drawn]
            drawn, usable = drawn + 1, usable + (purity >= 0)
        if best >= 0:
            middle = start
            for i in range(start, end):
                if codes[features[node], rows[i]] <= cut:
                    rows[i], rows[middle], packed[i], packed[middle] = rows[middle], rows[i], packed[middle], packed[i]
                    middle += 1
            values[node], children[node] = edges[features[node], cut], n_nodes
            spans[n_nodes, 0], spans[n_nodes, 1] = start, middle
            spans[n_nodes + 1, 0], spans[n_nodes + 1, 1] = middle, end
            n_nodes += 2
    return children[:n_nodes].copy(), features[:n_nodes].copy(), values[:n_nodes].copy()


@kernel
def _best_cut(codes: Array, rows: Array, packed: Array, whole: int, histogram: Array, used: Array) -> tuple[float, int]:
    """The purest split's score, or -1 for a constant feature, and its last bin on the left.

    Most nodes are small, so `used` has a bit for each bin that is not empty. Both arrays are left at zero.
    """
    for i in range(len(rows)):
        row_code = codes[np.uintp(rows[i])]  # An unsigned index needs no test for being negative.
        histogram[row_code] += packed[i]
        used[row_code >> 6] |= 1 << (row_code & 63)
    best, cut, left, previous = -1.0, 0, 0, 0
    for word in range(len(used)):
        bits, used[word] = used[word], 0
        while bits:
            code, bits = 64 * word + trailing_zeros(bits), bits & (bits - 1)  # type: ignore[call-arg]
            if left:
                right = whole - left
                a, n, b, m = float(left >> 32), float(left & 0xFFFFFFFF), float(right >> 32), float(right & 0xFFFFFFFF)
                purity = (a * a * m + b * b * n) / (n * m)  # Greatest where Gini impurity is least.
                cut = (previous + code - 1) // 2 if purity > best else cut
                best = max(best, purity)
            left, previous, histogram[np.uintp(code)] = left + histogram[np.uintp(code)], code, 0
    return best, cut
