"""The base class of the sources, and their registry.

`--help` imports this module and `sources`, so they import DuckDB, Arrow and httpx only inside their methods.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from biowarehouse.errors import SettingError, unknown
from biowarehouse.fetch.options import Option, flag, option, options_of

if TYPE_CHECKING:
    from biowarehouse.fetch.transfer import Transfer

SOURCES: dict[str, type[Source]] = {}
"""By the name that `fetch` takes. A class adds itself by giving a `key`."""


@dataclass(frozen=True)
class Step:
    """A download that is announced with its size, and then performed unless the fetch is a dry run."""

    description: str
    n_bytes: float | None  # An estimate, or None if the host gives none.
    perform: Callable[[], None] = lambda: None
    seconds: float = 0  # The least time that the service's rate limit allows.


@dataclass(frozen=True)
class Source:
    """Something to fetch. A subclass's fields are its options, and its docstring is its line in `--help`."""

    key: ClassVar[str]

    dry_run: bool = option("Say what would be downloaded, and its size.", "flag")
    keep: bool = option("Keep the files, under downloads/ in the warehouse's folder.", "flag")

    def __init_subclass__(cls, key: str | None = None) -> None:
        if key:
            cls.key, SOURCES[key] = key, cls

    def validate(self) -> None:
        """Raise SettingError if the options, each valid by itself, do not fit the source or one another."""

    @property
    def folder_name(self) -> str:
        """The name of its folder of downloads. One fetch at a time may use it."""
        return self.key

    def plan(self, transfer: Transfer, downloads: Path) -> Iterator[Step]:
        """Yield the downloads that the warehouse lacks. Each is performed before the next is asked for."""
        raise NotImplementedError


@dataclass(frozen=True)
class ItemSource(Source):
    """A source of many separate items, of which a fetch takes some."""

    limit: int | None = option("At most N papers, PubMed files, or abstracts a species.", "count", "N")
    refresh: bool = option("Ask again about papers and species that are loaded.", "flag")


def listed_options(*sources: type[Source]) -> dict[str, Option]:
    """The sources' options in the order to show them, which puts those that all sources have last."""
    common = options_of(Source)
    own = {name: declared for source in sources for name, declared in options_of(source).items() if name not in common}
    return own | common


def create(key: str, given: Mapping[str, Any]) -> Source:
    """The source called `key`, with validated options. Another source's option is accepted only at its default."""
    if key not in SOURCES:
        error = unknown("source", key, SOURCES)
        raise SettingError(f"{error} For any other OBO Foundry ontology: fetch obo --ontology NAME.")
    own, every = listed_options(SOURCES[key]), listed_options(*SOURCES.values())
    values: dict[str, Any] = {}
    for name, value in given.items():
        if name in own:
            values[name] = own[name].parse(name, value)
        elif name not in every:
            raise unknown(f"option of fetch {key}", name, [*own, "confirm"])
        elif every[name].parse(name, value) != every[name].default:
            raise SettingError(f"fetch {key} has no option {flag(name)}. Valid: {', '.join(map(flag, own))}.")
    source = SOURCES[key](**values)
    source.validate()
    return source
