"""What an ingest command did."""

from collections import Counter
from collections.abc import Sequence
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
    n_deletions: int = 0
    n_files: int = 1
    replaced: str | None = None
    origin: str | None = None
    is_repeat: bool = False  # Whether it was skipped because it is loaded.
    has_failures: bool = False  # Whether other rows of the log list records of this file that failed.

    @property
    def place(self) -> str:
        return f"{self.path}{f' ({self.member})' if self.member else ''}"

    def note(self, *notes: str) -> None:
        if notes:
            self.reason = "; ".join(filter(None, (self.reason, *notes)))

    def failure(self, reason: str) -> "Entry":
        """The row for one of its records that could not be read."""
        return Entry(self.path, self.member, self.kind, "failed", reason, key=self.key, n_files=0)

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


@dataclass
class IngestReport:
    loaded: Counter[str] = field(default_factory=Counter)  # Records, by kind of file.
    repeated: int = 0  # Files that were loaded before.
    skipped: int = 0  # Files of no known kind in folders and archives, links, and hidden folders.
    notes: list[Entry] = field(default_factory=list)
    failures: list[Entry] = field(default_factory=list)
    replaced: list[Entry] = field(default_factory=list)  # Files whose rows took the place of other rows.
    deletions: int = 0  # Among the loaded records of PubMed.
    not_in_force: int = 0  # Loaded records that another record replaces or deletes.
    superseded: int = 0  # Earlier records that these have replaced or deleted.

    def add(self, entry: Entry) -> None:
        if entry.status == "failed":
            self.failures.append(entry)
        elif entry.is_repeat:
            self.repeated += 1
            if entry.kind:  # A copy of what a name holds, where the user may have meant to add rows.
                self.notes.append(entry)
        elif entry.status == "skipped":
            self.skipped += entry.n_files
        else:
            self.loaded[entry.kind or ""] += entry.n_records
            self.deletions += entry.n_deletions
            if entry.reason:
                self.notes.append(entry)
            if entry.replaced:
                self.replaced.append(entry)

    def merge(self, other: "IngestReport") -> None:
        """Count what another command did as part of this one."""
        self.loaded.update(other.loaded)
        for name in IngestReport.__dataclass_fields__.keys() - {"loaded"}:
            setattr(self, name, getattr(self, name) + getattr(other, name))

    def __str__(self) -> str:
        counts = ", ".join(f"{count:,} {kind}" for kind, count in self.loaded.items())
        totals = {
            "Of those, deletions: {:,}.": self.deletions,
            "Of those, replaced or deleted by another record: {:,}.": self.not_in_force,
            "Earlier records replaced or deleted: {:,}.": self.superseded,
            "Files already loaded: {:,}.": self.repeated,
            "Files skipped: {:,}; ingest_log says why.": self.skipped,
        }
        lines = [f"Loaded records: {counts}." if counts else "Loaded nothing new."]
        lines += [line.format(count) for line, count in totals.items() if count]
        lines += _first([f"Replaced: {entry.place}: {entry.replaced}." for entry in self.replaced], "replacements")
        return "\n".join(lines + _first([f"Note: {note}" for note in self.notes], "notes"))


def _first(lines: Sequence[str], what: str) -> list[str]:
    rest = [f"And {len(lines) - _SHOWN:,} more {what}, which ingest_log lists."] if len(lines) > _SHOWN else []
    return [*lines[:_SHOWN], *rest]


class IngestError(WarehouseError):
    """Some input could not be read. Everything else has been loaded.

    Attributes
    ----------
    report
        What `ingest` or `fetch` would have returned. Its `failures` have each file's `path` and `reason`.

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("cut_short.xml").write_text("<PubmedArticleSet><PubmedArticle>")
    >>> try:
    ...     Warehouse("scratch").ingest("cut_short.xml")
    ... except IngestError as error:
    ...     print([Path(failure.path).name for failure in error.report.failures])
    ['cut_short.xml']
    """

    def __init__(self, report: IngestReport) -> None:
        self.report = report
        shown = "".join(f"\n  {line}" for line in _first(list(map(str, report.failures)), "failures"))
        super().__init__(f"{len(report.failures):,} failed, and ingest_log lists each with its reason:{shown}")
