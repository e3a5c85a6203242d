"""Gradient-boosted trees: fitted by LightGBM, then kept as plain arrays and evaluated by a kernel without branches."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from biowarehouse.models.tagging.arrays.matching.hashes import Array, kernel
from biowarehouse.models.tagging.arrays.ranking.constants import TreeParameters

_DEPTH = 6  # It fixes the shape of the saved arrays.
_LEAVES = 1 << _DEPTH
_BLOCK = 64  # Rows that go down a tree together, so that the processor can overlap their loads.
_FIXED_PARAMETERS = {
    "objective": "binary",
    "max_depth": _DEPTH,
    "bagging_freq": 1,
    "use_missing": False,
    "force_col_wise": True,
    "deterministic": True,
    "num_threads": 1,  # The folds run side by side.
    "verbosity": -1,
}


class TreeInputs(NamedTuple):
    features: Array  # A row for each example.
    prior: Array  # The log odds that the trees add to.

    def take(self, which: Array) -> "TreeInputs":
        return TreeInputs(self.features[which], self.prior[which])


def feature_matrix(features: Mapping[str, Array]) -> Array:
    """A column for each feature. Trees know features by position, so their order is part of a saved model."""
    return np.ascontiguousarray(np.array(list(features.values()), np.float32).T)


def sigmoid(log_odds: Array) -> Array:
    return (1 / (1 + np.exp(-log_odds))).astype(np.float32)


def lightgbm_parameters(parameters: TreeParameters, n_trees: int, seed: int) -> dict[str, Any]:
    return _FIXED_PARAMETERS | asdict(parameters) | {"num_trees": n_trees, "seed": seed}


class BoostedTrees(NamedTuple):
    """Complete binary trees, a row each. Node 1 is the root, and node `i` has children `2i` and `2i + 1`."""

    feature: Array
    threshold: Array
    leaf: Array

    @classmethod
    def zeros(cls, n_trees: int) -> "BoostedTrees":
        """Trees that leave the prior as it is."""
        return cls(*(np.zeros((n_trees, _LEAVES), kind) for kind in (np.uint8, np.float32, np.float32)))

    @classmethod
    def fit(cls, inputs: TreeInputs, labels: Array, weights: Array, parameters: dict[str, Any]) -> "BoostedTrees":
        """Learn what to add to the prior. `parameters` come from `lightgbm_parameters`."""
        import lightgbm

        data = lightgbm.Dataset(inputs.features, labels, weight=weights, init_score=inputs.prior)
        fitted = lightgbm.train(parameters, data).dump_model()["tree_info"]
        trees = cls.zeros(len(fitted))
        for number, tree in enumerate(fitted):
            trees._copy_subtree(number, 1, tree["tree_structure"])
        return trees

    def _copy_subtree(self, tree: int, at: int, node: dict[str, Any]) -> None:
        """A leaf above the full depth fills every leaf below its place."""
        if "leaf_value" in node:
            levels_below = _DEPTH + 1 - at.bit_length()
            self.leaf[tree, (at << levels_below) - _LEAVES : (at + 1 << levels_below) - _LEAVES] = node["leaf_value"]
        else:
            self.feature[tree, at], self.threshold[tree, at] = node["split_feature"], node["threshold"]
            self._copy_subtree(tree, 2 * at, node["left_child"])
            self._copy_subtree(tree, 2 * at + 1, node["right_child"])

    def log_odds(self, inputs: TreeInputs) -> Array:
        # The kernel checks no bounds, and these arrays may come from someone else's file.
        if {part.shape for part in self} != {(len(self.leaf), _LEAVES)} or not (
            self.feature.dtype == np.uint8 and self.feature.max(initial=0) < inputs.features.shape[1]
        ):
            raise ValueError("the trees do not fit the features")
        return inputs.prior + _sum_leaves(np.ascontiguousarray(inputs.features), *self)


@kernel
def _sum_leaves(features: Array, feature: Array, threshold: Array, leaf: Array) -> Array:
    sums, nodes = np.zeros(len(features), np.float32), np.empty(_BLOCK, np.uint32)
    for first in range(0, len(features), _BLOCK):
        rows, totals = features[first : first + _BLOCK], sums[first : first + _BLOCK]
        for tree in range(len(leaf)):
            for i in range(len(rows)):
                nodes[i] = 2 + (rows[i, feature[tree, 1]] > threshold[tree, 1])
            for _ in range(_DEPTH - 1):
                for i in range(len(rows)):
                    node = nodes[i]
                    nodes[i] = 2 * node + (rows[i, feature[tree, node]] > threshold[tree, node])
            for i in range(len(rows)):
                totals[i] += leaf[tree, nodes[i] - _LEAVES]
    return sums
