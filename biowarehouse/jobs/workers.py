"""Run task functions on every core, in processes that never outlive the one that started them."""

import gc
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from importlib import import_module
from typing import Any, Self, TypeVar

from biowarehouse.errors import WarehouseError

T = TypeVar("T")

_ENVIRONMENT = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_ENVIRONMENT["MALLOC_TOP_PAD_"] = str(64 << 20)  # glibc then keeps a task's memory for the next, and faults less.


def cores() -> int:
    import loky

    return loky.cpu_count()


def _prepare(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then kills its workers.
    threading.Thread(target=watch, daemon=True).start()
    gc.set_threshold(100_000, 100, 100)  # Parsing makes millions of small objects, and hardly any cycles.


def _load(module: str) -> None:
    import_module(module)


class Workers:
    """A pool of `count` processes; with 1, tasks run in this process as they are submitted."""

    def __init__(self, count: int, preload: str | None = None) -> None:
        self.count = count
        self._running: deque[Future[Any]] = deque()
        self._pool = None
        if count > 1:
            import loky  # Unlike multiprocessing, it neither forks threads nor runs the user's script again.

            self._pool = loky.ProcessPoolExecutor(
                count, initializer=_prepare, initargs=(os.getpid(),), env=_ENVIRONMENT
            )
            for _ in range(count if preload else 0):
                self._pool.submit(_load, preload)

    def submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        """Waits while enough tasks are queued, so that a fast producer cannot fill the memory."""
        if self._pool is None:
            future: Future[T] = Future()
            future.set_result(function(*arguments))
            return future
        while len(self._running) >= 2 * self.count:
            self._running.popleft().result()
        self._running.append(self._pool.submit(function, *arguments))
        return self._running[-1]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
        if isinstance(error, BrokenExecutor):
            raise WarehouseError(
                "A worker process died, perhaps for lack of memory. Run the command again, with fewer workers."
            ) from error
