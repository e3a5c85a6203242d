"""Score each document of a view with a saved classifier."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from biowarehouse.models.documents.arrays.classifier import (
    NO_FOLD,
    UNLABELLED,
    Answers,
    load_and_answer,
    read_description,
)
from biowarehouse.models.documents.settings import ClassifierSettings
from biowarehouse.models.documents.texts import on_workers, text_batches
from biowarehouse.runs import run_table
from biowarehouse.runs.accounts import account
from biowarehouse.runs.job import DOCUMENTS, Job
from biowarehouse.store.connection import value

NO_WORDS = "with no word to read"


def predict(job: Job, trained: run_table.Run, settings: ClassifierSettings) -> None:
    store_predictions(job, job.folder_of(trained), settings)


def store_predictions(job: Job, folder: Path, settings: ClassifierSettings) -> None:
    labels, constants = read_description(folder)
    counts: Counter[str] = Counter()

    def tables() -> Iterator[pa.Table]:
        batches = text_batches(job, settings.text, constants.opening_characters)
        for answers in on_workers(job, "Scoring", partial(load_and_answer, folder), batches):
            counts.update(scored=len(answers.doc_ids), held_out=int(np.count_nonzero(answers.folds != NO_FOLD)))
            yield _table(answers, labels)

    job.write("document_predictions", tables())
    blank = value(job.db, f"SELECT count(*) FROM {DOCUMENTS}") - counts["scored"]
    held_out = f" ({counts['held_out']:,} out of fold, as examples or copies of one)" * bool(counts["held_out"])
    account(job, "Documents", [(None, counts["scored"]), (NO_WORDS, blank)], f"scored{held_out}")


def _table(answers: Answers, labels: list[str]) -> pa.Table:
    documents, numbers = np.indices(answers.probabilities.shape).reshape(2, -1)
    folds, classes = answers.folds[documents], answers.classes[documents]
    return pa.table(
        {
            "doc_id": pa.array(answers.doc_ids, pa.string()).take(documents),
            "label": pa.array(labels).take(numbers),
            "probability": answers.probabilities.ravel(),
            "fold": pa.array(folds, pa.int32(), mask=folds == NO_FOLD),
            "truth": pa.array(classes == numbers, mask=classes == UNLABELLED),
        }
    )
