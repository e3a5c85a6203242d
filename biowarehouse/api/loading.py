"""Bring data into a warehouse."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from biowarehouse.api.base import OpenWarehouse, StrPath
from biowarehouse.store import names

if TYPE_CHECKING:
    from biowarehouse.fetch.transfer import FetchReport
    from biowarehouse.ingest.report import IngestReport

_BYTES_FOR_WORKERS = 1 << 21  # Less than this is done before a second process could start.


class Loading(OpenWarehouse):
    def ingest(
        self,
        paths: StrPath | Iterable[StrPath],
        kind: str | None = None,
        options: Mapping[str, str] | None = None,
        *,
        name: str | None = None,
        workers: int | None = None,
        **more: str,
    ) -> "IngestReport":
        """Load files, folders and archives. If anything cannot be read, the rest is loaded and IngestError is raised.

        Parameters
        ----------
        paths
            One path or several.
        kind
            What to read them as, such as "table" or "profile". By default it is recognised from their content.
        options, **more
            Options of that kind, such as `sheet="2024"`.
        name
            The name of the table, set, profile or run that they become. By default, the file's.
        workers
            Processes to use. By default, one a core.

        Returns
        -------
        What was loaded and what was not. Print it for a summary.

        Examples
        --------
        >>> from pathlib import Path
        >>> _ = Path("strains.csv").write_text("strain,tax_id\\nK-12,562\\n168,1423\\n")
        >>> warehouse.ingest("strains.csv", "table").loaded["table"]
        2
        """
        from biowarehouse.ingest.inputs import find_inputs

        inputs = find_inputs(map(Path, [paths] if isinstance(paths, str | PathLike) else paths), self.path)
        count = workers or (0 if sum(file.size for file in inputs) > _BYTES_FOR_WORKERS else 1)  # 0 is every core.
        name = name and names.require_valid(name)
        with (
            self._context.executor.workers(count, preload="biowarehouse.ingest.tasks") as pool,
            self._reporter.bar("Ingesting") as progress,
        ):
            from biowarehouse.ingest.pipeline import ingest  # While the workers start.
            from biowarehouse.ingest.report import IngestError

            report = ingest(self._folder, inputs, kind, name, {**(options or {}), **more}, pool, progress)
        if report.failures:
            raise IngestError(report)
        return report

    def fetch(self, source: str, **options: Any) -> "FetchReport":
        """Download a source, verify it and ingest it. If some of it fails, the rest is loaded, as by `ingest`.

        Parameters
        ----------
        source
            Such as "pmc", "pubmed", "mesh", "taxonomy" or "go".
        **options
            Those of the command, as in `mesh=["Biofilms"]`, `limit=100` or `dry_run=True`.

        Returns
        -------
        What was downloaded and what was not. Print it for a summary.

        Examples
        --------
        >>> warehouse.fetch("mesh", dry_run=True).planned_bytes > 0
        True
        """
        from biowarehouse.fetch.runner import fetch

        return fetch(source, self._folder, self.ingest, self._reporter, **options)
