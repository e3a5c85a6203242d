"""Make the learner that a run's settings name, and run its tasks in worker processes."""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

import numpy as np

from biowarehouse.models.phenotypes.arrays.learner import Learner
from biowarehouse.models.phenotypes.arrays.species import Species
from biowarehouse.models.phenotypes.settings import TraitSettings
from biowarehouse.parallel.threads import cores
from biowarehouse.parallel.workers import one_per_gpu
from biowarehouse.runs.job import Job

Task = Callable[[], Any]

_MIN_TERMS_FOR_WORKERS = 50_000  # With fewer, the work is done before a second process could start.
_ALL_WORKERS_BYTES, _IDLE_WORKER_BYTES = 3 << 30, 250 << 20


def make_learner(settings: TraitSettings) -> Learner[Any]:
    return resolve_name(settings.learner)(settings)


def run_tasks(job: Job, tasks: list[Task], learner: Learner[Any], species: Species[Any], threads: int) -> list[Any]:
    """The tasks' results, in order, from as many processes as the cores and the memory allow."""
    wants_workers = learner.needs_own_process or (learner.reads_text and len(species.terms) > _MIN_TERMS_FOR_WORKERS)
    worker_bytes = _IDLE_WORKER_BYTES + learner.bytes_per_term * int(np.diff(species.text_bounds).clip(max=2000).sum())
    affordable = max(1, _ALL_WORKERS_BYTES // worker_bytes) if worker_bytes > 2 * _IDLE_WORKER_BYTES else len(tasks)
    count = min(cores(threads), affordable) if wants_workers else 1
    count = one_per_gpu(count, job.executor.cluster) if learner.uses_gpu else count
    with (
        job.executor.workers(max(1, min(count, len(tasks))), is_apart=learner.needs_own_process) as workers,
        job.reporter.bar(job.name) as bar,
    ):
        return workers.run(tasks, bar)
