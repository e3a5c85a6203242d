"""Displays for notebooks: plain HTML that needs no scripts, and takes its colours from the notebook's theme."""

from biowarehouse.report.figures import query
from biowarehouse.report.rendering import render
from biowarehouse.report.run_list import describe
from biowarehouse.store.connection import dicts
from biowarehouse.store.snapshot import Snapshot
from biowarehouse.upkeep.status import status

_NEWEST_RUNS = 10


def warehouse_html(snapshot: Snapshot) -> str:
    """Sizes, corpora and the newest runs."""
    newest = dicts(snapshot.db, f"{query('runs')} LIMIT {_NEWEST_RUNS}")
    runs = list(map(describe, newest))
    return render("warehouse.html", path=snapshot.folder.root, status=status(snapshot), runs=runs)


def run_html(snapshot: Snapshot, run: str) -> str:
    """A run's settings, headline figures and loss curve."""
    matches = dicts(snapshot.db, f"FROM ({query('runs')}) WHERE lower(run) = lower(?)", str(run))
    return render("run.html", name=str(run), run=describe(matches[0]) if matches else None)
