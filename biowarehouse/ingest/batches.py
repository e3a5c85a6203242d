"""Gather pieces into tasks, while keeping apart the work that may yet have to be thrown away."""

from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path

from biowarehouse.ingest.bundles import Gathered
from biowarehouse.ingest.report import Entry
from biowarehouse.ingest.tasks import Piece, Written, write_pieces
from biowarehouse.jobs.workers import Workers
from biowarehouse.store.changes import Change


class Batch:
    """Work that is kept or dropped as a whole.

    A member's batch is absorbed by its file's when the member has been read to its end, and a file's by the
    command's. A batch that is never absorbed is never committed, so a file that breaks off leaves nothing.
    """

    def __init__(self, workers: Workers, workspace: Path, task_bytes: int) -> None:
        self._workers, self._workspace, self._task_bytes = workers, workspace, task_bytes
        self._waiting: list[tuple[Piece, Entry]] = []
        self._waiting_bytes = 0
        self._tasks: list[tuple[Future[Written], list[Entry]]] = []
        self.change = Change()
        self.entries: list[Entry] = []
        self.gathered: dict[str, list[tuple[str, Gathered]]] = {}  # By kind, each file with its root.
        self._tags: dict[str, str] = {}

    def child(self) -> "Batch":
        return Batch(self._workers, self._workspace, self._task_bytes)

    def tag(self, tags: dict[str, str]) -> None:
        """Give the next pieces an owner. Owned rows need parts of their own."""
        if tags != self._tags:
            self._submit()
            self._tags = tags

    def add(self, piece: Piece, entry: Entry) -> None:
        self._waiting.append((piece, entry))
        self._waiting_bytes += piece.n_bytes
        if self._waiting_bytes >= self._task_bytes:
            self._submit()

    def absorb(self, other: "Batch") -> None:
        other.tag({})
        self._tasks += other._tasks
        self.change.extend(other.change)
        self.entries += other.entries
        for piece, entry in other._waiting:
            self.add(piece, entry)

    def _submit(self) -> None:
        if self._waiting:
            pieces, entries = zip(*self._waiting, strict=True)
            future = self._workers.submit(write_pieces, list(pieces), self._workspace, self._tags)
            self._tasks.append((future, list(entries)))
            self._waiting, self._waiting_bytes = [], 0

    def finish(self) -> list[Entry]:
        """Wait for every task. Completes `change`, and returns the rows for the log."""
        self._submit()
        failures, troubled = [], set()
        for future, entries in self._tasks:
            written = future.result()
            self.change.parts += written.parts
            for entry, (n_records, problems) in zip(entries, written.outcomes, strict=True):
                entry.n_records += n_records
                failures += [replace(entry, status="failed", reason=why, n_records=0) for why in problems]
                troubled.update([id(entry)] if problems else [])
        return [entry for entry in self.entries if entry.n_records or id(entry) not in troubled] + failures
