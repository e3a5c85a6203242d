"""Every run, and the loss curves of each model."""

from collections.abc import Iterator

from biowarehouse.report.charts import Chart
from biowarehouse.report.figures import Figure, Group, always, query
from biowarehouse.report.run_list import run_list
from biowarehouse.store.connection import rows
from biowarehouse.store.snapshot import Snapshot

_MOST_RUNS, _MOST_CURVES = 800, 10


def groups(snapshot: Snapshot) -> Iterator[Group]:
    sql, note = f"{query('runs')}\nLIMIT {_MOST_RUNS}", "Newest first. Open one for its settings, figures and loss."
    yield always(Figure("All runs", sql, run_list, note, width=1, limit=_MOST_RUNS))
    yield always(*(_losses(model, runs) for model, runs in rows(snapshot.db, query("runs_with_losses"))))


def _losses(model: str, runs: list[str]) -> Figure:
    note = f"The newest {_MOST_CURVES} of {len(runs):,} runs." if len(runs) > _MOST_CURVES else ""
    sql = query("losses", runs=runs[:_MOST_CURVES])
    return Figure(f"Training loss of {model}", sql, Chart("line", "epoch", "loss", "label"), note)
