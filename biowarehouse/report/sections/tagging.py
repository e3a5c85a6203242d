"""Taggers' scores, and what each run found in the text."""

from collections.abc import Iterator

from biowarehouse.report.charts import Chart
from biowarehouse.report.figures import Figure, Group, always, query
from biowarehouse.report.passages import marked_passages
from biowarehouse.report.sections.choice import for_each, runs_with
from biowarehouse.store.connection import column, rows
from biowarehouse.store.snapshot import Snapshot

_MOST_RUNS, _MOST_TAXON_RUNS, _MOST_RANKED = 8, 3, 12

_SCORED = "SELECT subject, count(*) FROM metrics WHERE metric = 'craft_f1' GROUP BY ALL ORDER BY ALL LIMIT 12"


def groups(snapshot: Snapshot) -> Iterator[Group]:
    yield always(*(_scores(subject, n_runs) for subject, n_runs in rows(snapshot.db, _SCORED)))
    scored = set(column(snapshot.db, "SELECT run FROM metrics WHERE metric = 'craft_f1'"))
    runs = sorted(runs_with(snapshot, "mentions"), key=lambda run: (run["in_study"], run["run"] not in scored))
    yield for_each(
        snapshot,
        "Concepts found by",
        runs,
        _MOST_RUNS,
        lambda run: _concepts(run["run"], run["run"] in scored),
    )
    yield for_each(
        snapshot,
        "Taxa found by",
        runs_with(snapshot, "taxon_mentions"),
        _MOST_TAXON_RUNS,
        lambda run: _taxa(run["run"]),
    )


def _scores(subject: str, n_runs: int) -> Figure:
    note = "CRAFT's F1, with its 95% interval. Runs may have been scored on different documents."
    note += f" The best {_MOST_RANKED} of {n_runs:,}." if n_runs > _MOST_RANKED else ""
    chart = Chart("dot", "label", "craft_f1", "split", low="low", high="high", covers=(0.5, 1))
    return Figure(f"Scores on {subject}", query("tagging_scores", subject=subject, limit=_MOST_RANKED), chart, note)


def _concepts(run: str, is_scored: bool) -> list[Figure]:
    note = "Passages with many marks, from a sample of documents. Point at a mark for its concept. "
    note += "Errors are commoner here than elsewhere." if is_scored else "Errors are marked once a run is evaluated."
    return [
        Figure("Commonest concepts", query("concepts", run=run), Chart("bar", "concept", "mentions")),
        Figure("Errors by kind", query("errors", run=run), Chart("bar", "error", "mentions", "annotation_set")),
        Figure("Tagged passages", query("tagged_passages", run=run), marked_passages, note, width=1),
    ]


def _taxa(run: str) -> list[Figure]:
    note = "Passages that name many, from a sample of documents."
    return [
        Figure("Commonest taxa", query("taxa", run=run), Chart("bar", "taxon", "documents"), width=0.4),
        Figure("Taxa in passages", query("taxon_passages", run=run), marked_passages, note, width=0.6),
        Figure("Errors by kind", query("errors", run=run), Chart("bar", "error", "mentions", "annotation_set")),
    ]
