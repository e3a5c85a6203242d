"""Run task functions on a cluster, or on every core in processes that never outlive the one that started them."""

import gc
import os
import shutil
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from importlib import import_module
from multiprocessing import current_process
from typing import Any, Self, TypeVar

from biowarehouse.errors import WarehouseError
from biowarehouse.parallel.cluster import Cluster
from biowarehouse.parallel.threads import act_as_worker, cores

T = TypeVar("T")

RECOUNT_SECONDS = 10

_ENVIRONMENT = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "POLARS_MAX_THREADS"), "1")
_ENVIRONMENT["MALLOC_TOP_PAD_"] = str(64 << 20)  # glibc then reuses freed memory, with fewer page faults.
_ENVIRONMENT["LOKY_MAX_MEMORY_LEAK_SIZE"] = "1e15"  # Or loky takes that for a leak, and restarts the worker.


def _prepare(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then kills its workers.
    threading.Thread(target=watch, daemon=True).start()
    gc.set_threshold(100_000, 100, 100)  # Parsing makes millions of small objects, and hardly any cycles.
    act_as_worker(threads=1)


def _load(module: str) -> None:
    import_module(module)


def _count_gpus() -> int:
    import torch

    return torch.cuda.device_count()


def one_per_gpu(count: int, cluster: Cluster | None) -> int:
    """How many processes to train networks in: `count`, but no more than the GPUs, if there are any."""
    if count == 1 or cluster or not shutil.which("nvidia-smi"):
        return count
    with Workers(None, 1, is_apart=True) as workers:  # The driver must not import torch.
        return min(count, workers.start(_count_gpus).result() or count)


class Workers:
    """The cluster, if there is one, or else a pool of `count` processes, each of which first imports `preload`.

    With a count of 1 there is no pool, and tasks run in this process as they are submitted. `is_apart` asks for a
    separate process even then, for libraries that must not be loaded together, such as torch and LightGBM.
    """

    def __init__(
        self, cluster: Cluster | None, count: int, preload: str | None = None, *, is_apart: bool = False
    ) -> None:
        self.count, self._cluster = count or cores(), cluster
        self._running: deque[Future[Any]] = deque()
        self._pool: Any = None
        if self._cluster:
            self._pool = self._cluster.executor()
            self.recount()
        elif current_process().daemon:  # As a cluster's worker is. It may start no process.
            self.count = 1
        elif self.count > 1 or is_apart:
            import loky  # Unlike multiprocessing, it neither forks threads nor runs the user's script again.

            self._pool = loky.ProcessPoolExecutor(
                self.count, initializer=_prepare, initargs=(os.getpid(),), env=_ENVIRONMENT
            )
            for _ in range(self.count if preload else 0):
                self._pool.submit(_load, preload)

    @property
    def is_here(self) -> bool:
        """Whether tasks run in this process."""
        return self._pool is None

    def recount(self) -> int:
        """How many tasks can run at once. A cluster's workers come and go."""
        if self._cluster:
            self.count = max(self._cluster.size(), 2)
        return self.count

    def start(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        """Start a whole run, which may use all of its worker's cores. The caller keeps to `count` at a time."""
        return self._start(function, *arguments, shares_cores=False)

    def _start(self, function: Callable[..., T], *arguments: Any, shares_cores: bool = True) -> Future[T]:
        if self._pool is None:
            future: Future[T] = Future()
            future.set_result(function(*arguments))
            return future
        task = self._cluster.as_task(function, shares_cores) if self._cluster else function
        return self._pool.submit(task, *arguments)

    def submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        """Waits while enough tasks are queued, so that a fast producer cannot fill the memory."""
        while len(self._running) >= 2 * self.recount():
            self._running.popleft().result()
        future = self._start(function, *arguments)
        if self._pool:
            self._running.append(future)
        return future

    def map(self, function: Callable[[Any], T], tasks: Iterable[Any]) -> Iterator[T]:
        """Each task's result, in order. Only a few tasks and results are in memory at once."""
        started: deque[Future[T]] = deque()
        for task in tasks:
            started.append(self.submit(function, task))
            while started and started[0].done():
                yield started.popleft().result()
        while started:
            yield started.popleft().result()

    def finish(self) -> None:
        """Wait for the tasks that were submitted, and raise the first one's error."""
        while self._running:
            self._running.popleft().result()

    def run(self, tasks: Sequence[Callable[[], T]], progress: Callable[[float], None]) -> list[T]:
        """The tasks' results, in order. A failure stops the rest at once."""
        futures: list[Future[T]] = []
        while (running := [future for future in futures if not future.done()]) or len(futures) < len(tasks):
            if len(futures) < len(tasks) and len(running) < self.recount():
                futures.append(self._start(tasks[len(futures)]))
            else:
                for future in wait(running, RECOUNT_SECONDS, return_when=FIRST_COMPLETED).done:
                    future.result()
            progress(sum(future.done() for future in futures) / len(tasks))
        return [future.result() for future in futures]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if self._cluster:
            self._pool.shutdown(wait=False)
            if explained := self._cluster.explain(error):
                raise explained from error
        elif self._pool:
            self._pool.shutdown(kill_workers=True)
        if isinstance(error, BrokenExecutor):
            raise WarehouseError(
                "A worker process died, perhaps for lack of memory. Run the command again, with fewer workers."
            ) from error
