"""Find a trained run's threshold for a recall; or measure a run of predictions against its view's labels."""

import numpy as np
import polars as pl

from biowarehouse import sql_files
from biowarehouse.errors import SettingError
from biowarehouse.models.documents.arrays import measures
from biowarehouse.models.documents.labels import labels_query, read_labels
from biowarehouse.models.documents.settings import ClassifierEvaluationSettings
from biowarehouse.models.documents.spellings import NO, YES
from biowarehouse.runs import run_table
from biowarehouse.runs.accounts import account
from biowarehouse.runs.job import Job
from biowarehouse.runs.staleness import view_query


def evaluate(job: Job, run: run_table.Run, settings: ClassifierEvaluationSettings) -> None:
    is_trained = not run["trained_run"]
    if settings.label and is_trained:
        raise SettingError(f"Run {job.name!r} is measured on its own labels. For others, evaluate its predictions.")
    predictions = job.db.sql(sql_files.load(__file__, "predictions"), params={"run": run["run"]}).pl()
    if predictions.is_empty():
        raise SettingError(f"Run {job.name!r} scored no document, since none had a word to read. Predict another view.")
    labels = sorted(predictions["label"].unique())
    if is_trained:
        measured = predictions.drop_nulls("truth")
    else:
        measured = _with_labels_of_view(job, run, predictions, labels, settings.label)
    probabilities, truth = (measured[name].to_numpy().reshape(-1, len(labels)) for name in ("probability", "truth"))
    figures = list(measures.screening(probabilities, truth, labels, settings.recall))
    if not is_trained:
        figures += measures.quality(probabilities, truth, labels)
    split = "test" if measured["fold"].is_null().all() else "cross-validation"
    job.measure(row | {"split": split} for row in figures)


def _with_labels_of_view(
    job: Job, run: run_table.Run, predictions: pl.DataFrame, labels: list[str], column: str
) -> pl.DataFrame:
    """The predictions for labelled documents, with `truth` from the view: those that training never saw, if any."""
    trained = run_table.settings_of(run_table.finished(job.snapshot, run["trained_run"]))
    column = column or trained["label"]
    given = read_labels(job.db, labels_query(job.db, view_query(run["view_name"], run["view_filter"]), column), column)
    keys = {label: given.key_of(label) for label in labels}
    known = set(given.spellings) if trained["positive"] else {YES, NO} if len(labels) == 1 else set(keys.values())
    documents = predictions.unique("doc_id", maintain_order=True)
    given_keys = [given.of_document.get(doc_id) for doc_id in documents["doc_id"]]
    is_labelled = np.array([key is not None for key in given_keys], dtype=bool)
    is_known = is_labelled & np.array([key in known for key in given_keys], dtype=bool)
    is_new = is_known & documents["fold"].is_null().to_numpy()
    is_measured = is_new if is_new.any() else is_known
    use = {
        None: is_measured,
        "with no label": ~is_labelled,
        "with a label that was not learnt": is_labelled & ~is_known,
        "that are examples of the training, or copies of one": is_known & ~is_measured,
    }
    account(job, "Documents", [(reason, members.sum()) for reason, members in use.items()], "measured")
    if not is_measured.any():
        raise SettingError(
            f"No document that run {job.name!r} scored has, in {column!r}, a label that was learnt. "
            "Name another column with --set label=COLUMN."
        )
    truth = [key == keys[label] for key in given_keys for label in labels]
    return predictions.with_columns(truth=pl.Series(truth)).filter(np.repeat(is_measured, len(labels)))
