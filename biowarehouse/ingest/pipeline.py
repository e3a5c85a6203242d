"""Stream each input through its reader and the workers, and commit whole files as they finish."""

import io
import os
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from xxhash import xxh3_128_hexdigest

from biowarehouse.errors import FormatError, SettingError, unknown
from biowarehouse.formats.streams import Member, NotAFileError, members, printable
from biowarehouse.ingest.batches import Batch
from biowarehouse.ingest.bundles import Spool, SpooledFile, digest_of
from biowarehouse.ingest.claims import AlreadyLoadedError
from biowarehouse.ingest.inputs import Input, opened
from biowarehouse.ingest.kinds import KINDS, recognise
from biowarehouse.ingest.load import Load, Request
from biowarehouse.ingest.log import Log
from biowarehouse.ingest.profiles.coverage import coverage_note
from biowarehouse.ingest.readings import ReadingsByOwner
from biowarehouse.ingest.replacing import record_readings
from biowarehouse.ingest.report import Entry, IngestReport
from biowarehouse.parallel.workers import Workers
from biowarehouse.store.changes import Change, workspace
from biowarehouse.store.commit import commit
from biowarehouse.store.compact import merge_if_crowded
from biowarehouse.store.connection import column, limit_memory, rows, value
from biowarehouse.store.folder import Folder
from biowarehouse.store.snapshot import Snapshot

_COMMIT_SECONDS = 10
_TASK_BYTES = (12 << 20, 24 << 20)
_SKIPPED = "not a kind of file that ingest recognises"
_UNKNOWN = f"{_SKIPPED}; if it is one of {', '.join(KINDS)}, say which with --as"
_REPEATED = "already loaded, from another path"
_UNMATCHED = "SELECT used_in, sum(n_labels), sum(n_texts) FROM unmatched_taxa GROUP BY ALL ORDER BY 1 DESC"
_N_SUPERSEDED = "SELECT count(*) FROM stored.superseded"
_N_NEW_SUPERSEDED = f"{_N_SUPERSEDED} ASOF JOIN new_ranges ON record >= start WHERE record < stop"


def ingest(
    folder: Folder,
    inputs: Sequence[Input],
    kind: str | None,
    name: str | None,
    options: Mapping[str, str],
    workers: Workers,
    progress: Callable[[float], None],
) -> IngestReport:
    if kind is not None and kind not in KINDS:
        raise unknown("kind", kind, KINDS)
    for option in options:
        if kind is None:
            raise SettingError(f"The option {option!r} belongs to one kind of file. Say which with --as.")
        if option not in KINDS[kind].options:
            raise unknown(f"option of {kind}", option, KINDS[kind].options)
    with ExitStack() as stack:
        snapshot, scratch = stack.enter_context(Snapshot(folder)), stack.enter_context(workspace(folder))
        spool = Spool(stack.enter_context((scratch / "spool").open("wb")))
        limit_memory(snapshot.db)
        request = Request(snapshot, scratch, kind, name, options, stack, ReadingsByOwner(snapshot, scratch))
        return _Ingest(request, workers, spool, progress).run(inputs)


@contextmanager
def _logged(entry: Entry, batch: Batch) -> Iterator[None]:
    """Log an input, and turn an error in reading it into its status, so that the other inputs are still loaded."""
    batch.entries.append(entry)
    try:
        yield
    except AlreadyLoadedError as error:
        entry.status, entry.reason, entry.is_repeat = "skipped", printable(str(error)), True
    except NotAFileError as error:
        entry.status, entry.reason = "skipped", str(error)
    except (FormatError, SettingError) as error:
        entry.status, entry.reason, entry.n_records = "failed", printable(str(error)), 0


class _Ingest:
    def __init__(self, request: Request, workers: Workers, spool: Spool, progress: Callable[[float], None]) -> None:
        self._request, self._workers, self._spool, self._progress = request, workers, spool, progress
        self._report, self._log = IngestReport(), Log(request.snapshot.db)
        self._n_superseded = value(request.snapshot.db, _N_SUPERSEDED)
        self._records: list[range] = []
        self._profiles: set[str] = set()  # Those that this command has written.

    def run(self, inputs: Sequence[Input]) -> IngestReport:
        total, done = sum(given.size for given in inputs) or 1, 0
        # Enough tasks to keep every worker busy to the end, but no more parts than that needs.
        task_bytes = int(np.clip(total // (self._workers.count * 12), *_TASK_BYTES))
        batch = Batch(self._workers, self._request.workspace, task_bytes)
        due = time.monotonic() + _COMMIT_SECONDS
        bundles: dict[tuple[str, str], list[SpooledFile]] = defaultdict(list)
        for given in inputs:
            read = self._read_file(given, batch, partial(self._on_read, done, total))
            batch.merge(read)
            self._request.readings.keep()
            for kind, files in read.spooled.items():
                for root, file in files:
                    bundles[kind, root].append(file)
            done += given.size
            if time.monotonic() > due:
                spent = self._commit(batch)
                batch, due = batch.child(), time.monotonic() + max(_COMMIT_SECONDS, 10 * spent)
        self._spool.file.flush()
        n_bundles = Counter(kind for kind, _ in bundles)
        for (kind, root), bundle in bundles.items():
            self._read_bundle(kind, Path(root), bundle, n_bundles[kind] > 1, batch)
        self._commit(batch)
        self._count_superseded()
        self._count_unmatched()
        self._note_profiles()
        return self._report

    def _on_read(self, done: int, total: int, position: int) -> None:
        self._progress(min(1, (done + position) / total))

    def _read_file(self, given: Input, parent: Batch, on_read: Callable[[int], None]) -> Batch:
        batch = parent.child()
        if given.skipped:
            batch.entries.append(Entry(given.label, None, None, "skipped", given.skipped))
            return batch
        with ExitStack() as stack:
            try:
                given, file, digest = stack.enter_context(opened(given, self._request.workspace))
            except OSError as error:
                batch.entries.append(Entry(given.label, None, None, "failed", f"cannot be read ({error.strerror})"))
                return batch
            # The file's name is in the key: it can give a PubMed file its sequence number, or an article its PMCID.
            key = xxh3_128_hexdigest(ascii((digest, given.path.name, self._request.kind)).encode())
            if self._log.has(key):
                self._report.failures += self._log.failures(key)
                if self._log.has_at(key, given.label):
                    self._report.repeated += 1
                else:
                    batch.entries.append(Entry(given.label, None, None, "skipped", _REPEATED, key=key, is_repeat=True))
                return batch
            try:
                for name, member in members(given.path, file, is_on_disk=not given.is_read_once):
                    entry = Entry(given.label, name or None, None, "loaded")
                    self._read_member(member, given, digest, entry, batch, lambda: on_read(file.tell()))
            except FormatError as error:
                self._request.readings.undo()
                batch = parent.child()
                batch.entries.append(Entry(given.label, None, None, "failed", str(error)))
        for kind, files in batch.spooled.items():
            unbundled = KINDS[kind].unbundled([file for _, file in files])
            files[:] = [(root, file) for root, file in files if file not in unbundled]
            batch.entries += [Entry(given.label, file.name, None, "skipped", _SKIPPED) for file in unbundled]
        kinds = {entry.kind for entry in batch.entries if entry.kind and entry.status == "loaded"}
        if any(batch.spooled.values()):
            return batch
        if kinds and not any(KINDS[kind].named for kind in kinds):
            for entry in batch.entries:
                entry.key = key
        elif given.named and all(entry.status == "skipped" and not entry.is_repeat for entry in batch.entries):
            batch.entries = [Entry(given.label, None, None, "failed", _UNKNOWN)]
        elif not batch.entries:
            batch.entries.append(Entry(given.label, None, None, "skipped", "an archive without any file"))
        return batch

    def _read_member(
        self,
        member: Member | FormatError,
        given: Input,
        digest: str,
        entry: Entry,
        batch: Batch,
        on_piece: Callable[[], None],
    ) -> None:
        with _logged(entry, batch):
            if isinstance(member, FormatError):
                raise member
            member.sheet = self._request.options.get("sheet")
            load = Load(self._request, member, digest, Change(), was_named=given.named and not member.name)
            entry.kind = recognise(load, load.was_named)
            bundle = KINDS[entry.kind].bundle if entry.kind else None
            if entry.kind and bundle and (root := bundle(load)):
                file = self._spool.add(member, load.was_named)
                batch.spooled.setdefault(entry.kind, []).append((root, file))
                batch.entries.pop()  # The bundle is logged as a whole.
            elif entry.kind and not bundle:
                self._run_reader(load, entry, batch, on_piece)
            else:
                entry.status, entry.reason = "skipped", _SKIPPED

    def _read_bundle(self, kind: str, root: Path, files: list[SpooledFile], has_siblings: bool, batch: Batch) -> None:
        on_disk = Path(os.path.commonpath({file.path for file in files}))
        inside = str(root.relative_to(on_disk)) if on_disk in root.parents else None
        entry = Entry(str(on_disk), inside, kind, "loaded", n_files=len(files))
        with _logged(entry, batch):
            load = Load(self._request, Member(root, "", io.BytesIO()), digest_of(files), Change(), files, has_siblings)
            # A file that could not even be spooled is missing from the bundle.
            failures = (row for row in (*self._report.failures, *batch.entries) if row.status == "failed")
            missing = [str(row) for row in failures if root in Path(row.path, row.member or "").parents]
            self._run_reader(load, entry, batch, lambda: None, missing)

    def _run_reader(
        self, load: Load, entry: Entry, batch: Batch, on_piece: Callable[[], None], missing: Sequence[str] = ()
    ) -> None:
        file_batch, kind = batch.child(), KINDS[entry.kind or ""]
        origin = ascii((load.member.filename, load.member.name, load.digest))
        load.reader_version = self._log.versions[entry.kind]
        pieces = kind.read(load)
        for number, piece in enumerate(pieces or ()):
            file_batch.tag(load.tags)
            file_batch.add(replace(piece, origin=origin, number=number, reader_version=load.reader_version), entry)
            on_piece()
        file_batch.change.extend(load.change)
        file_batch.fail(entry, load.problems)
        entry.n_records = 0 if pieces else load.n_records
        entry.origin = origin if entry.kind in ("jats", "pubmed") else None
        entry.note(*load.notes)
        if load.claims:
            record_readings(load, entry, file_batch, missing, kind.rebuilds)
        batch.merge(file_batch)

    def _commit(self, batch: Batch) -> float:
        """Commit the batch, and return the seconds that committing took."""
        entries = batch.finish()
        if not entries:
            return 0
        started, snapshot = time.monotonic(), self._request.snapshot
        batch.change.parts += self._log.write(entries, self._request.workspace)
        for entry in entries:
            self._report.add(entry)
        self._records += filter(None, batch.records)
        written = (part for part in batch.change.parts if part.table_name == "profile_samples")
        self._profiles.update(str(part.owner).partition(":")[2] for part in written)
        commit(snapshot.folder, batch.change, self._request.workspace)
        snapshot.refresh()
        merge_if_crowded(snapshot)
        return time.monotonic() - started

    def _count_unmatched(self) -> None:
        """What came before a taxonomy, or along with it, is matched to it only by the commit."""
        if self._report.loaded["taxdump"]:
            for name, n_labels, n_texts in rows(self._request.snapshot.db, _UNMATCHED):
                note = f"{n_labels:,} labels and {n_texts:,} texts find no species; unmatched_taxa lists them"
                self._report.notes.insert(0, Entry(name, None, None, "loaded", note))

    def _note_profiles(self) -> None:
        """A profile's taxa are matched by the commit, and again by that of any later taxonomy."""
        db = self._request.snapshot.db
        if self._report.loaded["taxdump"]:
            self._profiles.update(column(db, "SELECT DISTINCT profile FROM stored.profile_samples"))
        for name in sorted(self._profiles):
            self._report.notes.append(Entry(f"profile {name}", None, "profile", "loaded", coverage_note(db, name)))

    def _count_superseded(self) -> None:
        db, report = self._request.snapshot.db, self._report
        if self._records and (n_more := value(db, _N_SUPERSEDED) - self._n_superseded) > 0:
            ranges = {end: [getattr(records, end) for records in self._records] for end in ("start", "stop")}
            db.register("new_ranges", pa.table(ranges))
            report.not_in_force = value(db, _N_NEW_SUPERSEDED)
            report.superseded = max(0, n_more - report.not_in_force)
