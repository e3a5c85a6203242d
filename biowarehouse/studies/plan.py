"""What a study will run, what it can reuse, and how long that should take. Nothing is written."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, partial

from biowarehouse.errors import EmptySubsetError
from biowarehouse.models.registry import find_model
from biowarehouse.runs import run_table
from biowarehouse.runs.context import Context
from biowarehouse.runs.model import function_of
from biowarehouse.runs.requests import Queue
from biowarehouse.runs.staleness import view_query
from biowarehouse.runs.workload import Workload
from biowarehouse.settings import parse
from biowarehouse.store.connection import value
from biowarehouse.store.snapshot import Snapshot
from biowarehouse.studies import estimate
from biowarehouse.studies.cells import Cell, Recipe, expand
from biowarehouse.studies.grid import Grid, load


@dataclass
class Plan:
    """A study's cells, and the runs that they need. As a string, it is a summary for the user."""

    name: str
    grid: Grid
    cells: list[Cell]
    done: dict[Recipe, str] = field(default_factory=dict)
    """The runs that exist."""
    waiting: dict[Recipe, float] = field(default_factory=dict)
    """Those that do not, each after its inputs, with its estimated seconds on one core."""
    cores: int = 1

    @property
    def seconds(self) -> float:
        return sum(self.waiting.values()) / self.cores

    def __str__(self) -> str:
        lines = [f"{self.name}: {self.grid.question}"]
        for role, block in self.grid.cells.items():
            cells = [cell for cell in self.cells if cell.role == role]
            axes = dict.fromkeys(
                axis for cell in cells for axis in cell.factors if axis not in block.get("factors", ())
            )
            entries = {axis: dict.fromkeys(str(c.factors[axis]) for c in cells if axis in c.factors) for axis in axes}
            listed = "; ".join(f"{axis} {', '.join(values)}" for axis, values in entries.items())
            lines.append(f"  {role}: {len(cells)} {'cell' if len(cells) == 1 else 'cells'}{listed and f' ({listed})'}")
        plural = "s" * (self.cores > 1)
        time = (
            f", in about {estimate.duration_in_words(self.seconds)} on {self.cores} core{plural}"
            if self.waiting
            else ""
        )
        return "\n".join(
            [*lines, f"Runs, inputs included: {len(self.done)} to reuse, {len(self.waiting)} to make{time}."]
        )


def queue_recipe(queue: Queue, recipe: Recipe, done: Mapping[Recipe, str]) -> str:
    """Queue a recipe whose inputs are done, unless its run exists. Returns the run's name."""
    settings = {key: done[given] if isinstance(given, Recipe) else given for key, given in recipe.settings}
    if recipe.predict:
        trained = done[recipe.predict] if isinstance(recipe.predict, Recipe) else recipe.predict
        return queue.predict(trained, recipe.view, recipe.where, None, settings)
    return queue.train(recipe.view, str(recipe.model), recipe.where, None, settings)


def make_plan(context: Context, snapshot: Snapshot, study: str, quick: bool, given: Mapping[str, object]) -> Plan:
    """Models, settings, views and label sets are checked here, before any work."""
    name, grid = load(study, quick, given)
    for what, need in grid.requires.items():
        if not value(snapshot.db, "SELECT EXISTS (FROM query(?))", need["sql"]):
            raise EmptySubsetError(f"The study {name} needs {what}, and there are none. {need['remedy']}")
    plan = Plan(name, grid, expand(grid, snapshot.db))
    if not plan.cells:
        raise EmptySubsetError(f"The grid of {name} has no cell: one of its lists, or of its queries, is empty.")
    queue, workload_of = Queue(context, snapshot, any_name=True), cache(partial(Workload.of, snapshot.db))
    for recipe in dict.fromkeys(needed for cell in plan.cells for needed in cell.recipe.with_inputs()):
        if (
            all(needed in plan.done for needed in recipe.inputs())
            and (run := queue_recipe(queue, recipe, plan.done)) in queue.reused
        ):
            plan.done[recipe] = run
            continue
        model = find_model(recipe.trained_model() or run_table.finished(snapshot, recipe.first_run())["model"])
        view = queue.checked_view(recipe.view, recipe.where, model)
        settings = parse(model.settings, dict(recipe.settings)) if recipe.model else None
        if recipe.model and model.check_settings:
            function_of(model.check_settings)(snapshot.db, settings)
        plan.waiting[recipe] = estimate.core_seconds(model, settings, workload_of(view_query(view, recipe.where)))
    plan.cores = context.executor.cores() if plan.waiting else 1
    return plan
