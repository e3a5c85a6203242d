"""A dask.distributed cluster that shares the warehouse's folder."""

import logging
import warnings
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from biowarehouse import __version__
from biowarehouse.errors import WarehouseError, require_extra
from biowarehouse.parallel.threads import act_as_worker, cores

T = TypeVar("T")

_CONNECT_SECONDS = 10


class Cluster:
    """It connects when it is first given a task, so that plain queries never need it."""

    def __init__(self, address: str, catalog: Path, note: Callable[[str], None]) -> None:
        self.address, self._catalog, self._note = address, catalog, note
        self._slots_by_host: Counter[str | None] = Counter()

    @cached_property
    def _client(self) -> Any:
        require_extra("distributed", "cluster")
        from distributed import Client

        logging.getLogger("distributed").setLevel(logging.CRITICAL)  # Failures reach us as errors.
        warnings.filterwarnings("ignore", "Sending large graph")  # Such as the texts that a fold learns from.
        try:
            return Client(self.address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise WarehouseError(
                f"No dask scheduler answers at {self.address!r}. Start one, and give its address as tcp://HOST:PORT."
            ) from error

    def size(self) -> int:
        """How many tasks it can run at once, now."""
        self._slots_by_host = Counter()
        for worker, slots in self._client.nthreads().items():
            self._slots_by_host[urlsplit(worker).hostname] += slots
        return self._slots_by_host.total()

    def executor(self) -> Executor:
        if not self.size():
            self._note(f"Waiting for a worker to join {self.address}.")
        return self._client.get_executor(pure=False)

    def as_task(self, function: Callable[..., T], shares_cores: bool) -> Callable[..., T]:
        """Wrap a function so that it checks and prepares its worker, since workers may join at any time.

        With `shares_cores`, it is one of many tasks that run side by side, and a host's cores are divided among them.
        """
        slots_by_host = dict(self._slots_by_host) if shares_cores else {}
        return partial(_run_on_worker, __version__, self._catalog, slots_by_host, function)

    def explain(self, error: BaseException | None) -> WarehouseError | None:
        """A clearer error to raise in place of one of dask's, if there is one."""
        from distributed import KilledWorker

        if isinstance(error, KilledWorker):
            return WarehouseError("A task killed several of the cluster's workers in turn. Give them more memory.")
        if isinstance(error, Exception) and self._client.status != "running":
            return WarehouseError(f"The scheduler at {self.address} has gone. Run the command again when it is back.")
        return None

    def close(self) -> None:
        if client := vars(self).pop("_client", None):
            client.close()


def _run_on_worker(
    version: str, catalog: Path, slots_by_host: Mapping[str | None, int], function: Callable[..., T], *arguments: Any
) -> T:
    from distributed import get_worker

    if version != __version__:
        raise WarehouseError(f"A worker has biowarehouse {__version__}, not {version}. Install the same on all.")
    if not catalog.exists():
        raise WarehouseError(f"A worker cannot see {catalog.parent}. Keep the warehouse where all have it at one path.")
    act_as_worker(threads=max(1, cores() // slots_by_host.get(urlsplit(get_worker().address).hostname, 1)))
    return function(*arguments)
