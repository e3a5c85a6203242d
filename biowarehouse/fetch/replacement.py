"""Load a release in place of the one fetched before, and never in place of what the user has ingested."""

import glob
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq

from biowarehouse.errors import FormatError, SettingError
from biowarehouse.fetch import ledger
from biowarehouse.fetch.services.addresses import without_credentials
from biowarehouse.fetch.services.client import MissingError
from biowarehouse.fetch.services.files import RemoteFile, download, probe, published_md5
from biowarehouse.fetch.source import Step
from biowarehouse.fetch.sources.releases import NamedSource, RankedSource, ReleaseFile, ReleaseSource
from biowarehouse.fetch.transfer import Transfer
from biowarehouse.ingest.readings import is_outdated
from biowarehouse.store import names
from biowarehouse.store.connection import value
from biowarehouse.store.parts import Part

_MIN_SIZE_RATIO = 0.75  # Releases grow, so a current one that has shrunk more than this is probably cut short.
_LAST_INGESTED = "SELECT arg_max(path, load_time) FROM stored.ingest_log WHERE kind = $kind AND status = 'loaded'"


@dataclass(frozen=True)
class _FetchedRelease:
    """A row of `releases`, with the part that holds it."""

    part: Part
    source: str
    release: str | None
    address: str
    stamp: str | None
    checksum: str
    n_bytes: int

    @property
    def owner(self) -> str:
        return self.part.owner or ""


class Replacement:
    """What one set holds before a fetch, and the decision whether a release takes its place."""

    def __init__(self, source: ReleaseSource, transfer: Transfer, downloads: Path) -> None:
        self._source, self._transfer, self._downloads = source, transfer, downloads
        self._name = source.set_name and names.require_valid(source.set_name)
        snapshot = transfer.current()
        self._parts = [part for part in snapshot.parts(source.table) if self._belongs(part)]
        self._fetched = self._read_fetched_release()
        # What an older reader loaded is fetched again, even if the file is the same.
        self._is_current = self._fetched is not None and not is_outdated(snapshot.db, self._fetched.owner)
        self._last_ingested: str = value(snapshot.db, _LAST_INGESTED, kind=source.kind) or ""
        self._users_parts = [part for part in self._parts if not self._was_fetched(part)]
        if self._name and self._users_parts:
            raise SettingError(
                f"The set {self._name!r} came from {self._users_parts[0].source}. "
                "Give another --name, or drop that one first."
                if isinstance(source, NamedSource)
                else f"The loaded {self._name} is one that you ingested yourself. To replace it, drop it first."
            )
        if self._name and self._parts:  # Names ignore letter case, and keep their first spelling.
            self._name = (self._parts[0].owner or "").partition(":")[2]

    def plan(self) -> Iterator[Step]:
        """Yield the download from the first address that has the file, unless that release is loaded."""
        absences = []
        for file in self._source.files():
            if file.release and file.is_immutable and self._is_loaded(file):
                return
            try:
                remote = probe(self._transfer.client, file.url)
            except MissingError as error:
                absences.append(str(error))
                continue
            if file.has_md5:
                remote = replace(remote, md5=published_md5(self._transfer.client, file.url))
            url, old = without_credentials(file.url), self._fetched
            if old and self._is_current and remote.stamp and (url, remote.stamp) == (old.address, old.stamp):
                self._remark_on_loaded()
            else:
                yield Step(f"{self._title(file.release)}, from {url}", remote.size, partial(self._fetch, file, remote))
            return
        raise MissingError(f"{' '.join(absences)} Check the name and the release.")

    def _belongs(self, part: Part) -> bool:
        """Whether a part is of this set; for a source without a set name, of any of its releases."""
        kind, _, name = (part.owner or "").partition(":")
        return kind == self._source.owner_kind and (self._name or name).lower() == name.lower()

    def _read_fetched_release(self) -> _FetchedRelease | None:
        columns = [field.name for field in fields(_FetchedRelease)[1:]]
        for part in reversed(list(filter(self._belongs, self._transfer.snapshot.parts("releases")))):
            (row,) = pq.ParquetFile(self._transfer.folder.root / part.path).read(columns).to_pylist()
            if row["source"] == self._source.label:
                return _FetchedRelease(part, **row)
        return None

    def _was_fetched(self, part: Part) -> bool:
        """`releases` alone cannot tell, since it lacks the row if a fetch died just after its ingest."""
        if part.source:
            return self._is_download(part.source)
        is_recorded = self._fetched is not None and self._fetched.owner == part.owner
        return is_recorded or (self._name is not None and self._is_download(self._last_ingested))

    def _is_download(self, path: str) -> bool:
        """Whether a file lay in this source's downloads, wherever the warehouse then was."""
        return f"/{self._downloads.relative_to(self._transfer.folder.root)}/" in path

    def _is_loaded(self, file: ReleaseFile) -> bool:
        """Whether a named release needs no download. If so, the report says why."""
        source, old = self._source, self._fetched
        rank = source.rank(file, None) if isinstance(source, RankedSource) else None
        if rank is not None and self._yields_to_users(rank):
            return True
        if not old or not self._is_current or old.release != file.release:
            return False
        own_ranks = [self._rank_of(part) for part in self._parts if part.owner == old.owner and self._users_parts]
        if not own_ranks or not self._yields_to_users(max(own_ranks)):  # The user may have ingested a newer one since.
            self._remark_on_loaded()
        return True

    def _yields_to_users(self, rank: int) -> bool:
        """Whether the user has ingested this release or a newer one. A pin that would not be in force is refused."""
        source = self._source
        assert isinstance(source, RankedSource)
        newer = [part.owner for part in self._users_parts if self._rank_of(part) > rank]
        same = [part.owner for part in self._users_parts if part.owner == source.owner(rank)]
        if newer and source.release:
            raise SettingError(f"You ingested {newer[0]}, which is newer and would stay in force. Drop it first.")
        if not newer and not same:
            return False
        self._transfer.remark(f"Already loaded: {(newer or same)[0]}, which you ingested.")
        if source.release and self._fetched and not self._transfer.report.is_dry_run:
            ledger.drop_owner(self._transfer, self._fetched.owner)
            self._remark_on_replaced()
        return True

    def _rank_of(self, part: Part) -> int:
        assert isinstance(self._source, RankedSource)
        rows = self._transfer.current().db.read_parquet(
            glob.escape(str(self._transfer.folder.root / part.path)), hive_partitioning=False
        )
        return rows.filter(self._source.ranked_rows).max("release").fetchall()[0][0] or 0

    def _fetch(self, file: ReleaseFile, remote: RemoteFile) -> None:
        transfer, old = self._transfer, self._fetched
        with transfer.progress(f"Downloading {self._source.label}") as progress:
            total = remote.size or float("inf")
            path = download(transfer.client, remote, self._downloads / file.filename, lambda n: progress(n / total))
        row = ledger.release_row(self._source.label, file.release, remote, path)
        try:
            if old and self._is_current and old.checksum == row["checksum"]:  # Only its stamp or its name is new.
                ledger.record_release(transfer, {**row, "release": file.release or old.release}, old.part)
                self._remark_on_loaded()
            elif not self._download_yields_to_users(file, path):
                self._require_usual_size(path)
                self._ingest(path, row, file.release, remote)
        except FormatError as error:
            transfer.fail(path.name, error)
        transfer.keep_or_delete([path] if path.exists() else [])

    def _download_yields_to_users(self, file: ReleaseFile, path: Path) -> bool:
        source = self._source
        if not isinstance(source, RankedSource) or not self._users_parts:
            return False
        rank = source.rank(file, path) or 0
        last = self._parts[-1]
        was_ingested_last = self._is_download(self._last_ingested) and Path(self._last_ingested).name == path.name
        if was_ingested_last and last.owner == source.owner(rank):  # A fetch of this file died before recording it.
            self._users_parts = [part for part in self._users_parts if part != last]
        return self._yields_to_users(rank)

    def _require_usual_size(self, path: Path) -> None:
        old, size = self._fetched, path.stat().st_size
        if not old or self._source.release or not self._source.only_grows or Path(old.address).suffix != path.suffix:
            return
        if size < _MIN_SIZE_RATIO * old.n_bytes:
            raise FormatError(
                f"it has {size:,} bytes where {self._title(old.release)} had {old.n_bytes:,}, so it may be cut short, "
                f"and that one stays. To take it anyway, first drop {old.owner}"
            )

    def _ingest(self, path: Path, row: ledger.Row, release: str | None, remote: RemoteFile) -> None:
        transfer, source = self._transfer, self._source
        path = source.prepare(transfer, path)
        if self._name and any(part.source not in (None, str(path)) for part in self._parts):
            # The warehouse has moved, so ingest would take our own earlier file for another of that name.
            ledger.set_source(transfer, list(filter(self._belongs, transfer.current().parts())), str(path))
        before = transfer.current().parts(source.table)
        name = self._name if isinstance(source, NamedSource) else None
        failures = transfer.load([path], source.kind, source.ingest_options, name=name)
        snapshot = transfer.current()
        new = next((part for part in snapshot.parts(source.table) if self._belongs(part) and part not in before), None)
        if not new:
            return  # The report has the cause.
        if failures and self._parts and all(part.owner != new.owner for part in self._parts):
            ledger.drop_owner(transfer, new.owner or "")
            transfer.report.loaded.pop(source.kind, None)
            transfer.remark(f"Since some of it cannot be read, the earlier {source.label} stays in its place.")
            return
        if not release and source.kind == "obo":
            release = value(snapshot.db, "SELECT release FROM ontologies WHERE ontology = $name", name=name)
        release = release or remote.day_modified
        replaced = {part.owner or "" for part in self._parts if part not in self._users_parts} - {new.owner}
        ledger.record_release(transfer, {**row, "release": release}, new, sorted(replaced))
        transfer.remark(f"Release: {self._title(release)}.")
        self._remark_on_replaced()
        if kept := sorted({part.owner or "" for part in self._users_parts}):
            transfer.remark(f"What you ingested stays loaded beside it: {', '.join(kept)}.")

    def _remark_on_loaded(self) -> None:
        self._transfer.remark(f"Already loaded: {self._title(self._fetched.release if self._fetched else None)}.")

    def _remark_on_replaced(self) -> None:
        if self._fetched:
            why = "" if self._is_current else ", as an older reader read it"
            self._transfer.remark(f"It replaces {self._title(self._fetched.release)}{why}.")

    def _title(self, release: str | None) -> str:
        return f"{self._source.label} {release or ''}".strip()
