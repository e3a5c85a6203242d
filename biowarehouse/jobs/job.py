"""What a model's functions are given: a state of the warehouse to read, and somewhere to write."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from biowarehouse.jobs import runs
from biowarehouse.progress import Reporter
from biowarehouse.store.changes import Change, run_key
from biowarehouse.store.connection import Connection
from biowarehouse.store.inputs import rows_fingerprint
from biowarehouse.store.parts import Part, write_part
from biowarehouse.store.snapshot import Snapshot

SELECTED = "temp.selected"
"""The rows of the job's view: the columns that its model needs."""
DOCUMENTS = "temp.selected_documents"
"""The documents among them: doc_id, record, digest and n_words."""
REQUESTED = "temp.requested"
"""With a list of species, a row for each: query, tax_id (null if it matched none) and status."""

_METRICS = pa.schema(
    [(name, pa.string()) for name in ("run", "metric", "subject", "split")]
    + [("fold", pa.int32()), ("epoch", pa.int32()), ("value", pa.float64())]
)
_UNIT_METRICS = pa.schema([*((name, pa.string()) for name in ("run", "metric", "subject", "unit")), _METRICS[-1]])


@dataclass
class Results:
    """What a job has made so far, and from what."""

    change: Change = field(default_factory=Change)
    n_documents: int = 0
    fingerprint: str = ""  # Of those documents.
    dependencies: dict[str, str] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)

    def note_versions(self) -> None:
        self.versions |= runs.versions()

    def include(self, other: "Results") -> None:
        self.change.extend(other.change)
        self.n_documents, self.fingerprint = (
            self.n_documents or other.n_documents,
            self.fingerprint or other.fingerprint,
        )
        self.dependencies |= other.dependencies
        self.versions |= other.versions


@dataclass
class Job:
    name: str
    snapshot: Snapshot
    workspace: Path
    reporter: Reporter
    tags: dict[str, str] = field(default_factory=dict)
    results: Results = field(default_factory=Results)
    has_species_list: bool = False

    @property
    def db(self) -> Connection:
        return self.snapshot.db

    def depends_on(self, query: str) -> None:
        """Make the run turn stale when this query's rows change, as it does when its documents do."""
        self.results.dependencies[query] = rows_fingerprint(self.db, query)

    def model_folder(self) -> Path:
        """Becomes `models/<run>` when the run is committed."""
        (folder := self.workspace / "model").mkdir(exist_ok=True)
        return folder

    def folder_of(self, run: runs.Run) -> Path:
        return self.snapshot.model_folder(run["run"])

    def write(self, table: str, batches: Iterable[pa.Table]) -> None:
        self.add(write_part(self.workspace, table, batches))

    def add(self, parts: Iterable[Part]) -> None:
        tags: dict[str, Any] = {"owner": run_key(self.name), **self.tags}
        self.results.change.parts += [replace(part, **tags) for part in parts]

    def measure(self, metrics: Iterable[dict[str, Any]]) -> None:
        """Store rows of `metrics`, or of `unit_metrics` if they have a unit. What a row lacks, and NaN, is null."""
        rows = [row | {"run": self.name, "value": _defined(row["value"])} for row in metrics]
        self.write("metrics", [pa.Table.from_pylist([row for row in rows if "unit" not in row], _METRICS)])
        self.write("unit_metrics", [pa.Table.from_pylist([row for row in rows if "unit" in row], _UNIT_METRICS)])

    def record_losses(self, losses: Iterable[float], split: str = "train") -> None:
        self.measure({"metric": "loss", "split": split, "epoch": i, "value": loss} for i, loss in enumerate(losses, 1))


def _defined(value: float | None) -> float | None:
    return None if value is None or math.isnan(value) else float(value)
