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
from biowarehouse.formats.streams import Member, members, printable
from biowarehouse.ingest.batches import Batch
from biowarehouse.ingest.bundles import Gathered, Spool, digest_of
from biowarehouse.ingest.inputs import Input
from biowarehouse.ingest.kinds import KINDS, recognise
from biowarehouse.ingest.load import Load, Request
from biowarehouse.ingest.report import Entry, IngestReport
from biowarehouse.jobs.workers import Workers
from biowarehouse.store.changes import Change, workspace
from biowarehouse.store.commit import commit
from biowarehouse.store.compact import merge_if_crowded
from biowarehouse.store.connection import dicts, limit_memory
from biowarehouse.store.folder import Folder
from biowarehouse.store.parts import file_digest, write_part
from biowarehouse.store.snapshot import Snapshot

_COMMIT_SECONDS = 10
_TASK_BYTES = (12 << 20, 24 << 20)
_TEXT_FIELDS = ("path", "member", "kind", "status", "reason")
_LOG = pa.schema(
    [(name, pa.string()) for name in _TEXT_FIELDS]
    + [("n_records", pa.int64()), ("key", pa.string()), ("load_time", pa.int64())]
)
_LATEST = "FROM stored.ingest_log QUALIFY load_time = max(load_time) OVER (PARTITION BY path)"
_SKIPPED = "not a kind of file that ingest recognises"
_UNKNOWN = f"{_SKIPPED}; if it is one of {', '.join(KINDS)}, say which with --as"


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
        return _Ingest(Request(snapshot, scratch, kind, name, options, stack), workers, spool, progress).run(inputs)


@contextmanager
def _logged(entry: Entry, batch: Batch) -> Iterator[None]:
    """An input's own fault ends that input only."""
    batch.entries.append(entry)
    try:
        yield
    except (FormatError, SettingError) as error:
        entry.status, entry.reason = "failed", printable(str(error))


class _Ingest:
    def __init__(self, request: Request, workers: Workers, spool: Spool, progress: Callable[[float], None]) -> None:
        self._request, self._workers, self._spool, self._progress = request, workers, spool, progress
        self._started = time.time_ns()
        self._report = IngestReport()
        db = request.snapshot.db
        # Sorted bytes rather than a set: there may be millions.
        keys = db.sql(f"SELECT DISTINCT key FROM ({_LATEST}) WHERE key IS NOT NULL ORDER BY key").to_arrow_table()
        self._known = np.concatenate([np.array([], "S32"), *(np.array(c.to_pylist(), "S32") for c in keys[0].chunks)])
        self._failed_before: dict[str, list[Entry]] = {}
        for row in dicts(db, f"SELECT * EXCLUDE (load_time) FROM ({_LATEST}) WHERE status = 'failed'"):
            self._failed_before.setdefault(row["key"], []).append(Entry(**row))

    def run(self, inputs: Sequence[Input]) -> IngestReport:
        total, done = sum(found.size for found in inputs) or 1, 0
        # Enough tasks to keep every worker busy to the end, but no more parts than that needs.
        task_bytes = int(np.clip(total // (self._workers.count * 12), *_TASK_BYTES))
        batch = Batch(self._workers, self._request.workspace, task_bytes)
        due = time.monotonic() + _COMMIT_SECONDS
        bundles: dict[tuple[str, str], list[Gathered]] = defaultdict(list)
        for found in inputs:
            read = self._read_file(found, batch, partial(self._on_read, done, total))
            batch.absorb(read)
            for kind, files in read.gathered.items():
                for root, file in files:
                    bundles[kind, root].append(file)
            done += found.size
            if time.monotonic() > due:
                spent = self._commit(batch)
                batch, due = batch.child(), time.monotonic() + max(_COMMIT_SECONDS, 10 * spent)
        self._spool.file.flush()
        n_bundles = Counter(kind for kind, _ in bundles)
        for (kind, root), bundle in bundles.items():
            self._read_bundle(kind, Path(root), bundle, n_bundles[kind] > 1, batch)
        self._commit(batch)
        return self._report

    def _on_read(self, done: int, total: int, position: int) -> None:
        self._progress((done + position) / total)

    def _read_file(self, found: Input, parent: Batch, on_read: Callable[[int], None]) -> Batch:
        batch = parent.child()
        try:
            digest, file = file_digest(found.path), found.path.open("rb")
        except OSError as error:
            batch.entries.append(Entry(found.label, None, None, "failed", f"cannot be read ({error.strerror})"))
            return batch
        with file:
            # The name counts: it can give a PubMed file its place, or an article its PMCID.
            key = xxh3_128_hexdigest(ascii((digest, found.path.name, self._request.kind)).encode())
            at = np.searchsorted(self._known, key.encode())
            if key.encode() in self._known[at : at + 1]:
                self._report.repeated += 1
                self._report.failures += self._failed_before.get(key, [])
                return batch
            try:
                for name, member in members(found.path, file):
                    entry = Entry(found.label, name or None, None, "loaded")
                    self._read_member(member, found, digest, entry, batch, lambda: on_read(file.tell()))
            except FormatError as error:
                batch = parent.child()
                batch.entries.append(Entry(found.label, None, None, "failed", str(error)))
        for kind, files in batch.gathered.items():
            strays = KINDS[kind].strays([file for _, file in files])
            files[:] = [(root, file) for root, file in files if file not in strays]
            batch.entries += [Entry(found.label, file.name, None, "skipped", _SKIPPED) for file in strays]
        kinds = {entry.kind for entry in batch.entries if entry.kind and entry.status == "loaded"}
        if any(batch.gathered.values()):
            return batch
        if kinds and not any(KINDS[kind].named for kind in kinds):
            for entry in batch.entries:
                entry.key = key
        elif found.named and all(entry.status == "skipped" for entry in batch.entries):
            batch.entries = [Entry(found.label, None, None, "failed", _UNKNOWN)]
        return batch

    def _read_member(
        self,
        member: Member | FormatError,
        found: Input,
        digest: str,
        entry: Entry,
        batch: Batch,
        on_piece: Callable[[], None],
    ) -> None:
        with _logged(entry, batch):
            if isinstance(member, FormatError):
                raise member
            member.sheet = self._request.options.get("sheet")
            load = Load(self._request, member, digest, Change())
            entry.kind = recognise(load, found.named and not member.name)
            bundle = KINDS[entry.kind].bundle if entry.kind else None
            if entry.kind and bundle and (root := bundle(load)):
                file = self._spool.set_aside(member, found.named and not member.name)
                batch.gathered.setdefault(entry.kind, []).append((root, file))
                batch.entries.pop()  # The bundle is logged as a whole.
            elif entry.kind and not bundle:
                self._read(load, entry, batch, on_piece)
            else:
                entry.status, entry.reason = "skipped", _SKIPPED

    def _read_bundle(self, kind: str, root: Path, files: list[Gathered], has_siblings: bool, batch: Batch) -> None:
        on_disk = Path(os.path.commonpath({file.path for file in files}))
        inside = str(root.relative_to(on_disk)) if on_disk in root.parents else None
        entry = Entry(str(on_disk), inside, kind, "loaded")
        with _logged(entry, batch):
            load = Load(self._request, Member(root, "", io.BytesIO()), digest_of(files), Change(), files, has_siblings)
            self._read(load, entry, batch, lambda: None)

    def _read(self, load: Load, entry: Entry, batch: Batch, on_piece: Callable[[], None]) -> None:
        own = batch.child()
        origin = ascii((load.member.filename, load.member.name, load.digest))
        pieces = KINDS[entry.kind or ""].read(load)
        for number, piece in enumerate(pieces or ()):
            own.tag(load.tags)
            own.add(replace(piece, origin=origin, number=number), entry)
            on_piece()
        own.change.extend(load.change)
        own.entries += [replace(entry, status="failed", reason=problem) for problem in load.problems]
        entry.n_records, entry.reason = 0 if pieces else load.n_records, "; ".join(load.notes) or None
        if "source" in load.tags:
            self._request.claimed.setdefault(load.tags["owner"].lower(), []).append(load.tags)
            self._request.written += load.change.parts
        batch.absorb(own)

    def _commit(self, batch: Batch) -> float:
        """Returns the seconds spent on the catalog."""
        entries = batch.finish()
        if not entries:
            return 0
        started, snapshot = time.monotonic(), self._request.snapshot
        log = pa.Table.from_pylist([vars(entry) | {"load_time": self._started} for entry in entries], _LOG)
        batch.change.parts += write_part(self._request.workspace, "ingest_log", [log])
        for entry in entries:
            self._report.add(entry)
        commit(snapshot.folder, batch.change, self._request.workspace)
        snapshot.refresh()
        merge_if_crowded(snapshot)
        return time.monotonic() - started
