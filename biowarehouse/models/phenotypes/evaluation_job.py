"""Measure a trained run's calibration; or a run of predictions, on the labels that its model never saw if any."""

from pkgutil import resolve_name

import numpy as np

from biowarehouse import sql_files
from biowarehouse.errors import SettingError
from biowarehouse.models.phenotypes import inputs, metrics, notes
from biowarehouse.models.phenotypes.settings import TraitEvaluationSettings
from biowarehouse.runs import run_table
from biowarehouse.runs.accounts import account
from biowarehouse.runs.job import Job
from biowarehouse.store.connection import rows, value
from biowarehouse.store.quoting import literal


def evaluate(job: Job, run: run_table.Run, settings: TraitEvaluationSettings) -> None:
    is_trained, name = not run["trained_run"], run["run"]
    if settings.labels and is_trained:
        raise SettingError(f"Run {name!r} is measured on its own labels. For others, evaluate its predictions.")
    of_run = f"FROM stored.phenotype_predictions WHERE run = {literal(name)}"
    labels, basis = f"SELECT tax_id, trait, label AS value {of_run}", None
    if not is_trained:
        trained_on = value(job.db, f"SELECT label_set {of_run} LIMIT 1")
        label_set = inputs.choose_label_set(job.db, settings.labels or trained_on)
        notes.note_label_set(job, label_set, was_named=True)
        labels = inputs.labels_query(label_set)
        basis = "text" if resolve_name(job.request.model.settings.learner).reads_text else "relatives"
    query = sql_files.load(__file__, "evaluated_labels")
    job.db.execute(f"CREATE TEMP TABLE temp.evaluated AS {query}", {"labels": labels, "run": name, "basis": basis})
    account(job, "Labels", rows(job.db, "SELECT reason, count(*) FROM temp.evaluated GROUP BY ALL"), "measured")
    measured = job.db.sql("SELECT * EXCLUDE (reason) FROM temp.evaluated WHERE reason IS NULL").fetchnumpy()
    if not len(measured["trait"]):
        remedy = "Train with folds=species or folds=genus." if is_trained else "Ingest labels for its species."
        raise SettingError(f"Run {name!r} has no score for a label that it did not learn from. {remedy}")
    traits, starts = np.unique(measured["trait"], return_index=True)
    split = {key: np.split(values, starts[1:]) for key, values in measured.items()}
    by_trait = {trait: {key: parts[i] for key, parts in split.items()} for i, trait in enumerate(traits)}
    ranking = [] if is_trained else metrics.ranking_rows(by_trait)
    job.measure([*ranking, *metrics.calibration_rows(by_trait)])
