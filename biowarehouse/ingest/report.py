"""What an ingest command did."""

from collections import Counter
from dataclasses import dataclass, field

from biowarehouse.errors import WarehouseError

_SHOWN = 10


@dataclass
class Entry:
    """A row of `ingest_log`."""

    path: str
    member: str | None
    kind: str | None
    status: str
    reason: str | None = None
    n_records: int = 0
    key: str | None = None

    def __str__(self) -> str:
        return f"{self.path}{f' ({self.member})' if self.member else ''}: {self.reason}"


@dataclass
class IngestReport:
    loaded: Counter[str] = field(default_factory=Counter)  # Records, by kind of file.
    repeated: int = 0  # Files that were loaded before.
    skipped: int = 0  # Files of no known kind, in folders and archives.
    notes: list[Entry] = field(default_factory=list)
    failures: list[Entry] = field(default_factory=list)

    def add(self, entry: Entry) -> None:
        if entry.status == "failed":
            self.failures.append(entry)
        elif entry.status == "skipped":
            self.skipped += 1
        else:
            self.loaded[entry.kind or ""] += entry.n_records
            if entry.reason:
                self.notes.append(entry)

    def __str__(self) -> str:
        counts = ", ".join(f"{count:,} {kind}" for kind, count in self.loaded.items())
        lines = [f"Loaded records: {counts}." if counts else "Loaded nothing new."]
        if self.repeated:
            lines.append(f"Files already loaded: {self.repeated:,}.")
        if self.skipped:
            lines.append(f"Files skipped: {self.skipped:,}; ingest_log says why.")
        return "\n".join(lines + [f"Note: {note}" for note in self.notes[:_SHOWN]])


class IngestError(WarehouseError):
    """Some input could not be read. Everything else has been loaded; `report` says what."""

    def __init__(self, report: IngestReport) -> None:
        self.report = report
        shown = "".join(f"\n  {failure}" for failure in report.failures[:_SHOWN])
        super().__init__(f"{len(report.failures):,} failed, and ingest_log lists each with its reason:{shown}")
