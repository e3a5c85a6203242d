"""The tagger's boosted trees, and the forests and LightGBM models of `pooled`, all become lists of nodes.

A node has a left child, which the right one follows, a feature, a threshold and a value. A leaf is its own left child
and has an infinite threshold.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

MODELS = ("pooled", "tagger")

Arrays = dict[str, Any]


def migrate_model(folder: Path, settings: dict[str, Any]) -> None:
    # Each old form, by the name of an array that only it has.
    conversions: dict[str, Callable[..., Arrays]]
    conversions = {"leaf": _from_complete_trees, "children": _from_forest, "text": _from_lightgbm_text}
    for path in folder.glob("*.npz"):
        try:
            with np.load(path, allow_pickle=False) as saved:
                arrays = dict(saved)
        except (EOFError, ValueError, BadZipFile):
            continue  # A damaged file must not stop the upgrade; predict will name it.
        for prefix, _, last in [name.rpartition(".") for name in arrays]:
            if last in conversions and prefix.startswith(("screening", "reranking", "model.classifiers.")):
                names = [name for name in arrays if name.startswith(f"{prefix}.")]
                old = {name.removeprefix(f"{prefix}."): arrays.pop(name) for name in names}
                arrays |= {f"{prefix}.{name}": array for name, array in conversions[last](**old).items()}
        np.savez(path, allow_pickle=False, **arrays)


def _trees(roots: Any, children: Any, features: Any, values: Any) -> Arrays:
    """`children` count from their tree's root. A leaf has a feature of -1; any other node's value is a threshold."""
    is_leaf, root_of_node = features < 0, np.repeat(roots, np.diff(roots, append=len(features)))
    return {
        "roots": roots.astype(np.int64),
        "left": np.where(is_leaf, np.arange(len(features)), root_of_node + children).astype(np.uint32),
        "feature": features.clip(min=0).astype(np.uint32),
        "threshold": np.where(is_leaf, np.inf, values).astype(values.dtype),
        "value": np.where(is_leaf, values, 0).astype(values.dtype),
    }


def _from_forest(roots: Any, children: Any, features: Any, values: Any) -> Arrays:
    """Those of 0.1.0 were numbered depth first, so each split's two children are moved side by side."""
    is_split, root_of_node = features >= 0, np.repeat(roots, np.diff(roots, append=len(features)))
    splits_before = np.cumsum(is_split) - is_split
    new_left = 1 + 2 * (splits_before - splits_before[root_of_node])
    old_node = np.arange(len(features))  # For each new place. The roots stay.
    for side in (0, 1):
        old_node[(root_of_node + new_left + side)[is_split]] = (root_of_node + children[:, side])[is_split]
    return _trees(roots, new_left[old_node], features[old_node], values[old_node])


def _from_complete_trees(feature: Any, threshold: Any, leaf: Any) -> Arrays:
    """Each row was a heap: column 0 unused, and node i with the children 2i and 2i + 1."""
    n_trees, n_nodes = len(leaf), 2 * leaf.shape[1] - 1
    features = np.hstack([feature[:, 1:].astype(np.int64), np.full(leaf.shape, -1)])
    children, values = np.tile(2 * np.arange(n_nodes) + 1, n_trees), np.hstack([threshold[:, 1:], leaf])
    return _trees(n_nodes * np.arange(n_trees), children, features.ravel(), values.ravel())


def _from_lightgbm_text(text: Any) -> Arrays:
    """In LightGBM's format, a tree is lines of `key=values`, and a negative child ~i is leaf i."""
    roots: list[int] = []
    nodes: list[tuple[int, int, float]] = []
    for block in text.tobytes().decode().partition("end of trees")[0].split("\nTree=")[1:]:
        tree = {key: values.split() for key, _, values in (line.partition("=") for line in block.splitlines())}
        roots.append(len(nodes))
        breadth_first = [0 if tree["split_feature"] else ~0]
        for node in breadth_first:
            if node < 0:
                nodes.append((-1, -1, float(tree["leaf_value"][~node])))
            else:
                nodes.append((len(breadth_first), int(tree["split_feature"][node]), float(tree["threshold"][node])))
                breadth_first += [int(tree["left_child"][node]), int(tree["right_child"][node])]
    return _trees(np.array(roots), *map(np.array, zip(*nodes, strict=True)))
