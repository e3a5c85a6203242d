"""Group pieces into tasks for the workers, and keep each file's work separate until the file has been read."""

from concurrent.futures import Future
from pathlib import Path

from biowarehouse.ingest.bundles import SpooledFile
from biowarehouse.ingest.report import Entry
from biowarehouse.ingest.tasks import Piece, Written, write_pieces
from biowarehouse.parallel.workers import Workers
from biowarehouse.store.changes import Change
from biowarehouse.store.schema import arrow_schema


class Batch:
    """Work that is kept or dropped as a whole.

    An archive member's batch is merged into its file's once the member has been read to its end, and a file's into
    the command's. A batch that is never merged is never committed, so a truncated file leaves no rows.
    """

    def __init__(self, workers: Workers, workspace: Path, task_bytes: int) -> None:
        self._workers, self._workspace, self._task_bytes = workers, workspace, task_bytes
        self._waiting: list[tuple[Piece, Entry]] = []
        self._waiting_bytes = 0
        self._tasks: list[tuple[Future[Written], list[Entry]]] = []
        self.change = Change()
        self.entries: list[Entry] = []
        self.records: list[range] = []  # The values of `record` that the finished tasks gave out.
        self.spooled: dict[str, list[tuple[str, SpooledFile]]] = {}  # By kind, each file with its root.
        self._tags: dict[str, str] = {}

    def child(self) -> "Batch":
        return Batch(self._workers, self._workspace, self._task_bytes)

    def tag(self, tags: dict[str, str]) -> None:
        """Set the owner and source of the next pieces. Rows with different tags cannot share a part."""
        if tags != self._tags:
            self._submit()
            self._tags = tags

    def add(self, piece: Piece, entry: Entry) -> None:
        self._waiting.append((piece, entry))
        self._waiting_bytes += piece.n_bytes
        if self._waiting_bytes >= self._task_bytes:
            self._submit()

    def merge(self, other: "Batch") -> None:
        other.tag({})
        self._tasks += other._tasks
        self.change.extend(other.change)
        self.entries += other.entries
        self.records += other.records
        for piece, entry in other._waiting:
            self.add(piece, entry)

    def _submit(self) -> None:
        if self._waiting:
            pieces, entries = zip(*self._waiting, strict=True)
            record_schema = arrow_schema("records")
            future = self._workers.submit(write_pieces, list(pieces), self._workspace, self._tags, record_schema)
            self._tasks.append((future, list(entries)))
            self._waiting, self._waiting_bytes = [], 0

    def wait(self) -> None:
        """Wait for every task. Completes `change`, `records` and the entries, with one more for each failed record."""
        self._submit()
        for future, entries in self._tasks:
            written = future.result()
            self.change.parts += written.parts
            self.records.append(written.records)
            for entry, outcome in zip(entries, written.outcomes, strict=True):
                entry.n_records += outcome.n_records
                entry.n_deletions += outcome.n_deletions
                entry.note(*outcome.notes)
                self.fail(entry, outcome.problems)
        self._tasks = []

    def fail(self, entry: Entry, problems: list[str]) -> None:
        """Log each unreadable record of a file that was otherwise loaded."""
        self.entries += [entry.failure(problem) for problem in problems]
        entry.has_failures |= bool(problems)

    def finish(self) -> list[Entry]:
        """Wait for every task, and return the rows for the log."""
        self.wait()
        for entry in self.entries:
            if entry.status == "loaded" and not entry.n_records and not entry.reason:
                entry.note("it holds no record")
        return [
            entry for entry in self.entries if entry.n_records or not entry.has_failures or entry.status == "failed"
        ]
