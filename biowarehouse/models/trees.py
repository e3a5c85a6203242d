"""Ensembles of decision trees as plain arrays, and the one kernel that evaluates them."""

from typing import Any, NamedTuple, Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

Array = NDArray[Any]

_BLOCK = 64  # Rows that go down a tree together, so that the processor can overlap their loads.


class Trees(NamedTuple):
    """The nodes of all trees, one tree after another. Every array but `roots` has an entry for each node.

    A row goes to a node's left child, or to the node after that if its feature exceeds the threshold. A leaf is its
    own left child and has an infinite threshold, so rows stay there and the kernel needs no branch.
    """

    roots: Array
    left: Array  # Of uint32. A child comes after its parent.
    feature: Array  # Of uint32.
    threshold: Array
    value: Array  # Of a leaf. The sums have its precision.

    @classmethod
    def from_lightgbm(cls, booster: Any, precision: type = np.float64) -> Self:
        """The booster must have numeric features and no missing values. Thresholds are rounded to the nearest."""
        roots: list[int] = []
        nodes: list[tuple[int, int, float, float]] = []
        for tree in booster.dump_model()["tree_info"]:
            roots.append(root := len(nodes))
            breadth_first = [tree["tree_structure"]]
            for node in breadth_first:
                if "leaf_value" in node:
                    nodes.append((len(nodes), 0, np.inf, node["leaf_value"]))
                else:
                    nodes.append((root + len(breadth_first), node["split_feature"], node["threshold"], 0))
                    breadth_first += [node["left_child"], node["right_child"]]
        columns = zip(zip(*nodes, strict=True), (np.uint32, np.uint32, precision, precision), strict=True)
        return cls(np.array(roots, np.int64), *(np.array(column, kind) for column, kind in columns))

    def sum_leaves(self, features: Array) -> Array:
        """For each row of features, the sum of the values of the leaves that it reaches."""
        # The kernel checks no bounds, and these arrays may come from someone else's file.
        is_shaped = {array.shape for array in (self.feature, self.threshold, self.value)} == {(len(self.left),)}
        is_typed = self.roots.dtype == np.int64 and self.left.dtype == self.feature.dtype == np.uint32
        if not (is_shaped and is_typed):
            raise ValueError("the trees' arrays do not match")
        if len(self.feature) and self.feature.max() >= features.shape[1]:
            raise ValueError("the trees do not fit the features")
        depths = _depths(self.roots, self.left, self.threshold)
        return _sum_leaves(np.ascontiguousarray(features), depths, *self)


@njit(cache=True, nogil=True)
def _depths(roots: Array, left: Array, threshold: Array) -> Array:
    """Each tree's depth. Raises an error unless every path stays within the arrays."""
    heights, depths = np.zeros(len(left), np.int64), np.zeros(len(roots), np.int64)
    for node in range(len(left) - 1, -1, -1):
        child = np.int64(left[node])
        if node < child < len(left) - 1:
            heights[node] = 1 + max(heights[child], heights[child + 1])
        elif child != node or threshold[node] != np.inf:
            raise ValueError("a tree has a node without children that is no leaf")
    for tree in range(len(roots)):
        if not 0 <= roots[tree] < len(left):
            raise ValueError("a tree has no root")
        depths[tree] = heights[roots[tree]]
    return depths


@njit(cache=True, nogil=True)
def _sum_leaves(
    features: Array, depths: Array, roots: Array, left: Array, feature: Array, threshold: Array, value: Array
) -> Array:
    sums, nodes = np.zeros(len(features), value.dtype), np.empty(_BLOCK, np.uint32)
    for first in range(0, len(features), _BLOCK):
        rows, totals = features[first : first + _BLOCK], sums[first : first + _BLOCK]
        for tree in range(len(roots)):
            nodes[:] = roots[tree]
            for _ in range(depths[tree]):
                for i in range(len(rows)):
                    node = nodes[i]
                    nodes[i] = left[node] + (rows[i, feature[node]] > threshold[node])
            for i in range(len(rows)):
                totals[i] += value[nodes[i]]
    return sums
