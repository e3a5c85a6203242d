"""The sources of papers: PMC, PubMed, and PubMed's abstracts about species."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from biowarehouse.errors import SettingError, unknown
from biowarehouse.fetch.options import FileOrItems, option
from biowarehouse.fetch.source import ItemSource, Step

if TYPE_CHECKING:
    from biowarehouse.fetch.transfer import Transfer

_COMMERCIAL = ("CC0", "CC BY", "CC BY-SA", "CC BY-ND")
_NON_COMMERCIAL = ("CC BY-NC", "CC BY-NC-SA", "CC BY-NC-ND")
_LICENSES: dict[str, tuple[str, ...]] = {code: (code,) for code in (*_COMMERCIAL, *_NON_COMMERCIAL, "TDM")}
_LICENSES |= {"commercial": _COMMERCIAL, "non-commercial": _NON_COMMERCIAL}


@dataclass(frozen=True)
class PaperSource(ItemSource):
    """One of NCBI's databases, whose papers are chosen by a search, by a list, or all together."""

    subset: str | None = option("The papers of a built-in corpus, such as specific_corpus.", metavar="NAME")
    mesh: Sequence[str] = option("The papers under any of these MeSH terms.", "texts", "TERM...")
    query: str | None = option("The papers that this PMC or PubMed search finds.", metavar="TEXT")
    ids: FileOrItems | None = option("The papers whose PMCIDs or PMIDs this file lists.", "file")  # noqa: RUF009
    all: bool = option("All of PMC's bucket, or PubMed's baseline and updates.", "flag")

    def validate(self) -> None:
        if sum((bool(self.subset or self.mesh or self.query), self.ids is not None, self.all)) != 1:
            raise SettingError(
                f"Say what to fetch from {self.key} in one way: by a search (--subset, --mesh, --query), "
                "by a list (--ids), or all of it (--all)."
            )
        if self.all and self.refresh:
            raise SettingError("--all finds what has changed by itself. Leave --refresh out.")

    def search_filters(self) -> list[str]:
        """Conditions, in NCBI's syntax, that every search of this source must meet too."""
        return []


@dataclass(frozen=True)
class Pmc(PaperSource, key="pmc"):
    """Full text, with its PubMed records: --subset, --mesh, --query, --ids or --all"""

    license: Sequence[str] = option("Only PMC articles under it: CC-BY, commercial...", "texts", "NAME")

    def validate(self) -> None:
        super().validate()
        self.license_codes()

    def license_codes(self) -> list[str]:
        """The wanted licences, as PMC's bucket spells them. Empty for any licence."""

        def normalised(name: str) -> str:
            return re.sub(r"[\s_-]", "", name).lower()

        known = {normalised(name): codes for name, codes in _LICENSES.items()}
        names = [name.strip() for listed in self.license for name in listed.split(",")]
        for name in names:
            if normalised(name) not in known:
                raise unknown("licence", name, _LICENSES)
        return sorted({code for name in names for code in known[normalised(name)]})

    def search_filters(self) -> list[str]:
        licenses = [
            "author_manuscript" if code == "TDM" else f"{code.lower().replace(' ', '_')}_license"
            for code in self.license_codes()
        ]
        in_bucket = ["open_access", "author_manuscript"]
        return [" OR ".join(f"{name}[Filter]" for name in names) for names in (licenses, in_bucket) if names]

    def plan(self, transfer: Transfer, downloads: Path) -> Iterator[Step]:
        from biowarehouse.fetch import pmc

        return (pmc.plan_inventory if self.all else pmc.plan_selection)(self, transfer, downloads)


@dataclass(frozen=True)
class PubMed(PaperSource, key="pubmed"):
    """Citations and abstracts, chosen in the same ways"""

    def plan(self, transfer: Transfer, downloads: Path) -> Iterator[Step]:
        from biowarehouse.fetch import pubmed

        return (pubmed.plan_files if self.all else pubmed.plan_records)(self, transfer, downloads)


@dataclass(frozen=True)
class SpeciesAbstracts(ItemSource, key="species"):
    """PubMed abstracts about each species, into species_texts"""

    species: FileOrItems | None = option("A list of species. Default: all that have labels.", "file")  # noqa: RUF009
    labels: str | None = option("Only the species of this label set.", metavar="SET")

    def validate(self) -> None:
        if self.species is not None and self.labels:
            raise SettingError("Give either --species or --labels.")

    def plan(self, transfer: Transfer, downloads: Path) -> Iterator[Step]:
        from biowarehouse.fetch import species

        return species.plan(self, transfer, downloads)
