"""The sources, and what can be asked of each. Nothing heavy is imported, so a mistake is caught at once."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from os import PathLike

from biowarehouse.errors import SettingError, unknown

Listed = str | PathLike[str] | Iterable[str | int]
"""A file, or the items themselves."""

_RELEASE = ("release",)
_SEARCH = ("subset", "mesh", "query")
_LITERATURE = (*_SEARCH, "ids", "all", "limit", "refresh")
SOURCES = {
    "pmc": (*_LITERATURE, "license"),
    "pubmed": _LITERATURE,
    "species": ("species", "labels", "limit", "refresh"),
    "mesh": _RELEASE,
    "taxonomy": _RELEASE,
    "go": (*_RELEASE, "name"),
    "obo": ("ontology", *_RELEASE, "name"),
    "craft": _RELEASE,
    "traits": (*_RELEASE, "name"),
    "protraits": (*_RELEASE, "name"),
}
"""Each with its own options."""

_COMMERCIAL = ("CC0", "CC BY", "CC BY-SA", "CC BY-ND")
_NON_COMMERCIAL = ("CC BY-NC", "CC BY-NC-SA", "CC BY-NC-ND")
_LICENSES: dict[str, tuple[str, ...]] = {code: (code,) for code in (*_COMMERCIAL, *_NON_COMMERCIAL, "TDM")}
_LICENSES |= {"commercial": _COMMERCIAL, "non-commercial": _NON_COMMERCIAL}


@dataclass(frozen=True)
class Options:
    """See `fetch`. They are checked against the source as they are made."""

    source: str
    release: str | None = None
    name: str | None = None
    ontology: str | None = None
    subset: str | None = None
    mesh: Sequence[str] = ()
    query: str | None = None
    ids: Listed | None = None
    all: bool = False
    license: Sequence[str] = ()
    species: Listed | None = None
    labels: str | None = None
    limit: int | None = None
    refresh: bool = False

    def __post_init__(self) -> None:
        if self.source not in SOURCES:
            error = unknown("source", self.source, SOURCES)
            raise SettingError(f"{error} For any other OBO Foundry ontology: fetch obo --ontology NAME.")
        values = {field.name: getattr(self, field.name) for field in fields(self)[1:] if field.default is None}
        given = [name for name, found in values.items() if found is not None]
        given += [name for name in ("mesh", "all", "license", "refresh") if getattr(self, name)]
        for name in given:
            if name not in SOURCES[self.source]:
                valid = ", ".join(f"--{option}" for option in (*SOURCES[self.source], "dry-run", "keep"))
                raise SettingError(f"fetch {self.source} has no option --{name}. Valid: {valid}.")
            texts = self.mesh if name == "mesh" else [getattr(self, name)]
            if any(isinstance(text, str) and not text.strip() for text in texts):
                raise SettingError(f"--{name} is empty. Give it a value, or leave it out.")
        if self.limit is not None and (not isinstance(self.limit, int) or self.limit < 1):
            raise SettingError(f"--limit must be a whole number of 1 or more, not {self.limit!r}.")
        if "ids" in SOURCES[self.source]:
            if sum((bool(set(given) & set(_SEARCH)), "ids" in given, self.all)) != 1:
                raise SettingError(
                    f"Say what to fetch from {self.source} in one way: by a search (--subset, --mesh, --query), "
                    "by a list (--ids), or all of it (--all)."
                )
            if self.all and self.refresh:
                raise SettingError("--all finds what has changed by itself. Leave --refresh out.")
        if {"species", "labels"} <= set(given):
            raise SettingError("Give either --species or --labels.")
        if self.source == "obo" and not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,39}", self.ontology or ""):
            raise SettingError("Name the ontology by its OBO Foundry identifier, as in: fetch obo --ontology envo")
        self.license_codes()

    def license_codes(self) -> list[str]:
        """As PMC's bucket spells them. Empty for any licence."""

        def key(name: str) -> str:
            return re.sub(r"[\s_-]", "", name).lower()

        known = {key(name): codes for name, codes in _LICENSES.items()}
        names = [name.strip() for listed in self.license for name in listed.split(",")]
        for name in names:
            if key(name) not in known:
                raise unknown("licence", name, _LICENSES)
        return sorted({code for name in names for code in known[key(name)]})
