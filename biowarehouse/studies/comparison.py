"""Compare runs with a baseline, unit by unit."""

from collections.abc import Sequence

import pyarrow as pa

from biowarehouse import sql_files
from biowarehouse.errors import SettingError, unknown
from biowarehouse.runs import run_table
from biowarehouse.store.connection import column
from biowarehouse.store.snapshot import Snapshot
from biowarehouse.studies.statistics import run_test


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
    parameters = {"baseline": baseline, "others": others, "metric": metric}
    pairs = snapshot.db.sql(sql_files.load(__file__, "paired_units"), params=parameters).to_arrow_table()
    if unpaired := set(others) - set(pairs["run"].to_pylist()):
        raise SettingError(
            f"Runs {baseline!r} and {min(unpaired)!r} were not measured on the same traits, word sets or documents. "
            "Compare runs of one kind, evaluated on the same data."
        )
    return run_test("paired", pairs).rename_columns({"mean_a": "mean", "mean_b": "baseline"})
