"""What the model behind a run was trained on, which decides its split and which concepts count as seen."""

from collections.abc import Sequence
from dataclasses import dataclass

from biowarehouse.errors import unknown
from biowarehouse.models.annotation_sets import annotated_inputs
from biowarehouse.runs import run_table
from biowarehouse.runs.job import Job
from biowarehouse.runs.staleness import view_query
from biowarehouse.settings import listed
from biowarehouse.store.connection import relation_names


@dataclass(frozen=True)
class TrainingData:
    is_supervised: bool  # Whether the model is known to have learned from annotations.
    sets: Sequence[str]  # The annotation sets that its settings name.
    level: int  # How many steps up the ontology its annotations were generalised.
    documents: list[str]  # Queries for the training documents. The last decides which concepts count as seen.
    is_unknown: bool  # Whether the trained run was dropped, and no training view stands in for it.


def training_data(job: Job, run: run_table.Run, training_view: str) -> TrainingData:
    trained = _trained_run(job, run)
    settings = run_table.settings_of(trained) if trained and trained["settings"] else {}
    is_supervised = "annotations" in settings
    documents = [annotated_inputs(trained["run"])] if trained and run["trained_run"] and is_supervised else []
    if training_view:
        if training_view.lower() not in map(str.lower, known := relation_names(job.db)):
            raise unknown("view", training_view, known)
        in_view = f"doc_id IN (SELECT doc_id FROM ({view_query(training_view, None)}))"
        documents.append(f"SELECT doc_id FROM annotated_documents WHERE {in_view}")
    return TrainingData(
        is_supervised=is_supervised,
        sets=listed(settings.get("annotations", ())),
        level=settings.get("level", 0),
        documents=documents,
        is_unknown=trained is None and not training_view,
    )


def _trained_run(job: Job, run: run_table.Run) -> run_table.Run | None:
    """The run that has the model: this one, or the one that it predicted with unless that was dropped since."""
    if not run["trained_run"]:
        return run
    trained = run_table.all_runs(job.snapshot).get(run["trained_run"].lower())
    return trained if trained and trained["started"] <= run["started"] else None
