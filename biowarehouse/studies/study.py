"""Run a study from its plan to its tables."""

from collections import Counter
from collections.abc import Mapping

from biowarehouse.errors import WarehouseError
from biowarehouse.runs.context import Context
from biowarehouse.studies import results
from biowarehouse.studies.execution import execute
from biowarehouse.studies.plan import make_plan


def run_study(context: Context, name: str, quick: bool, values: Mapping[str, object]) -> list[str]:
    """Returns the views of its results. If some runs fail, the tables are made from the rest before it raises."""
    reporter = context.reporter
    with context.snapshot() as snapshot:
        plan = make_plan(context, snapshot, name, quick, values)
        results.require_storable(plan, snapshot)
        reporter.note(str(plan))
        failures = execute(context, plan, snapshot)
        failed = Counter(failures[cell.recipe] for cell in plan.cells if cell.recipe in failures)
        views = results.store(plan, snapshot, reporter) if failed.total() < len(plan.cells) else []
    if failed:
        kept = f" The rest are in {', '.join(views)}." if views else ""
        reasons = "".join(f"\n  {count} of them: {reason}" for reason, count in failed.most_common())
        raise WarehouseError(f"{failed.total()} of the study's {len(plan.cells)} cells failed.{kept}{reasons}")
    return views
