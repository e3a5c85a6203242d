"""A trained classifier: tf-idf features, a linear score for each class and fold, and its calibration."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import expit

from biowarehouse.arrays import read_model, reading_model
from biowarehouse.models.documents.arrays.constants import Constants
from biowarehouse.models.documents.arrays.counts import Counts, Texts, hashes_of, look_up
from biowarehouse.models.validation import Array

NO_FOLD = 0
UNLABELLED = -1

_ARRAYS, _DESCRIPTION = "classifier.npz", "classifier.json"


@dataclass(frozen=True)
class Answers:
    doc_ids: list[str]
    probabilities: Array  # Documents by labels.
    folds: Array  # From 1; or `NO_FOLD`, for a document that is neither an example nor a copy of one.
    classes: Array  # Of the examples; `UNLABELLED` for the rest.


@dataclass(frozen=True)
class Classifier:
    """Class i has label i. A yes-or-no classifier has one label, and class 1 is the lack of it."""

    labels: list[str]
    constants: Constants
    hashes: Array  # Of the terms that training saw, sorted.
    idf: Array  # For each of those. Any other term has the highest.
    weighted: Array  # The sorted hashes of the terms that have weights.
    # Models by features by labels. Model i never saw fold i, and model `NO_FOLD` is the mean of the others.
    weights: Array
    intercepts: Array  # Models by labels. With the weights, they give calibrated log odds.
    keys: Array  # Sorted, of the examples, as in `Counts.keys`.
    key_folds: Array
    examples: Array  # The sorted hashes of their doc_id values.
    example_classes: Array

    def answer(self, counts: Counts) -> Answers:
        """An example, or a copy of one, is scored by the model that never saw it."""
        by_key = look_up(self.keys, self.key_folds, counts.keys(self.constants.least_terms_of_a_copy), NO_FOLD)
        folds = by_key[np.arange(len(by_key)), (by_key != NO_FOLD).argmax(axis=1)]
        idf = look_up(self.hashes, self.idf, counts.hashes, self.idf.max())
        rows = features(counts, idf, self.weighted, self.constants.title_weight)
        probabilities = expit(scores_by_fold(rows, folds, self.weights, self.intercepts))
        if len(self.labels) > 1:
            probabilities /= probabilities.sum(axis=1, keepdims=True)
        classes = look_up(self.examples, self.example_classes, hashes_of(counts.doc_ids), UNLABELLED)
        return Answers(counts.doc_ids, probabilities, folds, classes)

    def save(self, folder: Path) -> None:
        arrays: dict[str, Any] = {name: field for name, field in vars(self).items() if isinstance(field, np.ndarray)}
        np.savez(folder / _ARRAYS, **arrays)
        description = {"labels": self.labels, "constants": asdict(self.constants)}
        (folder / _DESCRIPTION).write_text(json.dumps(description), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        labels, constants = read_description(folder)
        return read_model(folder / _ARRAYS, lambda arrays: cls(labels, constants, **arrays))


def read_description(folder: Path) -> tuple[list[str], Constants]:
    """A saved classifier's labels and constants."""
    with reading_model(path := folder / _DESCRIPTION):
        description = json.loads(path.read_text("utf-8"))
        return description["labels"], Constants(**description["constants"])


def load_and_answer(folder: Path, texts: Texts) -> Answers:
    return Classifier.load(folder).answer(Counts.of(texts))


def features(counts: Counts, idf: Array, weighted: Array, title_weight: float) -> sparse.csr_array:
    """Documents by features: the tf-idf of each weighted term in the whole text, and then in the title.

    Terms without a weight count towards a row's length, so that a few familiar words do not decide a foreign text.
    """
    columns = look_up(weighted, np.arange(len(weighted)), counts.hashes, -1)
    known = np.flatnonzero(columns >= 0)
    blocks = []
    for block, length in ((counts.titles + counts.bodies, 1), (counts.titles, title_weight)):
        values = (1 + np.log(block.data, dtype=np.float64)) * idf[block.indices]
        row_of = np.repeat(np.arange(block.shape[0]), np.diff(block.indptr))
        values *= length / np.hypot(1, title_weight) / np.sqrt(np.bincount(row_of, values**2))[row_of]
        kept = sparse.csr_array((values, block.indices, block.indptr), block.shape)[:, known]
        entries = (kept.data, columns[known].astype(np.int32)[kept.indices], kept.indptr)
        blocks.append(sparse.csr_array(entries, (block.shape[0], len(weighted))))
    return sparse.hstack(blocks, format="csr")


def scores_by_fold(rows: sparse.csr_array, folds: Array, weights: Array, intercepts: Array) -> Array:
    """Documents by labels, each by the model of its fold."""
    scores = np.empty((len(folds), weights.shape[2]))
    for fold in np.unique(folds):
        scores[folds == fold] = rows[folds == fold] @ weights[fold] + intercepts[fold]
    return scores
