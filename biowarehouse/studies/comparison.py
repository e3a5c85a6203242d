"""Compare runs with a baseline, unit by unit."""

from collections.abc import Sequence

import pyarrow as pa

from biowarehouse.errors import SettingError, unknown
from biowarehouse.runs import run_table
from biowarehouse.store.connection import column
from biowarehouse.store.snapshot import Snapshot
from biowarehouse.studies.statistics import tested

_PAIRS = """
SELECT a.run, metric, a.subject, unit, a.value AS a, b.value AS b
FROM unit_metrics AS a JOIN unit_metrics AS b USING (metric, unit)
WHERE b.run = $baseline AND list_contains($others, a.run) AND a.subject IS NOT DISTINCT FROM b.subject
    AND coalesce(metric = $metric, true)
ORDER BY list_position($others, a.run), metric, a.subject"""


def compare(snapshot: Snapshot, baseline: str, others: Sequence[str], metric: str | None) -> pa.Table:
    if not others:
        raise SettingError("Name a baseline, and at least one run to compare with it.")
    baseline, *others = (run_table.finished(snapshot, name)["run"] for name in (baseline, *others))
    for run in (baseline, *others):
        measured = column(snapshot.db, "SELECT DISTINCT metric FROM unit_metrics WHERE run = ? ORDER BY 1", run)
        if not measured:
            raise SettingError(f"Run {run!r} has no figures to compare. Evaluate it first.")
        if metric and metric not in measured:
            raise unknown(f"metric of {run}", metric, measured)
    pairs = snapshot.db.sql(_PAIRS, params={"baseline": baseline, "others": others, "metric": metric}).to_arrow_table()
    if apart := set(others) - set(pairs["run"].to_pylist()):
        raise SettingError(
            f"Runs {baseline!r} and {min(apart)!r} were not measured on the same traits, word sets or documents. "
            "Compare runs of one kind, evaluated on the same data."
        )
    return tested("paired", pairs).rename_columns({"mean_a": "mean", "mean_b": "baseline"})
