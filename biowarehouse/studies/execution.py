"""Make the runs that a plan lacks. Each is committed by itself, so an interrupted study resumes by reusing them."""

import time
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from functools import partial

from biowarehouse.errors import CatalogBusyError
from biowarehouse.parallel.workers import RECOUNT_SECONDS, Workers
from biowarehouse.runs import delegation
from biowarehouse.runs.context import Context
from biowarehouse.runs.job import Job
from biowarehouse.runs.requests import Queue
from biowarehouse.runs.runner import failure_reason, perform, recorded, run_all, stops_every_job
from biowarehouse.store.snapshot import Snapshot
from biowarehouse.studies.cells import Recipe
from biowarehouse.studies.estimate import duration_in_words
from biowarehouse.studies.plan import Plan, queue_recipe


def execute(context: Context, plan: Plan, snapshot: Snapshot) -> dict[Recipe, str]:
    """Move recipes from `waiting` to `done`, and evaluate the cells that ask for it. Returns why any failed."""
    execution = _Execution(context, plan, snapshot)
    execution.make_runs()
    execution.evaluate()
    return execution.failures


class _Execution:
    """Locally, runs take turns and each uses every core. On a cluster, each goes whole to a worker."""

    def __init__(self, context: Context, plan: Plan, snapshot: Snapshot) -> None:
        self.context, self.plan, self.snapshot = context, plan, snapshot
        self.reporter, self.cluster = context.reporter, context.executor.cluster
        self.failures: dict[Recipe, str] = {}
        self._running: dict[Future[delegation.Delegated], tuple[Recipe, Job, ExitStack]] = {}
        self._costs, self._started = dict(plan.waiting), time.monotonic()

    def make_runs(self) -> None:
        if not self.plan.waiting:
            return
        with self.context.executor.workers(1) as workers, ExitStack() as unfinished:
            while self.plan.waiting or self._running:
                ready = next(filter(self._is_ready, self.plan.waiting), None)
                if ready and len(self._running) < workers.recount():
                    del self.plan.waiting[ready]
                    self._recording_failure(ready, partial(self._start, ready, workers, unfinished))
                else:
                    for future in wait(self._running, RECOUNT_SECONDS, return_when=FIRST_COMPLETED).done:
                        self._recording_failure(self._running[future][0], partial(self._finish, future))

    def _is_ready(self, recipe: Recipe) -> bool:
        return all(needed in self.plan.done or needed in self.failures for needed in recipe.inputs())

    def _recording_failure(self, recipe: Recipe, step: partial[None]) -> None:
        try:
            step()
        except CatalogBusyError:  # Every later run would fail in the same way.
            raise
        except Exception as error:
            if stops_every_job(error):
                raise
            self.failures[recipe] = failure_reason(error)
            self.reporter.note(f"A run of {recipe.trained_model()} failed: {self.failures[recipe]}")

    def _start(self, recipe: Recipe, workers: Workers, unfinished: ExitStack) -> None:
        if failed := [needed for needed in recipe.inputs() if needed in self.failures]:
            self.failures[recipe] = self.failures[failed[0]]
            return
        self.snapshot.refresh()
        name = queue_recipe(queue := Queue(self.context, self.snapshot, any_name=True), recipe, self.plan.done)
        for request in queue.requests:
            with ExitStack() as stack:
                job = stack.enter_context(recorded(self.context, request))
                if self.cluster:
                    future = workers.start(delegation.task(job, perform))
                    self._running[future] = recipe, job, unfinished.enter_context(stack.pop_all())
                    return
                perform(job)
        self._mark_done(recipe, name)

    def _finish(self, future: Future[delegation.Delegated]) -> None:
        recipe, job, stack = self._running.pop(future)
        with stack:
            if self.cluster and (explained := self.cluster.explain(future.exception())):
                raise explained
            future.result().join(job)
        self._mark_done(recipe, job.name)

    def _mark_done(self, recipe: Recipe, name: str) -> None:
        """Record a finished run, and report the time left: the estimate, scaled by the speed measured so far."""
        self.plan.done[recipe] = name
        made = [cost for planned, cost in self._costs.items() if planned in self.plan.done]
        if self.plan.waiting:
            left = sum(self.plan.waiting.values()) * (time.monotonic() - self._started) / sum(made)
            self.reporter.note(f"{len(made)} of {len(self._costs)} runs made; about {duration_in_words(left)} to go.")

    def evaluate(self) -> None:
        """Evaluate reused runs too, since the data that they are measured against may have changed."""
        self.snapshot.refresh()
        for recipe in dict.fromkeys(cell.recipe for cell in self.plan.cells if cell.is_evaluated):
            if run := self.plan.done.get(recipe):
                self._recording_failure(recipe, partial(self._evaluate, run))

    def _evaluate(self, run: str) -> None:
        (queue := Queue(self.context, self.snapshot)).evaluate(run, {})
        run_all(self.context, queue.requests)
