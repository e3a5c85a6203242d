"""Take results out of a warehouse."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from biowarehouse.api.base import OpenWarehouse, StrPath

if TYPE_CHECKING:
    from gensim.models import KeyedVectors


class Exporting(OpenWarehouse):
    def export(self, runs: str | Sequence[str], output: StrPath, *, format: str | None = None) -> None:
        """Write runs, sets of annotations or a profile's traits to a file that needs no warehouse.

        Parameters
        ----------
        runs
            One name or several. A profile may be followed by a run of phenotype predictions to answer from.
        output
            The file. It may replace an earlier export, but no other database or workbook.
        format
            By default, the one that the file's suffix implies.

        Examples
        --------
        >>> import polars as pl
        >>> warehouse.export("calls", "calls.parquet")
        >>> "probability" in pl.read_parquet("calls.parquet").columns
        True
        """
        from biowarehouse.export.export import export

        listed = [runs] if isinstance(runs, str) else runs
        with self._snapshot() as snapshot:
            for note in export(snapshot, listed, self.require_outside(output), format):
                self._reporter.note(note)

    def report(self, output: StrPath = "report.html") -> Path:
        """Write one HTML file that shows the corpus, the runs and the studies, and opens offline.

        Parameters
        ----------
        output
            The file.

        Returns
        -------
        Its absolute path.

        Examples
        --------
        >>> warehouse.report().name
        'report.html'
        """
        from biowarehouse.report.page import write_report

        with self._snapshot() as snapshot:
            write_report(snapshot, path := self.require_outside(output))
        return path

    def keyed_vectors(self, run: str) -> "KeyedVectors":
        """Hand a run's word vectors to gensim.

        Parameters
        ----------
        run
            A run of word2vec or GloVe, or of ingested vectors.

        Returns
        -------
        gensim's `KeyedVectors`, whose keys are the run's terms.

        Examples
        --------
        >>> warehouse.keyed_vectors("micro")["sporulation"].shape
        (32,)
        """
        from biowarehouse.models.embeddings.stored_vectors import StoredVectors

        with self._snapshot() as snapshot:
            return StoredVectors(snapshot, run).keyed_vectors()

    def require_outside(self, output: StrPath) -> Path:
        """Refuse an output file whose writing would harm a warehouse, a database or an edited workbook.

        Parameters
        ----------
        output
            The file.

        Returns
        -------
        Its absolute path.

        Examples
        --------
        >>> warehouse.require_outside(warehouse.path / "warehouse.duckdb")
        Traceback (most recent call last):
        biowarehouse.errors.WarehouseError: ... is part of the warehouse ...
        """
        from biowarehouse.export.outputs import require_safe

        return require_safe(Path(output))
