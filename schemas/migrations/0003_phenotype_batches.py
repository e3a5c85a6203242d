"""A `phenotype` model keeps its weights by batch of traits, apart from the matrix by which traits correct each other.

It also records how it cut words into pieces. One saved by 0.1.0 lacks orders and landmarks: they get no weight.
"""

from pathlib import Path
from typing import Any

import numpy as np

MODELS = ("phenotype",)


def migrate_model(folder: Path, settings: dict[str, Any]) -> None:
    for path in folder.glob("part-*.npz"):
        with np.load(path, allow_pickle=False) as saved:
            arrays = dict(saved)
        if "model.mixing" not in arrays:
            np.savez(path, allow_pickle=False, **_converted(arrays))


def _converted(arrays: dict[str, Any]) -> dict[str, Any]:
    n_features, n_traits = arrays["model.weights.own"].shape
    is_first_release = arrays.pop("model.version", None) is None
    arrays["model.piece_sizes"] = np.array([3, 4, 5] if is_first_release else [4])
    arrays["model.mixing"] = np.eye(n_traits)  # These weights have the correction in them.
    if "model.weights.labels" in arrays:
        arrays["model.label_weights"] = arrays.pop("model.weights.labels")
        if is_first_release:
            arrays |= {
                "model.weights.order": np.zeros((n_features, n_traits), np.float32),
                "model.order.taxa": np.empty(0, np.int64),
                "model.order.data": np.empty(0, np.float32),
                "model.order.indices": np.empty(0, np.int32),
                "model.order.starts": np.zeros(1, np.int32),
                "model.landmarks.places": np.zeros((1, n_traits)),
                "model.landmarks.spread": np.ones(n_traits),
                "model.landmarks.weights": np.zeros((1, n_traits)),
            }
    return {f"{name}.0" if name.startswith("model.weights.") else name: array for name, array in arrays.items()}
