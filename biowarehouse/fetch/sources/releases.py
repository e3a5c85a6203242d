"""The sources that are one file a release. A new one needs only a class here."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from biowarehouse.errors import SettingError
from biowarehouse.fetch.options import option
from biowarehouse.fetch.services.addresses import Service
from biowarehouse.fetch.source import Source, Step

if TYPE_CHECKING:
    from biowarehouse.fetch.transfer import Transfer

_DAY = r"\d{4}-\d\d-\d\d"


@dataclass(frozen=True)
class ReleaseFile:
    """An address at which a release may be."""

    url: str
    filename: str
    release: str | None  # None for whatever is current.
    has_md5: bool = False  # Whether a .md5 file lies beside it.
    is_immutable: bool = True  # Whether the release's name always means the same content.


@dataclass(frozen=True)
class ReleaseSource(Source):
    """A source whose fetched release takes the place of the one fetched before."""

    service: ClassVar[Service]
    kind: ClassVar[str]  # The kind of file, as ingest calls it.
    ingest_options: ClassVar[Mapping[str, str]] = {}
    table: ClassVar[str]  # One of the tables that it fills.
    owner_kind: ClassVar[str]  # Its parts are owned by OWNER_KIND:NAME.
    only_grows: ClassVar[bool] = True  # Whether a much smaller current file is a sign of damage.

    release: str | None = option("A year, date or number to pin. Default: the current one.")

    def files(self) -> Iterator[ReleaseFile]:
        """The addresses to try, in order."""
        raise NotImplementedError

    @property
    def label(self) -> str:
        """Its name in reports and in the view `releases`."""
        return self.key

    @property
    def set_name(self) -> str | None:
        """The name of the set that it fills, or None if ingest names each release apart."""
        return None

    def prepare(self, transfer: Transfer, download: Path) -> Path:
        """The file to ingest."""
        return download

    def validate(self) -> None:
        list(self.files())

    def plan(self, transfer: Transfer, downloads: Path) -> Iterator[Step]:
        from biowarehouse.fetch.replacement import Replacement

        return Replacement(self, transfer, downloads).plan()

    def _release_matching(self, pattern: str, form: str, default: str = "") -> str:
        if self.release and not re.fullmatch(pattern, self.release, re.ASCII):
            raise SettingError(f"Cannot use {self.release!r} as the release. Give {form}.")
        return self.release or default


@dataclass(frozen=True)
class RankedSource(ReleaseSource):
    """A source whose releases can be loaded side by side. The one with the highest `release` column is in force."""

    ranked_rows: ClassVar[str] = "true"  # A condition for the rows of `table` that decide which release is in force.

    def owner(self, rank: int) -> str:
        """The owner that ingest gives to the release of this rank."""
        raise NotImplementedError

    def rank(self, file: ReleaseFile, download: Path | None) -> int | None:
        """The `release` that ingest will give its rows, or None if only the download can tell."""
        raise NotImplementedError


@dataclass(frozen=True)
class NamedSource(ReleaseSource):
    """A source that becomes a set whose name the user may choose."""

    name: str | None = option("Name of the ontology or label set that it becomes.")

    @property
    def default_name(self) -> str:
        return self.label

    @property
    def set_name(self) -> str:
        return self.name or self.default_name


@dataclass(frozen=True)
class Mesh(RankedSource, key="mesh"):
    """MeSH descriptors"""

    service = Service("mesh", "https://nlmpubs.nlm.nih.gov/projects/mesh/")
    kind, table, owner_kind = "mesh", "mesh_records", "mesh"
    ranked_rows = "coalesce(ui, 'D') LIKE 'D%'"  # Descriptors, and not supplementary concepts.

    def files(self) -> Iterator[ReleaseFile]:
        """Next year's file appears in December, and this year's then moves to a folder of its own."""
        pinned, now = self._release_matching(r"20\d\d", "a year, such as 2024"), date.today().year
        for year in [pinned] if pinned else map(str, (now + 1, now, now - 1)):
            archived = [f"{year}/xmlmesh/desc{year}.{suffix}" for suffix in ("gz", "xml") if pinned]
            for path in [f"MESH_FILES/xmlmesh/desc{year}.gz", *archived]:
                yield ReleaseFile(self.service.url(path), path.rpartition("/")[2], year)

    def owner(self, rank: int) -> str:
        return f"mesh:desc{rank}"

    def rank(self, file: ReleaseFile, download: Path | None) -> int:
        return int(file.release or 0)


@dataclass(frozen=True)
class Taxonomy(RankedSource, key="taxonomy"):
    """The NCBI taxonomy"""

    service = Service("taxonomy", "https://ftp.ncbi.nlm.nih.gov/pub/taxonomy/")
    kind, table, owner_kind = "taxdump", "taxon_nodes", "taxonomy"

    def files(self) -> Iterator[ReleaseFile]:
        if day := self._release_matching(_DAY, "the first day of a month, such as 2025-01-01"):
            yield ReleaseFile(self.service.url(f"taxdump_archive/taxdmp_{day}.zip"), f"taxdmp_{day}.zip", day)
        else:
            yield ReleaseFile(self.service.url("taxdump.tar.gz"), "taxdump.tar.gz", None, has_md5=True)

    def owner(self, rank: int) -> str:
        return f"taxonomy:ncbi_{rank}"

    def rank(self, file: ReleaseFile, download: Path | None) -> int | None:
        from biowarehouse.fetch.archives import highest_tax_id

        return highest_tax_id(download) if download else None


@dataclass(frozen=True)
class GeneOntology(NamedSource, key="go"):
    """The Gene Ontology"""

    service = Service("obo", "https://purl.obolibrary.org/obo/")
    kind, table, owner_kind = "obo", "ontology_terms", "ontology"

    @property
    def folder_name(self) -> str:
        return f"obo-{self.label}"

    def files(self) -> Iterator[ReleaseFile]:
        """The full edition: go-basic lacks the logical definitions that the tagger uses."""
        day = self._release_matching(_DAY, "its date, such as 2019-07-01")
        folder = f"{self.label}/releases/{day}/" if day else ""
        yield ReleaseFile(self.service.url(f"{folder}{self.label}.obo"), f"{self.label}.obo", self.release)


@dataclass(frozen=True)
class OboOntology(GeneOntology, key="obo"):
    """Any OBO Foundry ontology: --ontology"""

    ontology: str | None = option("For obo: an OBO Foundry identifier, such as envo.", metavar="ID")

    @property
    def label(self) -> str:
        return (self.ontology or "").lower()

    def validate(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", self.label):
            raise SettingError("Name the ontology by its OBO Foundry identifier, as in: fetch obo --ontology envo")
        super().validate()


@dataclass(frozen=True)
class Craft(ReleaseSource, key="craft"):
    """The CRAFT corpus, to train taggers on"""

    service = Service("craft", "https://github.com/UCDenver-ccp/CRAFT/archive/refs/tags/")
    kind, table, owner_kind = "craft", "craft_splits", "corpus"
    only_grows = False  # Release 3.1 dropped several formats.

    @property
    def set_name(self) -> str:
        return "craft"

    def files(self) -> Iterator[ReleaseFile]:
        number = self._release_matching(r"v?\d+(\.\d+){1,2}", "its number, such as 5.0.2", "5.0.2").removeprefix("v")
        for tag in (f"v{number}", number):  # The tag of 3.0 has no v.
            yield ReleaseFile(self.service.url(f"{tag}.zip"), f"CRAFT-{number}.zip", number)

    def prepare(self, transfer: Transfer, download: Path) -> Path:
        from biowarehouse.fetch.archives import without_huge_ontologies

        return without_huge_ontologies(transfer, download)


@dataclass(frozen=True)
class Madin(NamedSource, key="traits"):
    """Madin et al.'s phenotype labels"""

    service = Service("traits", "https://raw.githubusercontent.com/bacteria-archaea-traits/bacteria-archaea-traits/")
    kind, table, owner_kind = "labels", "label_rows", "labels"
    ingest_options: ClassVar[Mapping[str, str]] = {"recipe": "madin"}

    @property
    def default_name(self) -> str:
        return "madin"

    def files(self) -> Iterator[ReleaseFile]:
        revision = self._release_matching(r"\w[\w.-]{0,60}", "a tag or commit of its repository", "master")
        name = "condensed_species_NCBI.csv"
        yield ReleaseFile(self.service.url(f"{revision}/output/{name}"), name, revision, False, revision != "master")


@dataclass(frozen=True)
class ProTraits(NamedSource, key="protraits"):
    """ProTraits' labels"""

    service = Service("protraits", "http://protraits.irb.hr/data/")
    kind, table, owner_kind = "labels", "label_rows", "labels"
    ingest_options: ClassVar[Mapping[str, str]] = {"recipe": "protraits"}

    def files(self) -> Iterator[ReleaseFile]:
        precision = self._release_matching(r"0\.9[05]?", "the precision, 0.95 or 0.90", "0.95").ljust(4, "0")
        yield ReleaseFile(self.service.url(f"ProTraits_binaryIntegratedPr{precision}.txt"), "protraits.txt", precision)
