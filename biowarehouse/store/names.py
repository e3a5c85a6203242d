"""The names that users give to runs, views and sets."""

import re

from biowarehouse.errors import SettingError
from biowarehouse.store.connection import Connection, relation_names

RESERVED_SOURCES = ("pmc", "pubmed", "doi", "jats", "craft")

_NAME = re.compile(r"\w[\w.-]{0,79}")


def require_valid(name: str) -> str:
    """Names become folders and SQL identifiers, so they are kept plain."""
    if not _NAME.fullmatch(name) or len(name.encode()) > 200:
        raise SettingError(
            f"Cannot use {name!r} as a name. Use up to 80 letters, digits, underscores, dots and hyphens, "
            "starting with a letter or digit."
        )
    return name


def from_text(text: str) -> str:
    """A valid name that needs no quotes in SQL."""
    return re.sub(r"\W+", "_", text)[:48].strip("_") or "unnamed"


def require_no_relation(db: Connection, name: str) -> None:
    if name.lower() in map(str.lower, relation_names(db)):
        raise SettingError(f"A table or view named {name!r} exists. Choose another name, or drop it first.")
