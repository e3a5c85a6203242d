"""A `phenotype` model has neither a correction of traits by one another nor its training labels.

Both are folded into its weights, so scores stay as they were. The correction is a matrix, which multiplies the weights.
The labels gave log odds that depend on the lineage alone, so each taxon's weight gains the step that they take from the
taxon above. That is exact except for a name that two lineages share. Taxa's keys are now marked with their ranks.
"""

from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from scipy.special import logit

MODELS = ("phenotype",)

Arrays = dict[str, Any]

_RELATIVES = "model.relatives."
_PRIOR_SPECIES = 2


def migrate_model(folder: Path, settings: dict[str, Any]) -> None:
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
            _fold_labels_into_lineage(relatives)
        arrays |= {_RELATIVES + name: array for name, array in relatives.items()}
        np.savez(path, allow_pickle=False, **arrays)


def _fold_labels_into_lineage(model: Arrays) -> None:
    lineages, labels, label_weights = map(model.pop, ("known.lineage", "known.labels", "label_weights"))
    old_weights = model["lineage_weights.batches.0"]
    marked = np.where(lineages != 0, lineages ^ np.arange(lineages.shape[1]), 0)
    taxa = np.setdiff1d(marked, [0])
    weights = np.zeros((len(taxa) + 1, labels.shape[1]), np.float32)  # The last row is the intercept.
    rates = np.tile(((labels == 1).sum(axis=0) + 0.5) / ((labels >= 0).sum(axis=0) + 1), (len(labels), 1))
    weights[-1] = old_weights[-1] + logit(rates[0]) @ label_weights
    for level, scale in enumerate(model["lineage.rank_scales"]):
        rows = np.flatnonzero(lineages[:, level])
        taxon, old_taxon = (
            taxa.searchsorted(marked[rows, level]),
            model["lineage.taxa"].searchsorted(lineages[rows, level]),
        )
        positive, labelled = np.zeros((2, *weights.shape))
        np.add.at(positive, taxon, labels[rows] == 1)
        np.add.at(labelled, taxon, labels[rows] >= 0)
        above = rates[rows]
        rates[rows] = ((positive[taxon] + _PRIOR_SPECIES * above) / (labelled[taxon] + _PRIOR_SPECIES)).clip(
            1e-12, 1 - 1e-12
        )
        weights[taxon] = old_weights[old_taxon] + (logit(rates[rows]) - logit(above)) @ label_weights / scale
    model |= {"lineage.taxa": taxa, "lineage_weights.batches.0": weights}
