"""The Python API. Each command of the command line is a method of the same name."""

from pathlib import Path
from typing import Any, Self

from biowarehouse.api.exporting import Exporting
from biowarehouse.api.loading import Loading
from biowarehouse.api.modelling import Modelling
from biowarehouse.api.querying import Querying
from biowarehouse.api.upkeep import Upkeep
from biowarehouse.errors import WarehouseError
from biowarehouse.store.connection import value


class Warehouse(Loading, Querying, Modelling, Exporting, Upkeep):
    """A folder of literature, runs and your own SQL objects. Use one object from one thread at a time.

    Parameters
    ----------
    path
        The folder. By default, the BIOWAREHOUSE environment variable, and then ./warehouse.
    create
        Whether to begin a new warehouse if there is none.
    progress
        Whether to show notes and progress bars, on standard error.
    cluster
        The address of a dask scheduler whose workers share the folder.
    lazy
        Whether to put off reading the catalog, and any error about it, until a method needs it.

    Examples
    --------
    >>> from biowarehouse import Warehouse
    >>> with Warehouse("empty") as new:
    ...     new.sql("SELECT count(*) FROM articles").fetchall()
    [(0,)]
    """

    def demo(self) -> list[str]:
        """Load a small invented sample and train on it. A warehouse that holds real data is refused.

        Returns
        -------
        Some queries worth trying.

        Examples
        --------
        >>> warehouse.demo()[1]
        "FROM neighbors('micro', 'sporulation', 5)"
        """
        from tempfile import TemporaryDirectory

        from biowarehouse.demo import sample, tour

        with self._snapshot() as snapshot:
            has_real_data = value(snapshot.db, "FROM ingest_log WHERE NOT contains(path, 'biowarehouse-demo-')")
            has_sample = value(snapshot.db, "FROM species_texts")
        if has_real_data:
            raise WarehouseError(f"{self.path} holds real data, which the demo's must not join. Name an empty folder.")
        if not has_sample:
            with TemporaryDirectory(prefix="biowarehouse-demo-") as folder:
                sample.write_sample(Path(folder))
                self._reporter.note(str(self.ingest(folder)))
        done = {run["run"] for run in self.status().runs if run["status"] == "done"}
        for name, method, arguments in tour.RUNS:
            if name not in done:
                getattr(self, method)(name=name, **arguments)
                if name in tour.EVALUATED:
                    self.evaluate(name)
        return list(tour.QUERIES)

    def interrupt(self) -> None:
        """Stop the query that is running, if there is one. This alone may be called from another thread.

        Examples
        --------
        >>> from threading import Timer
        >>> endless = warehouse.sql("SELECT sum(range) FROM range(1_000_000_000_000_000)")
        >>> Timer(1, warehouse.interrupt).start()
        >>> endless.fetchall()
        Traceback (most recent call last):
        _duckdb.InterruptException: ...
        """
        if self._opened:
            self._opened.interrupt()
        if snapshot := self._reading:
            snapshot.db.interrupt()

    def close(self) -> None:
        """Close the connection, and roll back a transaction that is still open. Leaving a `with` block does so too.

        Examples
        --------
        >>> Warehouse(warehouse.path).close()
        """
        if cluster := self._context.executor.cluster:
            cluster.close()
        if self._opened:
            self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: Any) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Warehouse({str(self.path)!r})"

    def _repr_html_(self) -> str:
        from biowarehouse.report.notebook import warehouse_html

        with self._snapshot() as snapshot:
            return warehouse_html(snapshot)
