"""Sources that are one file a release. A release takes the place of the one that was fetched before."""

import re
import shutil
import zipfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import pyarrow.parquet as pq

from biowarehouse.errors import SettingError
from biowarehouse.fetching import ledger
from biowarehouse.fetching.options import Options
from biowarehouse.fetching.transfer import Transfer
from biowarehouse.remote import releases
from biowarehouse.remote.addresses import public
from biowarehouse.remote.files import RemoteFile, download
from biowarehouse.remote.releases import Place
from biowarehouse.store import names
from biowarehouse.store.changes import Change
from biowarehouse.store.commit import commit
from biowarehouse.store.connection import value
from biowarehouse.store.parts import Part

# Hundreds of thousands to millions of terms, twice over. They would take many gigabytes of memory to read.
_HUGE_ONTOLOGY = re.compile(r"/concept-annotation/(NCBITaxon|PR|CHEBI)/.*\.obo(\.\w+)?$")


@dataclass(frozen=True)
class Dataset:
    places: Callable[[str | None], Iterable[Place]]
    kind: str  # As ingest calls it.
    table: str  # One that it fills.
    owner: str  # The kind of its owner.
    name: str | None = None  # Of its set, where the user can choose one.
    options: Mapping[str, str] = field(default_factory=dict)
    prepare: Callable[[Path], Path] = lambda path: path


@dataclass(frozen=True)
class _Fetched:
    """A row of `releases`, with its part."""

    part: Part
    source: str
    release: str | None
    address: str
    stamp: str | None
    checksum: str


def _without_huge_ontologies(archive: Path) -> Path:
    """Their annotations stay."""
    smaller = archive.with_name(f"{archive.stem}-fewer-ontologies.zip")
    try:
        with zipfile.ZipFile(archive) as whole:
            kept = [entry for entry in whole.infolist() if not _HUGE_ONTOLOGY.search(entry.filename)]
            if len(kept) == len(whole.infolist()):
                return archive
            with zipfile.ZipFile(smaller, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as output:
                for entry in (entry for entry in kept if not entry.is_dir()):
                    with whole.open(entry) as content, output.open(entry.filename, "w") as target:
                        shutil.copyfileobj(content, target)
    except zipfile.BadZipFile:
        return archive  # Ingest says what is wrong with it.
    return smaller


_DATASETS = {
    "mesh": Dataset(releases.mesh, "mesh", "mesh_records", "mesh"),
    "taxonomy": Dataset(releases.taxonomy, "taxdump", "taxon_nodes", "taxonomy"),
    "craft": Dataset(releases.craft, "craft", "craft_splits", "corpus", prepare=_without_huge_ontologies),
    "traits": Dataset(releases.traits, "labels", "label_rows", "labels", "madin", {"recipe": "madin"}),
    "protraits": Dataset(releases.protraits, "labels", "label_rows", "labels", "protraits", {"recipe": "protraits"}),
}
_ONE_IN_FORCE = ("mesh", "taxonomy")


def ensure(transfer: Transfer, source: str) -> bool:
    """Fetch MeSH or the taxonomy, unless some release is loaded. Returns whether one now is."""
    check = f"SELECT EXISTS (FROM stored.{_DATASETS[source].table})"
    if not value(transfer.current().db, check):
        fetch_dataset(transfer, Options(source))
    return value(transfer.current().db, check)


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
        release = _Release(transfer, source, dataset, name, downloads)
        located = releases.locate(transfer.client, places, release.is_loaded)
        if not located or release.is_unchanged(located[1]):
            release.say_loaded()
        else:
            release.replace(*located)


class _Release:
    """The release that one set holds, and replacing it."""

    def __init__(self, transfer: Transfer, source: str, dataset: Dataset, name: str | None, downloads: Path) -> None:
        self._downloads = downloads
        self._transfer, self._source, self._dataset, self._name = transfer, source, dataset, name
        snapshot = transfer.current()
        self._before = [part for part in snapshot.parts(dataset.table) if self._may_own(part)]
        self._old: _Fetched | None = None
        for part in filter(self._may_own, snapshot.parts("releases")):
            columns = ["source", "release", "address", "stamp", "checksum"]
            (row,) = pq.ParquetFile(transfer.folder.root / part.path).read(columns).to_pylist()
            if row["source"] == source:
                self._old = _Fetched(part, **row)
        # By their folder and not by `releases`, which lacks the row if a fetch died just after its ingest.
        self._users = [part for part in self._before if Path(part.source or "").parts[-4:-1] != downloads.parts[-3:]]
        if name and self._users:
            raise SettingError(
                f"The set {name!r} came from {self._users[0].source}. Give another --name, or drop that one first."
            )

    def _may_own(self, part: Part) -> bool:
        kind, _, name = (part.owner or "").partition(":")
        return kind == self._dataset.owner and self._name in (None, name)

    def is_loaded(self, place: Place) -> bool:
        if self._old:
            return self._old.release == place.release
        return any(part.owner == f"mesh:desc{place.release}" for part in self._users)

    def is_unchanged(self, file: RemoteFile) -> bool:
        return bool(self._old and file.stamp and (public(file.url), file.stamp) == (self._old.address, self._old.stamp))

    def say_loaded(self) -> None:
        self._transfer.remark(f"Already loaded: {self._title(self._old.release if self._old else None)}.")

    def _title(self, release: str | None) -> str:
        return f"{self._source} {release or ''}".strip()

    def replace(self, place: Place, file: RemoteFile) -> None:
        transfer, dataset, old = self._transfer, self._dataset, self._old
        if not transfer.goes_ahead(f"{self._title(place.release)}, from {public(file.url)}", file.size):
            return
        with transfer.waiting(f"Downloading {self._source}") as progress:
            target = self._downloads / place.filename
            path = download(transfer.client, file, target, lambda size: progress(size / (file.size or float("inf"))))
        row = ledger.release_row(self._source, place.release, file, path)
        if old and old.checksum == row["checksum"]:  # Only its stamp or its name is new.
            ledger.record_release(transfer, {**row, "release": place.release or old.release}, old.part)
            self.say_loaded()
            return
        path = dataset.prepare(path)
        moved = [part for part in self._before if self._name and part.source != str(path)]
        if moved:  # With the warehouse, so ingest would take our own earlier file for a rival.
            commit(transfer.folder, Change(drop=[{"owner": moved[0].owner or ""}]))
        transfer.load([path], dataset.kind, dataset.options, name=self._name)
        snapshot = transfer.current()
        parts = [part for part in snapshot.parts(dataset.table) if self._may_own(part)]
        data = next((part for part in parts if part not in self._before), None)
        if not data:
            return  # The report has the cause.
        stated = value(snapshot.db, "SELECT release FROM ontologies WHERE ontology = ?", self._name)
        release = place.release or (stated if dataset.kind == "obo" else None) or releases.day_modified(file)
        outdated = [old.part.owner or ""] if old and old.part.owner != data.owner else []
        ledger.record_release(transfer, {**row, "release": release}, data, outdated)
        transfer.remark(f"Release: {self._title(release)}.")
        others = sorted({part.owner or "" for part in parts} - {data.owner, *outdated})
        if others and self._source in _ONE_IN_FORCE:
            transfer.remark(f"Also loaded: {', '.join(others)}. The newest is in force; drop the others to use this.")
