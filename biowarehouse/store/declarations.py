"""Read what the files in `schemas/` and `sql/` declare. Workers use this, so nothing here needs DuckDB.

A file that defines a table, a view or a macro has these parts, in this order:

    -- Usage: search(query, k := 10)         How to call it; for public macros only.
    -- Uses: split_words, stored.passages    The tables, views and macros that it names. The line may be repeated.
    CREATE ...;
    COMMENT ON ... IS '...';                 Each starts a line, and nothing but such statements follows the first.
"""

import os
from functools import cache
from typing import NamedTuple

from xxhash import xxh3_64_hexdigest

from biowarehouse.store.format import DEFINITIONS, FORMAT_VERSION


class Definition(NamedTuple):
    """The parts of one file of `schemas`, `sql/views` or `sql/macros`."""

    create: str
    """The statements that create the object, without its comments."""
    kind: str
    """As COMMENT ON spells it: TABLE, VIEW, MACRO or MACRO TABLE."""
    comment: str
    column_comments: dict[str, dict[str, str]]
    """By table or view, then by column."""
    uses: tuple[str, ...]
    usage: str


@cache
def read(folder: str) -> dict[str, str]:
    """The text of each SQL file of a folder, by name. Every command reads them all, and `os` is quicker than `Path`."""
    texts = {}
    for entry in sorted(os.scandir(DEFINITIONS / folder), key=lambda entry: entry.name):
        if entry.name.endswith(".sql"):
            with open(entry, encoding="utf-8") as file:  # noqa: PTH123
                texts[entry.name.removesuffix(".sql")] = file.read()
    return texts


def definitions_in(folder: str) -> dict[str, Definition]:
    return {name: parse(text) for name, text in read(folder).items()}


@cache
def parse(text: str) -> Definition:
    create, *statements = text.split("\nCOMMENT ON ")
    kind, comment = "", ""
    column_comments: dict[str, dict[str, str]] = {}
    for statement in statements:
        target, _, quoted = statement.partition("'")
        *kind_words, name, _is = target.split()
        description = quoted.rstrip().removesuffix("';").replace("''", "'")
        if kind_words == ["COLUMN"]:
            relation, _, column = name.rpartition(".")
            column_comments.setdefault(relation, {})[column.strip('"')] = description
        else:
            kind, comment = " ".join(kind_words), description
    uses = tuple(name.strip() for line in _header(create, "Uses") for name in line.split(","))
    return Definition(create, kind, comment, column_comments, uses, usage="".join(_header(create, "Usage")))


def _header(text: str, field: str) -> list[str]:
    prefix = f"-- {field}: "
    return [line.removeprefix(prefix) for line in text.splitlines() if line.startswith(prefix)]


def storage_toml() -> str:
    return (DEFINITIONS / "schemas/storage.toml").read_text("utf-8")


@cache
def digest() -> str:
    """Differs between two releases if their format or any built-in definition differs."""
    files = [read(name) for name in ("schemas", "sql/views", "sql/macros", "sql/resolve", "sql/conditions")]
    return xxh3_64_hexdigest(repr([FORMAT_VERSION, files, storage_toml()]).encode())


def stored_tables() -> list[str]:
    return [name for name in read("schemas") if name != "catalog"]
