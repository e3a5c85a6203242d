"""The accuracy of phenotype models, and what each run predicts."""

from collections.abc import Container, Iterator
from textwrap import shorten

from biowarehouse.report.charts import Chart
from biowarehouse.report.figures import Figure, Group, Row, query, table
from biowarehouse.report.sections.choice import first_runs, for_each, runs_with
from biowarehouse.report.trait_charts import calibration, heatmap
from biowarehouse.store.connection import column, dicts
from biowarehouse.store.snapshot import Snapshot

_MOST_RUNS, _MOST_BOXES, _MOST_TRAITS = 6, 10, 100
_CHANCE_TO_PERFECT = (0.5, 1)


def groups(snapshot: Snapshot) -> Iterator[Group]:
    tasks = enumerate(dicts(snapshot.db, query("comparable_runs")), 1)
    yield Group(
        "Models trained on",
        {f"{i}. {_task(comparable)}": [_distributions(comparable["runs"])] for i, comparable in tasks},
    )
    measured = set(column(snapshot.db, "SELECT DISTINCT run FROM metrics WHERE metric = 'auc'"))
    runs = runs_with(snapshot, "phenotype_predictions")
    yield for_each(snapshot, "Predictions of", runs, _MOST_RUNS, lambda run: _one_run(run, measured))


def _task(comparable: Row) -> str:
    parts = [
        shorten(
            " where ".join(filter(None, [comparable["view_name"], comparable["view_filter"]])), 90, placeholder="…"
        ),
        comparable["labels"] and f"labels {comparable['labels']}",
        comparable["traits"] and f"{comparable['traits'].count(',') + 1} of the traits",
        f"folds by {comparable['folds']}",
    ]
    return ", ".join(filter(None, parts))


def _distributions(runs: list[Row]) -> Figure:
    chosen = [run["run"] for run in first_runs(runs, _MOST_BOXES)]
    note = "A point is a trait. Boxes span the quartiles, and the median is marked."
    if len(chosen) < len(runs):
        note += f" The best {len(chosen)} of {len(runs):,} runs, with each model's best among them."
    chart = Chart("box", "label", "auc", "model", covers=_CHANCE_TO_PERFECT)
    return Figure("AUC by model", query("auc_by_model", runs=chosen), chart, note, width=1)


def _one_run(run: Row, measured: Container[str]) -> list[Figure]:
    name = run["run"]
    scored = name if name in measured else run["trained_run"] or name
    accuracy = Chart("dot", "trait", "auc", low="worst_fold", high="best_fold", covers=_CHANCE_TO_PERFECT)
    return [
        Figure(
            "AUC by trait" if scored == name else f"AUC by trait, as measured for the run {scored}",
            query("auc_by_trait", run=scored, limit=_MOST_TRAITS),
            accuracy,
            "The mean over any folds, and their range.",
            width=1 / 2,
            limit=_MOST_TRAITS,
        ),
        Figure(
            "Traits across the taxonomy",
            query("traits_by_phylum", run=name),
            heatmap,
            "The mean predicted probability in the largest phyla. A blank has no species.",
            width=1 / 2,
        ),
        Figure(
            "Calibration",
            query("calibration", run=name),
            calibration,
            "Held-out labels of all traits, in ten bins. On the diagonal, the probabilities are right.",
            width=1 / 3,
        ),
        Figure(
            "Predictions with their evidence",
            query("new_calls", run=name),
            table,
            "For each trait, the likeliest species that have no label, with how many labelled relatives have it, and "
            "the sentence that counted most.",
            width=2 / 3,
        ),
        Figure(
            "Labels that the model contradicts",
            query("contradicted", run=name),
            table,
            "For each trait, the labels that it doubts most. Either may be wrong.",
            width=2 / 3,
        ),
    ]
