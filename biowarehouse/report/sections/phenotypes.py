"""The accuracy of phenotype models, and what each run predicts."""

from collections.abc import Container, Iterator
from textwrap import shorten

from biowarehouse.report.charts import Chart
from biowarehouse.report.figures import Figure, Group, Row, query, table
from biowarehouse.report.sections.choice import for_each, runs_with, varied
from biowarehouse.report.trait_charts import calibration, heatmap
from biowarehouse.store.connection import column, dicts
from biowarehouse.store.snapshot import Snapshot

_MOST_RUNS, _MOST_BOXES, _MOST_TRAITS = 6, 10, 100
_CHANCE_TO_PERFECT = (0.5, 1)

# Runs can be compared when they share their species, labels, traits and kind of fold.
_COMPARABLE = """
SELECT view_name, view_filter, nullif(settings ->> 'labels', '') AS labels, settings ->> 'folds' AS folds,
    nullif(regexp_replace(settings ->> 'traits', '[]["]', '', 'g'), '') AS traits,  -- A list, or text with commas.
    list({run: run, model: model} ORDER BY value DESC, run) AS runs
FROM runs JOIN metrics USING (run)
WHERE metric = 'mean_auc' AND value IS NOT NULL AND trained_run IS NULL
GROUP BY view_name, view_filter, labels, folds, traits
ORDER BY traits IS NOT NULL, count(*) DESC, view_name, view_filter, labels, folds, traits LIMIT 10"""


def groups(snapshot: Snapshot) -> Iterator[Group]:
    tasks = enumerate(dicts(snapshot.db, _COMPARABLE), 1)
    yield Group("Models trained on", {f"{i}. {_task(alike)}": [_distributions(alike["runs"])] for i, alike in tasks})
    measured = set(column(snapshot.db, "SELECT DISTINCT run FROM metrics WHERE metric = 'auc'"))
    runs = runs_with(snapshot, "phenotype_predictions")
    yield for_each(snapshot, "Predictions of", runs, _MOST_RUNS, lambda run: _one_run(run, measured))


def _task(alike: Row) -> str:
    parts = [
        shorten(" where ".join(filter(None, [alike["view_name"], alike["view_filter"]])), 90, placeholder="…"),
        alike["labels"] and f"labels {alike['labels']}",
        alike["traits"] and f"{alike['traits'].count(',') + 1} of the traits",
        f"folds by {alike['folds']}",
    ]
    return ", ".join(filter(None, parts))


def _distributions(runs: list[Row]) -> Figure:
    chosen = [run["run"] for run in varied(runs, _MOST_BOXES)]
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
