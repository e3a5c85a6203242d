"""The arrays of `phenotype` and `pooled` are named for the fields of their typed states.

A `phenotype` model also keeps the constants that prediction needs, which were the same for all earlier models.
"""

import re
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

MODELS = ("phenotype", "pooled")

_RANK = "(genus|family|order)"
_NEW_NAMES = {
    r"(keys|idf)": r"text.\1",
    r"unit": "text.median_norm",
    r"piece_sizes": "text.ngram_sizes",
    r"weights\.own\.(\d+)": r"text_weights.batches.\1",
    r"mixing": "trait_correction",
    r"pooled": "relatives.pooled_species",
    rf"{_RANK}\.taxa": r"relatives.pools.\1.taxa",
    rf"{_RANK}\.(data|indices)": r"relatives.pools.\1.sums.\2",
    rf"{_RANK}\.starts": r"relatives.pools.\1.sums.indptr",
    rf"weights\.{_RANK}\.(\d+)": r"relatives.pool_weights.\1.batches.\2",
    r"taxa": "relatives.lineage.taxa",
    r"weights\.lineage\.(\d+)": r"relatives.lineage_weights.batches.\1",
    r"(lineage|labels)": r"relatives.known.\1",
    r"(label_weights|typical|landmarks\.weights)": r"relatives.\1",
    r"landmarks\.places": "relatives.landmarks.profiles",
    r"landmarks\.spread": "relatives.landmarks.bandwidths",
    # Those of `pooled`.
    r"count": "n_traits",
    r"(\d+\..+)": r"classifiers.\1",
}


def migrate_model(folder: Path, settings: dict[str, Any]) -> None:
    for path in folder.glob("part-*.npz"):
        try:
            with np.load(path, allow_pickle=False) as saved:
                arrays = {_new_name(name): array for name, array in saved.items()}
        except (EOFError, ValueError, BadZipFile):
            continue  # A damaged file must not stop the upgrade; predict will name it.
        if "model.text.keys" in arrays:
            arrays |= {"model.text.max_per_text": np.array(4000), "model.text.length_exponent": np.array(0.7)}
        if "model.relatives.lineage.taxa" in arrays:
            variances = np.array([0.033, 0.033, 0.067, 0.067, 0.1], np.float32)
            arrays["model.relatives.lineage.rank_scales"] = np.sqrt(variances)
            for rank in ("genus", "family", "order"):
                pools = f"model.relatives.pools.{rank}"
                arrays[f"{pools}.sums.shape"] = np.array([len(arrays[f"{pools}.taxa"]), len(arrays["model.text.keys"])])
        np.savez(path, allow_pickle=False, **arrays)


def _new_name(name: str) -> str:
    for old, new in _NEW_NAMES.items():
        if match := re.fullmatch(rf"model\.{old}", name):
            return f"model.{match.expand(new)}"
    return name
