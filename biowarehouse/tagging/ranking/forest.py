"""Boosted trees: fitted by LightGBM, then kept as plain arrays and run by a kernel without branches."""

from typing import Any, NamedTuple

import numpy as np

from biowarehouse.tagging.matching.hashes import Array, kernel

_DEPTH = 6
_LEAVES = 1 << _DEPTH
_BLOCK = 64  # Rows that go down a tree together, so that the processor can overlap their loads.
_PARAMETERS = {
    "objective": "binary",
    "max_depth": _DEPTH,
    "num_leaves": 32,
    "min_data_in_leaf": 10,
    "bagging_fraction": 0.7,
    "bagging_freq": 1,
    "max_bin": 31,
    "use_missing": False,
    "force_col_wise": True,
    "deterministic": True,
    "num_threads": 1,  # The folds run side by side.
    "verbosity": -1,
}


class Forest(NamedTuple):
    """Complete trees, a row each. Node 1 is the root, and node `i` has children `2i` and `2i + 1`."""

    feature: Array
    threshold: Array
    leaf: Array

    @classmethod
    def fit(cls, features: Array, prior: Array, labels: Array, weights: Array, **parameters: float) -> "Forest":
        """Learn what to add to the `prior` log odds: nothing, from too few examples. The parameters are LightGBM's."""
        fitted = []
        if min(labels.sum(), len(labels) - labels.sum()) >= 10:
            import lightgbm

            data = lightgbm.Dataset(features, labels, weight=weights, init_score=prior)
            booster = lightgbm.train(_PARAMETERS | parameters, data)
            fitted = [tree["tree_structure"] for tree in booster.dump_model()["tree_info"]]
        forest = cls(*(np.zeros((len(fitted), _LEAVES), kind) for kind in (np.uint8, np.float32, np.float32)))
        for tree, root in enumerate(fitted):
            forest._copy(tree, 1, root)
        return forest

    def _copy(self, tree: int, at: int, node: dict[str, Any]) -> None:
        if "leaf_value" in node:
            below = _DEPTH + 1 - at.bit_length()
            self.leaf[tree, (at << below) - _LEAVES : (at + 1 << below) - _LEAVES] = node["leaf_value"]
        else:
            self.feature[tree, at], self.threshold[tree, at] = node["split_feature"], node["threshold"]
            self._copy(tree, 2 * at, node["left_child"])
            self._copy(tree, 2 * at + 1, node["right_child"])

    def log_odds(self, features: Array, prior: Array) -> Array:
        # The kernel checks no bounds, and these arrays may come from someone else's file.
        if {part.shape for part in self} != {(len(self.leaf), _LEAVES)} or not (
            self.feature.dtype == np.uint8 and self.feature.max(initial=0) < features.shape[1]
        ):
            raise ValueError("the trees do not fit the features")
        return prior + _sum_leaves(np.ascontiguousarray(features), *self)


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
