"""The names that users give to runs, views and sets."""

import re

from biowarehouse.errors import SettingError
from biowarehouse.store.connection import Connection, relation_names
from biowarehouse.store.storage_rules import storage_rules

_NAME = re.compile(r"\w[\w.-]{0,79}")


class _ReservedSources:
    """Reads `schemas/storage.toml` when first asked, so that opening a warehouse does not have to."""

    def __contains__(self, name: object) -> bool:
        return name in storage_rules().reserved_sources


RESERVED_SOURCES = _ReservedSources()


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
