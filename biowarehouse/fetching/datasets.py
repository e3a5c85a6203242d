"""Sources that are one file a release. A release takes the place of the one that was fetched before."""

import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq

from biowarehouse.errors import FormatError, SettingError, WarehouseError
from biowarehouse.fetching import ledger
from biowarehouse.fetching.options import Options
from biowarehouse.fetching.transfer import PREPARED, Transfer
from biowarehouse.formats.streams import members
from biowarehouse.formats.taxonomy import Taxdump
from biowarehouse.remote import releases
from biowarehouse.remote.addresses import public
from biowarehouse.remote.client import ServiceError
from biowarehouse.remote.files import RemoteFile, download
from biowarehouse.remote.releases import Place
from biowarehouse.store import names
from biowarehouse.store.connection import value
from biowarehouse.store.parts import Part
from biowarehouse.store.quoting import file_literal

# Hundreds of thousands to millions of terms, twice over. They would take many gigabytes of memory to read.
_HUGE_ONTOLOGY = re.compile(r"/(?:concept-annotation|ontology-concepts)/(NCBITaxon|PR|CHEBI)/.*\.obo(\.\w+)?$")
_LEAST_SIZE_RATIO = 0.75  # Releases grow, so a current one that has shrunk more than this is probably cut short.
_LAST_INGESTED = "SELECT arg_max(path, load_time) FROM stored.ingest_log WHERE kind = ? AND status = 'loaded'"


@dataclass(frozen=True)
class Dataset:
    places: Callable[[str | None], Iterable[Place]]
    kind: str  # As ingest calls it.
    table: str  # One that it fills.
    owner: str  # The kind of its owner.
    name: str | None = None  # Of its set, unless each release has a name of its own.
    options: Mapping[str, str] = field(default_factory=dict)
    prepare: Callable[[Transfer, Path], Path] = lambda _, path: path


@dataclass(frozen=True)
class _Fetched:
    """A row of `releases`, with its part."""

    part: Part
    source: str
    release: str | None
    address: str
    stamp: str | None
    checksum: str
    n_bytes: int


def _without_huge_ontologies(transfer: Transfer, archive: Path) -> Path:
    """A copy of a CRAFT release. Making it checks every file's CRC before anything is replaced."""
    smaller = archive.parent / PREPARED / archive.name
    transfer.make_own(smaller.parent)
    smaller.unlink(missing_ok=True)
    try:
        with (
            zipfile.ZipFile(archive) as whole,
            zipfile.ZipFile(smaller, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as output,
        ):
            files = [entry.filename for entry in whole.infolist() if not entry.is_dir()]
            huge = list(filter(_HUGE_ONTOLOGY.search, files))
            for name in (name for name in files if name not in huge):
                with whole.open(name) as content, output.open(name, "w") as target:
                    shutil.copyfileobj(content, target)
    except (zipfile.BadZipFile, zlib.error) as error:
        smaller.unlink(missing_ok=True)
        raise FormatError(f"it is not a whole zip archive ({error}); fetch it again") from error
    transfer.skip("Ontologies too large to read, whose annotations are loaded", [Path(name).name for name in huge])
    return smaller


def _highest_tax_id(archive: Path) -> int:
    """Ingest names and ranks a taxonomy by it."""
    with archive.open("rb") as file:
        for name, member in members(archive, file):
            if Path(name).name == "nodes.dmp" and not isinstance(member, FormatError):
                return Taxdump(member).release
    raise FormatError("it has no nodes.dmp; fetch it again")


_DATASETS = {
    "mesh": Dataset(releases.mesh, "mesh", "mesh_records", "mesh"),
    "taxonomy": Dataset(releases.taxonomy, "taxdump", "taxon_nodes", "taxonomy"),
    "craft": Dataset(releases.craft, "craft", "craft_splits", "corpus", "craft", prepare=_without_huge_ontologies),
    "traits": Dataset(releases.traits, "labels", "label_rows", "labels", "madin", {"recipe": "madin"}),
    "protraits": Dataset(releases.protraits, "labels", "label_rows", "labels", "protraits", {"recipe": "protraits"}),
}


def ensure(transfer: Transfer, source: str, *, is_needed: bool) -> bool:
    """Fetch MeSH or the taxonomy, unless some release is loaded. Returns whether one now is.

    A failure stops the fetch only if it `is_needed` to choose what to download.
    """
    check = f"SELECT EXISTS (FROM stored.{_DATASETS[source].table})"
    if not value(transfer.current().db, check):
        try:
            fetch_dataset(transfer, Options(source))
        except ServiceError as error:
            if is_needed:
                raise
            transfer.fail(source, error)
    is_loaded = value(transfer.current().db, check)
    if is_needed and not is_loaded and not transfer.report.is_dry_run:
        cause = transfer.report.failures[-1].reason if transfer.report.failures else "it is empty"
        raise WarehouseError(f"This needs {source}, whose download cannot be read: {cause}")
    return is_loaded


def fetch_dataset(transfer: Transfer, options: Options) -> None:
    source = (options.ontology or options.source).lower()
    is_ontology = options.source in ("go", "obo")
    dataset = (
        Dataset(partial(releases.ontology, source), "obo", "ontology_terms", "ontology", source)
        if is_ontology
        else _DATASETS[source]
    )
    name = names.require_valid(options.name) if options.name else dataset.name
    places = list(dataset.places(options.release))
    with transfer.downloads(f"obo-{source}" if is_ontology else source) as downloads:
        release = _Release(transfer, source, dataset, name, downloads, is_pinned=bool(options.release))
        located = releases.locate(transfer.client, places, release.is_loaded)
        if not located or release.is_unchanged(located[1]):
            release.say_loaded()
        else:
            release.replace(*located)


class _Release:
    """The release that one set holds, and replacing it."""

    def __init__(
        self, transfer: Transfer, source: str, dataset: Dataset, name: str | None, downloads: Path, is_pinned: bool
    ) -> None:
        self._downloads, self._is_pinned = downloads, is_pinned
        self._transfer, self._source, self._dataset, self._name = transfer, source, dataset, name
        snapshot = transfer.current()
        self._before = [part for part in snapshot.parts(dataset.table) if self._may_own(part)]
        self._old: _Fetched | None = None
        self._users_release: str | None = None
        for part in filter(self._may_own, snapshot.parts("releases")):
            columns = ["source", "release", "address", "stamp", "checksum", "n_bytes"]
            (row,) = pq.ParquetFile(transfer.folder.root / part.path).read(columns).to_pylist()
            if row["source"] == source:
                self._old = _Fetched(part, **row)
        self._last_ingested = value(snapshot.db, _LAST_INGESTED, dataset.kind)
        self._users = [part for part in self._before if not self._is_fetched(part)]
        if name and self._users:
            if dataset.kind == "craft":
                raise SettingError(
                    "The loaded CRAFT is one that you ingested yourself. To replace it, drop craft first."
                )
            raise SettingError(
                f"The set {name!r} came from {self._users[0].source}. Give another --name, or drop that one first."
            )
        if name and self._before:  # Names ignore letter case, and keep their first spelling.
            self._name = (self._before[0].owner or "").partition(":")[2]

    def _may_own(self, part: Part) -> bool:
        kind, _, name = (part.owner or "").partition(":")
        return kind == self._dataset.owner and (self._name or name).lower() == name.lower()

    def _is_fetched(self, part: Part) -> bool:
        """Not by `releases` alone, which lacks the row if a fetch died just after its ingest."""
        if part.source:
            return self._is_download(part.source)
        is_recorded = self._old is not None and self._old.part.owner == part.owner
        return is_recorded or (self._name is not None and self._is_download(self._last_ingested))

    def _is_download(self, path: str | None) -> bool:
        """Whether a file lay in this source's downloads, wherever the warehouse then was."""
        return f"/{self._downloads.relative_to(self._transfer.folder.root)}/" in (path or "")

    def is_loaded(self, place: Place) -> bool:
        if self._dataset.kind == "mesh" and self._keeps_users(f"mesh:desc{place.release}", int(place.release or 0)):
            return True
        if not self._old or self._old.release != place.release:
            return False
        if self._dataset.kind == "taxdump":  # The user may have ingested a newer one since.
            self._keeps_users("", int((self._old.part.owner or "").rpartition("_")[2]))
        return True

    def _keeps_users(self, owner: str, rank: int) -> bool:
        """Whether a MeSH or taxonomy of the user's makes this one needless. Only the highest rank is in force."""
        for part in self._users:
            file = file_literal(self._transfer.folder.root / part.path)
            descriptors = "WHERE coalesce(ui, 'D') LIKE 'D%'" if self._dataset.kind == "mesh" else ""
            query = f"SELECT max(release) FROM read_parquet({file}, hive_partitioning = false) {descriptors}"
            if (value(self._transfer.current().db, query) or 0) > rank:
                if self._is_pinned:
                    raise SettingError(
                        f"You ingested {part.owner}, which is newer and would stay in force. Drop it first."
                    )
                self._users_release = part.owner
                return True
        if any(part.owner == owner for part in self._users):
            if self._is_pinned and self._old and not self._transfer.report.is_dry_run:
                ledger.drop_owner(self._transfer, self._old.part.owner or "")
                self._remark_on_replaced()
            self._users_release = owner
            return True
        return False

    def is_unchanged(self, file: RemoteFile) -> bool:
        return bool(self._old and file.stamp and (public(file.url), file.stamp) == (self._old.address, self._old.stamp))

    def say_loaded(self) -> None:
        if self._users_release:
            self._transfer.remark(f"Already loaded: {self._users_release}, which you ingested.")
        else:
            self._transfer.remark(f"Already loaded: {self._title(self._old.release if self._old else None)}.")

    def _remark_on_replaced(self) -> None:
        if self._old:
            self._transfer.remark(f"It replaces {self._title(self._old.release)}.")

    def _title(self, release: str | None) -> str:
        return f"{self._source} {release or ''}".strip()

    def replace(self, place: Place, file: RemoteFile) -> None:
        transfer, old = self._transfer, self._old
        if not transfer.goes_ahead(f"{self._title(place.release)}, from {public(file.url)}", file.size):
            return
        with transfer.waiting(f"Downloading {self._source}") as progress:
            target = self._downloads / place.filename
            path = download(transfer.client, file, target, lambda size: progress(size / (file.size or float("inf"))))
        row = ledger.release_row(self._source, place.release, file, path)
        try:
            if old and old.checksum == row["checksum"]:  # Only its stamp or its name is new.
                ledger.record_release(transfer, {**row, "release": place.release or old.release}, old.part)
                self.say_loaded()
            elif self._is_users_taxonomy(path):
                self.say_loaded()
            else:
                self._require_whole(path)
                self._load(place, file, path, row)
        except FormatError as error:
            transfer.fail(path.name, error)
        transfer.put_away([path] if path.exists() else [])

    def _is_users_taxonomy(self, path: Path) -> bool:
        if self._dataset.kind != "taxdump" or not self._users:
            return False
        rank = _highest_tax_id(path)
        owner = f"taxonomy:ncbi_{rank}"
        if self._is_download(self._last_ingested) and Path(self._last_ingested).name == path.name:
            # A fetch of this very file died before recording it.
            self._users = [part for part in self._users if (part.owner, part) != (owner, self._before[-1])]
        return self._keeps_users(owner, rank)

    def _require_whole(self, path: Path) -> None:
        old, size = self._old, path.stat().st_size
        is_comparable = old and Path(old.address).suffix == path.suffix and self._dataset.kind != "craft"
        if old and is_comparable and not self._is_pinned and size < _LEAST_SIZE_RATIO * old.n_bytes:
            raise FormatError(
                f"it has {size:,} bytes where {self._title(old.release)} had {old.n_bytes:,}, so it may be cut short, "
                f"and that one stays. To take it anyway, first drop {old.part.owner}"
            )

    def _load(self, place: Place, file: RemoteFile, path: Path, row: ledger.Row) -> None:
        transfer, dataset = self._transfer, self._dataset
        path = dataset.prepare(transfer, path)
        if self._name and any(part.source not in (None, str(path)) for part in self._before):
            # The warehouse has moved, so ingest would take our own earlier file for another of that name.
            ledger.set_source(transfer, list(filter(self._may_own, transfer.current().parts())), str(path))
        before = transfer.current().parts(dataset.table)
        name = None if dataset.kind == "craft" else self._name
        failures = transfer.load([path], dataset.kind, dataset.options, name=name)
        snapshot = transfer.current()
        data = next(
            (part for part in snapshot.parts(dataset.table) if self._may_own(part) and part not in before), None
        )
        if not data:
            return  # The report has the cause.
        is_beside_others = all(part.owner != data.owner for part in self._before)
        if failures and self._before and is_beside_others:
            ledger.drop_owner(transfer, data.owner or "")
            transfer.report.loaded.pop(dataset.kind, None)
            transfer.remark(f"Since some of it cannot be read, the earlier {self._source} stays in its place.")
            return
        stated = value(snapshot.db, "SELECT release FROM ontologies WHERE ontology = ?", self._name)
        release = place.release or (stated if dataset.kind == "obo" else None) or releases.day_modified(file)
        outdated = {part.owner or "" for part in self._before if part not in self._users} - {data.owner}
        ledger.record_release(transfer, {**row, "release": release}, data, sorted(outdated))
        transfer.remark(f"Release: {self._title(release)}.")
        self._remark_on_replaced()
        if kept := sorted({part.owner or "" for part in self._users}):
            transfer.remark(f"What you ingested stays loaded beside it: {', '.join(kept)}.")
