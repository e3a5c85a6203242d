"""How well each classifier of documents does, and what it found."""

from collections.abc import Iterator

from biowarehouse.report.figures import Figure, Group, Row, query, table
from biowarehouse.report.sections.choice import for_each, runs_with
from biowarehouse.report.trait_charts import calibration
from biowarehouse.store.snapshot import Snapshot

_MOST_RUNS, _MOST_LABELS, _MOST_DOCUMENTS = 6, 30, 20


def groups(snapshot: Snapshot) -> Iterator[Group]:
    yield for_each(snapshot, "Classified by", runs_with(snapshot, "document_predictions"), _MOST_RUNS, _figures)


def _figures(run: Row) -> list[Figure]:
    name = run["run"]
    return [
        Figure(
            "Quality for each label",
            query("classifier_quality", run=name, limit=_MOST_LABELS),
            table,
            "On documents that were held out. Precision and recall are those of calling the likeliest label.",
            width=2 / 3,
            limit=_MOST_LABELS,
        ),
        Figure(
            "Calibration of the classifier",
            query("classifier_calibration", run=name),
            calibration,
            "Held-out labels, in ten bins. On the diagonal, the probabilities are right.",
            width=1 / 3,
        ),
        Figure("Likeliest new documents", query("likeliest_documents", run=name, limit=_MOST_DOCUMENTS), table),
        Figure(
            "Labels to check",
            query("doubted_labels", run=name, limit=_MOST_DOCUMENTS),
            table,
            "A model that never saw these documents disagrees with their labels. Either may be wrong.",
        ),
    ]
