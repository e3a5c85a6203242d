"""Stream each input through its reader and the workers, and commit whole files as they finish."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
from xxhash import xxh3_128_hexdigest

from biowarehouse.errors import FormatError, SettingError, unknown
from biowarehouse.formats.streams import Member, members
from biowarehouse.ingest.batches import Batch
from biowarehouse.ingest.inputs import Input
from biowarehouse.ingest.kinds import KINDS
from biowarehouse.ingest.load import Load, Request
from biowarehouse.ingest.report import Entry, IngestReport
from biowarehouse.jobs.workers import Workers
from biowarehouse.store.changes import workspace
from biowarehouse.store.commit import commit
from biowarehouse.store.compact import merge_if_crowded
from biowarehouse.store.connection import dicts, limit_memory
from biowarehouse.store.folder import Folder
from biowarehouse.store.parts import file_digest, write_part
from biowarehouse.store.snapshot import Snapshot

_COMMIT_SECONDS = 10
_TASK_BYTES = (8 << 20, 48 << 20)
_TEXT_FIELDS = ("path", "member", "kind", "status", "reason")
_LOG = pa.schema(
    [(name, pa.string()) for name in _TEXT_FIELDS]
    + [("n_records", pa.int64()), ("key", pa.string()), ("load_time", pa.int64())]
)
_LATEST = "FROM stored.ingest_log QUALIFY load_time = max(load_time) OVER (PARTITION BY path)"
_UNKNOWN = (
    f"not a kind of file that ingest recognises; if it is one of {', '.join(KINDS)}, say which with --as"
)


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
    with Snapshot(folder) as snapshot, workspace(folder) as scratch:
        limit_memory(snapshot.db)
        return _Ingest(Request(snapshot, scratch, kind, name, options), workers, progress).run(inputs)


class _Ingest:
    def __init__(self, request: Request, workers: Workers, progress: Callable[[float], None]) -> None:
        self._request, self._workers, self._progress = request, workers, progress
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
        task_bytes = int(np.clip(total // (self._workers.count * 8), *_TASK_BYTES))
        batch = Batch(self._workers, self._request.workspace, task_bytes)
        due = time.monotonic() + _COMMIT_SECONDS
        for found in inputs:
            batch.absorb(self._read_file(found, batch, lambda at, done=done: self._progress((done + at) / total)))  # type: ignore[misc]
            done += found.size
            if time.monotonic() > due:
                spent = self._commit(batch)
                batch, due = batch.child(), time.monotonic() + max(_COMMIT_SECONDS, 10 * spent)
        self._commit(batch)
        return self._report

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
                    entry = Entry(found.label, name.encode(errors="replace").decode() or None, None, "loaded")
                    own = batch.child()
                    for _ in self._read_member(member, found, digest, entry, own):
                        on_read(file.tell())
                    batch.absorb(own) if entry.status == "loaded" else None
                    batch.entries.append(entry)
            except FormatError as error:
                batch = parent.child()
                batch.entries.append(Entry(found.label, None, None, "failed", str(error)))
        kinds = {entry.kind for entry in batch.entries if entry.status == "loaded"}
        if kinds and not any(KINDS[kind].named for kind in kinds if kind):
            for entry in batch.entries:
                entry.key = key
        elif found.named and all(entry.status == "skipped" for entry in batch.entries):
            batch.entries = [Entry(found.label, None, None, "failed", _UNKNOWN)]
        return batch

    def _read_member(
        self, member: Member | FormatError, found: Input, digest: str, entry: Entry, batch: Batch
    ) -> Iterator[None]:
        """Fill in `entry` and `batch`, yielding after each piece."""
        try:
            if isinstance(member, FormatError):
                raise member
            load = Load(self._request, member, digest, batch.change)
            entry.kind = self._recognise(load, found)
            if entry.kind is None:
                entry.status, entry.reason = "skipped", "not a kind of file that ingest recognises"
                return
            origin = ascii((member.filename, member.name, digest))
            for number, piece in enumerate(KINDS[entry.kind].read(load)):
                batch.tags = load.tags
                batch.add(replace(piece, origin=origin, number=number), entry)
                yield
            entry.n_records, entry.reason = load.n_records, "; ".join(load.notes) or None
            if load.tags:
                self._request.claimed.setdefault(load.tags["owner"].lower(), load.source)
        except (FormatError, SettingError) as error:
            entry.status, entry.reason = "failed", str(error)

    def _recognise(self, load: Load, found: Input) -> str | None:
        filename = load.member.filename.lower()
        if filename.startswith((".", "~$")) and (load.member.name or not found.named):
            return None  # What macOS and Office leave beside the real files.
        kind = self._request.kind or next((name for name, kind in KINDS.items() if kind.recognises(load)), None)
        if kind is None and filename.endswith((".xml", ".nxml")):
            holds = f"its root is <{load.root}>" if load.root else "not XML" if load.member.head else "empty"
            raise FormatError(f"line 1: {holds}, where an article or NLM's records were expected; fetch it again")
        return kind

    def _commit(self, batch: Batch) -> float:
        """Returns the seconds spent on the catalog."""
        entries = batch.finish()
        if not entries:
            return 0
        started, snapshot, now = time.monotonic(), self._request.snapshot, time.time_ns()
        log = pa.Table.from_pylist([vars(entry) | {"load_time": now} for entry in entries], _LOG)
        batch.change.parts += write_part(self._request.workspace, "ingest_log", [log])
        for entry in entries:
            self._report.add(entry)
        commit(snapshot.folder, batch.change, self._request.workspace)
        snapshot.refresh()
        merge_if_crowded(snapshot)
        return time.monotonic() - started
