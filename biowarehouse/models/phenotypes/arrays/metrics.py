"""Which predictions are confident, and which of several candidates scores best."""

import numpy as np

from biowarehouse.models.phenotypes.arrays.species import Array
from biowarehouse.models.validation import auc

CONFIDENT = 0.8
"""The precision score above which chapter 8 of the thesis calls a prediction confident."""


def best_of(held_out: Array, truth: Array, folds: Array) -> int:
    """The row of scores with the highest mean AUC over the folds; of equals, the first."""
    usable = [rows for fold in np.unique(folds) if np.ptp(truth[rows := folds == fold].astype(int))]
    return int(np.argmax([sum(auc(scores[rows], truth[rows]) for rows in usable) for scores in held_out]))
