"""A `phenotype` model has only weights of features. What its later stages added to a score is folded into those.

- The correction of traits by one another is a matrix, which multiplies the weights.
- The relatives' labels give log odds that depend on the lineage alone. So does the correction by landmarks, as long as
  the pools of texts stay as they are. Each taxon's weight therefore gains the step that both take from the taxon above.

A species' score is unchanged, unless new texts join its pools: the landmarks' part of it does not follow them.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import duckdb
import numpy as np
from scipy.sparse import csr_array
from scipy.special import logit
from xxhash import xxh3_64_intdigest

MODELS = ("phenotype",)

Array = Any
Arrays = dict[str, Array]

_RANKS = ("phylum", "class", "order", "family", "genus")
_RELATIVES = "model.relatives."
_LINEAGES = """
SELECT DISTINCT coalesce(domain, '') || '/' || COLUMNS(['phylum', 'class', 'order', 'family', 'genus'])
FROM read_parquet($parts, union_by_name = true)
QUALIFY release = max(release) OVER () AND tax_id IN (SELECT unnest($tax_ids))
"""


def migrate_model(folder: Path, settings: dict[str, Any], parts_of: Callable[[str], list[str]]) -> None:
    for path in folder.glob("part-*.npz"):
        try:
            with np.load(path, allow_pickle=False) as saved:
                arrays = dict(saved)
        except (EOFError, ValueError, BadZipFile):
            continue  # A damaged file must not stop the upgrade; predict will name it.
        correction = arrays.pop("model.trait_correction")
        for weights in {name.rpartition(".batches.")[0] for name in arrays if ".batches." in name}:
            n_batches = sum(name.startswith(f"{weights}.batches.") for name in arrays)
            joined = np.hstack([arrays.pop(f"{weights}.batches.{batch}") for batch in range(n_batches)])
            arrays[f"{weights}.batches.0"] = joined @ correction.astype(np.float32)
        names = [name for name in arrays if name.startswith(_RELATIVES)]
        if relatives := {name.removeprefix(_RELATIVES): arrays.pop(name) for name in names}:
            _fold_into_lineage(relatives, parts_of("taxon_nodes"))
        arrays |= {_RELATIVES + name: array for name, array in relatives.items()}
        np.savez(path, allow_pickle=False, **arrays)


def _fold_into_lineage(model: Arrays, taxonomy: list[str]) -> None:
    lineages = np.unique(np.vstack([model["known.lineage"], *_lineages(taxonomy, model["pooled_species"])]), axis=0)
    lineages = np.vstack([np.zeros((1, len(_RANKS)), np.int64), lineages])  # The first is that of an unknown species.
    old_taxa, old_weights = model["lineage.taxa"], model["lineage_weights.batches.0"]
    # A taxon's key is now marked with its rank, since a phylum and a class may share a name.
    marked = np.where(lineages != 0, lineages ^ np.arange(len(_RANKS)), 0)
    taxa = np.setdiff1d(marked, [0])
    weights = np.zeros((len(taxa) + 1, old_weights.shape[1]), np.float32)  # The last row is the intercept.

    # Go down the ranks, with each lineage's scores as they would be if it ended at that rank.
    labels = model["known.labels"]
    linear = np.tile(old_weights[-1].astype(np.float64), (len(lineages), 1))
    rates = np.tile(((labels == 1).sum(axis=0) + 0.5) / ((labels >= 0).sum(axis=0) + 1), (len(lineages), 1))
    above = _added_by_later_stages(model, linear, rates)
    weights[-1] = old_weights[-1] + above[0]
    for level, rank in enumerate(_RANKS):
        keys, scale = lineages[:, level], model["lineage.rank_scales"][level]
        members, known = _membership(keys, old_taxa), _membership(model["known.lineage"][:, level], old_taxa)
        of_taxon = members @ old_weights[:-1]
        linear += of_taxon * scale + _pool_scores(model, rank, keys)
        rates = (members @ (known.T @ (labels == 1)) + 2 * rates) / (members @ (known.T @ (labels >= 0)) + 2)
        added = _added_by_later_stages(model, linear, rates)
        distinct, rows = np.unique(marked[:, level], return_index=True)
        weights[:-1] += _membership(distinct, taxa).T @ (of_taxon + (added - above) / scale)[rows]
        above = added

    model |= {"lineage.taxa": taxa, "lineage_weights.batches.0": weights}
    for name in [name for name in model if name.startswith(("known.", "landmarks.", "label_weights"))]:
        del model[name]


def _lineages(taxonomy: list[str], tax_ids: Array) -> list[list[int]]:
    """The keys of these species' taxa. The model itself has only those of labelled species."""
    if not taxonomy:
        return []
    with duckdb.connect() as db:
        found = db.execute(_LINEAGES, {"parts": taxonomy, "tax_ids": tax_ids.tolist()}).fetchall()
    return [[xxh3_64_intdigest(name.encode()) >> 1 if name else 0 for name in lineage] for lineage in found]


def _membership(keys: Array, taxa: Array) -> csr_array:
    """Keys by taxa, with a 1 where they are equal. The taxa are sorted."""
    rows = np.flatnonzero(np.isin(keys, taxa))
    return csr_array((np.ones(len(rows)), (rows, np.searchsorted(taxa, keys[rows]))), (len(keys), len(taxa)))


def _pool_scores(model: Arrays, rank: str, keys: Array) -> Array:
    if f"pools.{rank}.taxa" not in model:
        return 0
    data, indices, indptr, shape = (
        model[f"pools.{rank}.sums.{name}"] for name in ("data", "indices", "indptr", "shape")
    )
    sums = csr_array((data, indices, indptr), tuple(shape))
    sums.check_format()  # scipy's kernels check no bounds, and the file may be someone else's.
    lengths = np.sqrt(sums.sum(axis=1)).clip(min=1e-12)
    scores = sums.sqrt() @ model[f"pool_weights.{rank}.batches.0"] / lengths[:, None]
    return _membership(keys, model[f"pools.{rank}.taxa"]) @ scores


def _added_by_later_stages(model: Arrays, linear: Array, rates: Array) -> Array:
    from_labels = logit(rates.clip(1e-12, 1 - 1e-12)) @ model["label_weights"]
    profiles, landmarks = (
        points / model["landmarks.bandwidths"] for points in (linear + from_labels, model["landmarks.profiles"])
    )
    kernel = np.exp(2 * profiles @ landmarks.T - (profiles**2).sum(axis=1)[:, None] - (landmarks**2).sum(axis=1))
    return from_labels + kernel @ model["landmarks.weights"]
