"""What every source's fetch shares: its folder of downloads, running its plan, ingesting, and the report."""

import fcntl
import filecmp
import textwrap
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

from biowarehouse.errors import WarehouseError
from biowarehouse.fetch.services.client import Client
from biowarehouse.fetch.source import Source, Step
from biowarehouse.ingest.report import Entry, IngestError, IngestReport
from biowarehouse.progress import Reporter
from biowarehouse.store.folder import Folder, held
from biowarehouse.store.snapshot import Snapshot

T = TypeVar("T")
Item = TypeVar("Item")

LARGE_BYTES = 10**9  # From here on, or from an hour of requests, a fetch is confirmed.
_LONG_SECONDS = 3600
_SHOWN = 5
PREPARED = "prepared"  # A subfolder for files that were made from a download. They are never kept.


@dataclass
class FetchReport(IngestReport):
    planned: list[str] = field(default_factory=list)  # What there was to download, with its size.
    planned_bytes: int = 0  # An estimate.
    remarks: list[str] = field(default_factory=list)  # What was there already, or was left out.
    left_out: Counter[str] = field(default_factory=Counter)  # By reason. The view fetch_log lists each item.
    is_dry_run: bool = False

    def __str__(self) -> str:
        if self.is_dry_run:
            planned = [f"Would download {plan}." for plan in self.planned]
            return "\n".join(self.remarks + (planned or ["Nothing to download."]))
        return "\n".join([super().__str__(), *self.remarks])


@dataclass
class Transfer:
    """One fetch command."""

    snapshot: Snapshot  # Its own, so that no table that the user has registered can stand in for ours.
    client: Client
    reporter: Reporter
    ingest: Callable[..., IngestReport]
    keep: bool
    confirm: Callable[[], bool] | None
    report: FetchReport
    started: datetime = field(default_factory=lambda: datetime.now(UTC).replace(tzinfo=None))
    unlogged: list[tuple[str, str, str]] = field(default_factory=list)  # Item, status and reason, for fetch_log.
    _examples: dict[str, list[object]] = field(default_factory=dict)  # The first items left out for each reason.

    @property
    def folder(self) -> Folder:
        return self.snapshot.folder

    def current(self) -> Snapshot:
        self.snapshot.refresh()
        return self.snapshot

    def progress(self, label: str) -> AbstractContextManager[Callable[[float], None]]:
        """A progress bar. The catalog is released meanwhile, since a fetch may last for days."""
        self.snapshot.release()
        return self.reporter.bar(label)

    def run(self, source: Source) -> None:
        """Announce each step of the source's plan, and perform it unless this is a dry run."""
        with self._downloads(source.folder_name) as downloads:
            for step in source.plan(self, downloads):
                self._announce(step)
                if not self.report.is_dry_run:
                    step.perform()

    @contextmanager
    def _downloads(self, source: str) -> Iterator[Path]:
        """A source's folder, for one fetch at a time. After a failure, what is in it stays for the next."""
        path = self.folder.work / "downloads" / source
        self.make_folder(path)
        with ExitStack() as stack:
            try:
                stack.enter_context(held(path, fcntl.LOCK_EX | fcntl.LOCK_NB))
            except BlockingIOError:
                raise WarehouseError(f"Another fetch of {source} is at work on this warehouse. Wait for it.") from None
            _clear(path, Path.is_symlink)
            yield path
            if not self.report.is_dry_run and not self.report.failures:
                _clear(path, Path.is_file)

    def make_folder(self, path: Path) -> None:
        """Refuses a symbolic link, which in someone else's warehouse could lead our writes and deletions outside."""
        if path.resolve() != path:
            raise WarehouseError(f"{path} leads through a link to {path.resolve()}. Remove the link.")
        path.mkdir(parents=True, exist_ok=True)

    def _announce(self, step: Step) -> None:
        """Say what is about to be downloaded, and ask for confirmation if it is large."""
        n_bytes, seconds = step.n_bytes, step.seconds
        plan = f"{step.description}: {'size unknown' if n_bytes is None else f'about {_size(n_bytes)}'}"
        if seconds > 90:
            plan += f", in {f'{seconds / 3600:.1f} hours' if seconds > 5400 else f'{seconds / 60:.0f} minutes'} or more"
        self.report.planned.append(plan)
        self.report.planned_bytes += int(n_bytes or 0)
        if self.report.is_dry_run:
            return
        self.reporter.note(f"To download: {plan}.")
        if self.confirm and ((n_bytes or 0) >= LARGE_BYTES or seconds >= _LONG_SECONDS) and not self.confirm():
            raise WarehouseError("Stopped before that download.")

    def map_in_threads(self, label: str, work: Callable[[Item], T], items: Sequence[Item], threads: int) -> list[T]:
        """Work on several items at once, under a progress bar."""
        with self.progress(label) as progress:
            return self.client.map_in_threads(work, items, threads, progress)

    def load(
        self, files: Sequence[Path], kind: str | None = None, options: Mapping[str, str] | None = None, **more: Any
    ) -> list[Entry]:
        """Ingest files, then delete or keep them. Returns what could not be read, which the report has too."""
        if not files:
            return []
        self.snapshot.release()  # Or this reader would keep replaced parts alive.
        try:
            done = self.ingest(files, kind, options, **more)
        except IngestError as error:
            done = error.report
        self.report.merge(done)
        self.unlogged += [(Path(entry.path).name, "failed", entry.reason or "") for entry in done.failures]
        self.keep_or_delete(files)
        return done.failures

    def keep_or_delete(self, files: Sequence[Path]) -> None:
        for file in files:
            if self.keep and file.parent.name != PREPARED:
                file.replace(self._place_to_keep(file))
            else:
                file.unlink()

    def _place_to_keep(self, file: Path) -> Path:
        """A kept file is the user's. If its name is taken by other content, the new one goes in a numbered folder."""
        folder = self.folder.root / "downloads" / file.parent.name
        places = (folder / ("" if number == 1 else str(number)) / file.name for number in count(1))
        place = next(place for place in places if _is_free_for(place, file))
        self.make_folder(place.parent)
        return place

    def within_limit(self, items: Sequence[T], limit: int | None, noun: str) -> Sequence[T]:
        """The items within `--limit`. The report counts the others."""
        if limit and len(items) > limit:
            self.remark(f"Beyond --limit: {counted(len(items) - limit, noun)}.")
        return items[:limit]

    def note_done(self, n_done: int, total: int, things: str) -> None:
        """After each batch but the last, for a log that shows no progress bars."""
        if n_done < total:
            self.reporter.note(f"Done: {n_done:,} of {total:,} {things}.")

    def remark(self, text: str, examples: Sequence[object] = (), total: int = 0) -> None:
        """Add a line to the report. Give `total` if `examples` are only the first of more."""
        total = total or len(examples)
        shown = ", ".join(map(str, examples[:_SHOWN])) + (", ..." if total > _SHOWN else "")
        self.report.remarks.append(f"{text}: {total:,} ({shown})." if total else text)

    def skip(self, reason: str, items: Sequence[object]) -> None:
        """Account for items that were asked for and are left out. Unlike failures, they do not fail the command."""
        if items:
            self.report.left_out[reason] += len(items)
            self._examples[reason] = [*self._examples.get(reason, ()), *items[:_SHOWN]][:_SHOWN]
            self.unlogged += [(str(item), "skipped", reason) for item in items]

    def remark_on_skipped(self) -> None:
        for reason, total in self.report.left_out.items():
            self.remark(reason, self._examples[reason], total)
        if not self.report.is_dry_run and max(self.report.left_out.values(), default=0) > _SHOWN:
            self.remark("The view fetch_log lists them all.")

    def fail(self, what: str, error: WarehouseError) -> None:
        """One item could not be downloaded. The rest goes on, and the command fails at its end."""
        self.report.failures.append(Entry(textwrap.shorten(what, 160), None, None, "failed", str(error)))
        self.unlogged.append((what, "failed", str(error)))


def _is_free_for(place: Path, file: Path) -> bool:
    if place.is_symlink() or place.parent.is_file():
        return False
    return not place.exists() or (place.is_file() and filecmp.cmp(place, file, shallow=False))


def _clear(folder: Path, is_unwanted: Callable[[Path], bool]) -> None:
    for path in filter(is_unwanted, list(folder.iterdir())):
        path.unlink()


def _size(n_bytes: float) -> str:
    unit, scale = next((pair for pair in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6)) if n_bytes >= pair[1]), ("kB", 1e3))
    return f"{max(1, n_bytes / scale):.{int(n_bytes < 10 * scale and scale > 1e3)}f} {unit}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def chunks(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[at : at + size] for at in range(0, len(items), size)]
