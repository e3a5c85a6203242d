"""Threads that run short kernel calls while the calling thread stays free for progress and Ctrl-C."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Self, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")


def cores(wanted: int = 0) -> int:
    """Those wanted, but no more than this process may use; 0 wants them all."""
    from loky import cpu_count

    return min(wanted or cpu_count(), cpu_count())


class Threads:
    """A pool of threads. Leaving its `with` block waits only for the calls that have started."""

    def __init__(self, threads: int) -> None:
        self.count = cores(threads)
        self._pool = ThreadPoolExecutor(self.count)
        self._called: set[object] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def map(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Yield each task's result in order, running only a few tasks ahead of the reader."""
        pending: deque[Future[Result]] = deque()
        function = work.func if isinstance(work, partial) else work
        for task in tasks:
            if function not in self._called:
                # A first call may spend seconds compiling, and Ctrl-C reaches only this thread.
                self._called.add(function)
                yield work(task)
                continue
            pending.append(self._pool.submit(work, task))
            if len(pending) > 3 * self.count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
