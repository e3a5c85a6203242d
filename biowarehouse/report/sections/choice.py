"""Choose the runs that get figures of their own, when there are too many to show them all."""

from collections.abc import Callable, Sequence

from biowarehouse.report.figures import Figure, Group, Row, query
from biowarehouse.store.changes import run_key
from biowarehouse.store.connection import column, dicts, rows
from biowarehouse.store.snapshot import Snapshot


def runs_with(snapshot: Snapshot, table: str) -> list[Row]:
    """The runs that have rows in a stored table: a user's own before a study's, and the newest first."""
    owners = {part.owner for part in snapshot.parts(table) if part.n_rows}
    in_studies = set(column(snapshot.db, "SELECT run FROM study_runs"))
    runs = dicts(snapshot.db, "FROM meta.runs WHERE status = 'done' ORDER BY started DESC, run")
    with_rows = [run | {"in_study": run["run"] in in_studies} for run in runs if run_key(run["run"]) in owners]
    return sorted(with_rows, key=lambda run: run["in_study"])


def first_runs(runs: Sequence[Row], most: int) -> list[Row]:
    """At most `most` of the runs, in order: the first of each model, and then the earliest of the rest."""
    firsts = {run["model"]: run["run"] for run in reversed(runs)}
    kept = {run["run"] for run in sorted(runs, key=lambda run: firsts[run["model"]] != run["run"])[:most]}
    return [run for run in runs if run["run"] in kept]


def for_each(
    snapshot: Snapshot, title: str, runs: Sequence[Row], most: int, figures: Callable[[Row], Sequence[Figure]]
) -> Group:
    chosen = first_runs(runs, most)
    note = f"{len(chosen)} of {len(runs):,} runs. For another, put its name in a figure's SQL."
    labels = dict(rows(snapshot.db, query("run_labels", runs=[run["run"] for run in chosen])))
    choices = {_name(run, labels.get(run["run"], "")): figures(run) for run in chosen}
    return Group(title, choices, note if len(chosen) < len(runs) else "")


def _name(run: Row, label: str) -> str:
    """A label's first word is the run or its model, and the rest are settings."""
    return f"{run['run']} ({' '.join([run['model'], *label.split()[1:]])})"
