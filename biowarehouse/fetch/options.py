"""Declare an option once. The command line, the Python keywords and the validation all read the declaration."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from os import PathLike
from typing import Any, Literal

from biowarehouse.errors import SettingError

FileOrItems = str | PathLike[str] | Iterable[str | int]
"""The path of a file that lists items, or the items themselves."""

Kind = Literal["text", "texts", "count", "flag", "file"]


@dataclass(frozen=True)
class Option:
    help: str
    kind: Kind
    metavar: str | None

    @property
    def default(self) -> object:
        return {"texts": (), "flag": False}.get(self.kind)

    def parse(self, name: str, given: Any) -> object:
        """Convert a value from Python or the command line to the option's type, or raise SettingError."""
        if given is None:
            return self.default
        if self.kind == "flag":
            return bool(given)
        if self.kind == "count":
            if not isinstance(given, int) or given < 1:
                raise SettingError(f"{flag(name)} must be a whole number of 1 or more, not {given!r}.")
            return given
        if self.kind == "texts":
            return tuple(_non_empty(name, str(text)) for text in ([given] if isinstance(given, str) else given))
        return _non_empty(name, str(given)) if self.kind == "text" or isinstance(given, str) else given


def option(help: str, kind: Kind = "text", metavar: str | None = None) -> Any:
    """Declare a field of a source as an option."""
    declared = Option(help, kind, metavar)
    return field(default=declared.default, metadata={"option": declared})


def options_of(source: Any) -> dict[str, Option]:
    """The options that a source class declares or inherits, by name."""
    return {declared.name: declared.metadata["option"] for declared in fields(source)}


def flag(name: str) -> str:
    """An option's spelling on the command line."""
    return f"--{name.replace('_', '-')}"


def _non_empty(name: str, text: str) -> str:
    if not text.strip():
        raise SettingError(f"{flag(name)} is empty. Give it a value, or leave it out.")
    return text
