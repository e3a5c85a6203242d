"""Threads that run short kernel calls while the calling thread stays free for progress and Ctrl-C."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self, TypeVar

from loky import cpu_count

Task = TypeVar("Task")
Result = TypeVar("Result")


def thread_count(wanted: int) -> int:
    """The threads to run: those wanted, but no more than this process has cores; 0 wants them all."""
    cores = cpu_count()
    return min(wanted or cores, cores)


class Workers:
    """A pool of threads. Leaving its `with` block waits only for the calls that have started."""

    def __init__(self, threads: int) -> None:
        self.threads = thread_count(threads)
        self._pool = ThreadPoolExecutor(self.threads)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)

    def map(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Yield each task's result in order, running only a few tasks ahead of the reader."""
        pending: deque[Future[Result]] = deque()
        for task in tasks:
            pending.append(self._pool.submit(work, task))
            if len(pending) > 3 * self.threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
