"""Score a run's mentions of taxa against annotations, and store the metrics and the errors."""

import numpy as np

from biowarehouse import sql_files
from biowarehouse.errors import EmptySubsetError
from biowarehouse.models.annotation_sets import annotation_sets, note_coverage, run_inputs
from biowarehouse.models.bootstrap import Floats, bootstrap_metrics, precision_recall_f1
from biowarehouse.models.taxa.settings import TaxonEvaluationSettings
from biowarehouse.runs import run_table
from biowarehouse.runs.job import Job
from biowarehouse.store.connection import column, rows


def evaluate(job: Job, run: run_table.Run, settings: TaxonEvaluationSettings) -> None:
    """Each set is scored on those of the levels species, genus and strain that it annotates."""
    for name in dict.fromkeys(annotation_sets(job.db, settings.annotations)):
        note_coverage(job, [name], run_inputs(job.name))
        job.db.execute(sql_files.load(__file__, "paired_mentions"), {"run": job.name, "annotation_set": name})
        levels = column(job.db, "SELECT DISTINCT level FROM temp.paired_mentions ORDER BY 1")
        if not levels:
            raise EmptySubsetError(
                f"Cannot evaluate {job.name!r}: {name} annotates no species, genus or strain in its documents. "
                "Run it on a view of annotated documents, or name another set with annotations=."
            )
        for level in levels:
            counts = rows(
                job.db, sql_files.load(__file__, "pair_counts"), run=job.name, annotation_set=name, level=level
            )
            metrics = _metrics(np.array(counts, float), settings)
            job.measure(
                {"metric": f"{level}_{metric}", "subject": name, "split": "test", "value": value}
                for metric, value in metrics.items()
            )
        errors = job.db.sql(sql_files.load(__file__, "errors"), params={"annotation_set": name})
        job.write("mention_errors", errors.to_arrow_table())


def _metrics(counts: Floats, settings: TaxonEvaluationSettings) -> dict[str, float | None]:
    """`counts` has, for each document, the gold and predicted mentions, and the pairs with one span and one taxon."""

    def score(weights: Floats) -> dict[str, Floats]:
        gold, predicted, same_span, same_taxon = (weights @ counts).T
        by_span = precision_recall_f1("span", gold, predicted, same_span)
        return by_span | precision_recall_f1("taxon", gold, predicted, same_taxon)

    sizes = {"n_gold": float(counts[:, 0].sum()), "n_predicted": float(counts[:, 1].sum())}
    return bootstrap_metrics(score, len(counts), settings.resamples, settings.seed) | sizes
