"""Gradient-boosted trees: fitted by LightGBM, then kept as plain arrays."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from biowarehouse.models.tagging.arrays.matching.hashes import Array
from biowarehouse.models.tagging.arrays.ranking.constants import TreeParameters
from biowarehouse.models.trees import Trees

_FIXED_PARAMETERS = {
    "objective": "binary",
    "max_depth": 6,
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


class BoostedTrees(Trees):
    """Trees whose leaves add to a prior's log odds. Thresholds and values are of float32."""

    @classmethod
    def zeros(cls, n_trees: int) -> "BoostedTrees":
        """Trees that leave the prior as it is."""
        leaves, zeros = np.arange(n_trees), np.zeros(n_trees, np.float32)
        return cls(leaves, leaves.astype(np.uint32), zeros.astype(np.uint32), np.full_like(zeros, np.inf), zeros)

    @classmethod
    def fit(cls, inputs: TreeInputs, labels: Array, weights: Array, parameters: dict[str, Any]) -> "BoostedTrees":
        """Learn what to add to the prior. `parameters` come from `lightgbm_parameters`."""
        import lightgbm

        data = lightgbm.Dataset(inputs.features, labels, weight=weights, init_score=inputs.prior)
        return cls.from_lightgbm(lightgbm.train(parameters, data), np.float32)

    def log_odds(self, inputs: TreeInputs) -> Array:
        return inputs.prior + self.sum_leaves(inputs.features)
