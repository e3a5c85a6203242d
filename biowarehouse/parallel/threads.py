"""The cores and the GPU that a process may use, and a pool of threads for kernel calls."""

import fcntl
import os
import sys
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar
from urllib.parse import quote

if TYPE_CHECKING:
    import torch

Task = TypeVar("Task")
Result = TypeVar("Result")


def cores(wanted: int = 0) -> int:
    """The number of cores wanted, capped at those that this process may use. 0 means all of them."""
    from loky import cpu_count

    return min(wanted or cpu_count(), cpu_count())


@dataclass
class _Process:
    worker_threads: int | None = None  # None unless this process is a pool's or a cluster's worker.


_PROCESS = _Process()


def act_as_worker(threads: int) -> None:
    """Declare that this process is a worker, whose neural networks may use this many threads."""
    _PROCESS.worker_threads = threads
    set_torch_threads()


def set_torch_threads(most: int = 0) -> None:
    """Give torch the worker's threads, since dask starts each worker with OMP_NUM_THREADS=1.

    This never imports torch, which must not share a process with LightGBM. Call it again after the import.
    """
    if _PROCESS.worker_threads and (torch := sys.modules.get("torch")):
        torch.set_num_threads(min(most or _PROCESS.worker_threads, _PROCESS.worker_threads))


@cache
def torch_device() -> "torch.device":
    """The device for this process's neural networks. A worker takes a GPU that no other worker has, or else the CPU."""
    import torch

    if not torch.cuda.is_available():
        return torch.device("cpu")
    if not _PROCESS.worker_threads:
        return torch.device("cuda")
    index = next(filter(_claim_gpu, range(torch.cuda.device_count())), None)
    if index is None:
        return torch.device("cpu")
    torch.cuda.set_device(index)  # Otherwise torch would also open a context on GPU 0.
    return torch.device("cuda", index)


def _claim_gpu(index: int) -> bool:
    """Lock a GPU until this process ends, since its CUDA context holds memory for that long."""
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    gpu = visible.split(",")[index].strip() if visible else index
    job = os.environ.get("SLURM_JOB_ID", "")  # SLURM may number each job's GPUs from 0.
    name = quote(f"biowarehouse-{os.getuid()}-gpu-{job}-{gpu}.lock", safe="")
    descriptor = os.open(Path(tempfile.gettempdir(), name), os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return False
    return True


class Threads:
    """Threads that run short kernel calls while the calling thread stays free for progress and Ctrl-C.

    Leaving its `with` block waits only for the calls that have started.
    """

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
