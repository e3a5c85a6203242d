"""In-memory DuckDB connections, and attaching a catalog to one."""

import os
import re
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from biowarehouse import __version__, sql_files
from biowarehouse.errors import CatalogBusyError, CatalogError, WarehouseError
from biowarehouse.store.folder import Folder
from biowarehouse.store.format import FORMAT_VERSION
from biowarehouse.store.quoting import literal

_THREADS = "SELECT current_setting('threads')"

Connection = duckdb.DuckDBPyConnection


def connect(root: Path) -> Connection:
    db = duckdb.connect(
        config={
            # Someone else's view must not be able to fetch an extension, or to read this process's variables.
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": str(Path(tempfile.gettempdir(), f"biowarehouse-{secrets.token_hex(8)}")),
        }
    )
    return configure(db, root)


def configure(db: Connection, root: Path) -> Connection:
    """Make the settings that belong to a connection, and that its cursors do not inherit."""
    db.execute(f"SET VARIABLE biowarehouse_root = {literal(root)}; SET enable_progress_bar = false")
    db.execute("SET parquet_metadata_cache = true")  # Parts never change, and many queries read one several times.
    return db


def limit_memory(db: Connection) -> None:
    """Cap the memory of a connection that runs only our own queries, whose sorts and joins can spill to disk."""
    db.execute(f"SET memory_limit = '{400 * max(2, value(db, _THREADS))}MB'")


def attach(db: Connection, catalog: Path, options: str = "READ_ONLY", name: str = "warehouse") -> None:
    try:
        db.execute(f"ATTACH {literal(catalog)} AS {name} (TYPE duckdb, {options}); USE {name}.main")
    except duckdb.Error as error:
        if not re.search("Conflicting lock|Could not set lock|file handle conflict", str(error)):
            is_damage = os.access(catalog, os.R_OK) and options == "READ_ONLY"
            raise (CatalogError if is_damage else WarehouseError)(f"Cannot open {catalog}: {error}.") from error
        holder = re.search(r"held in (.*?\(PID \d+\))", str(error))
        raise CatalogBusyError(
            f"{holder[1] if holder else 'Another connection in this process'} has {catalog} open for writing. "
            "Close it, and connect with read_only=True where you only query."
        ) from error


def detach(db: Connection, name: str = "warehouse") -> None:
    db.execute(f"USE memory.main; DETACH DATABASE IF EXISTS {name}")


@contextmanager
def reading_catalog(catalog: Path) -> Iterator[None]:
    """Turn DuckDB's errors about a corrupt file into CatalogError. A wrong checksum raises its base class."""
    try:
        yield
    except duckdb.Error as error:
        if type(error) in (duckdb.Error, duckdb.IOException, duckdb.SerializationException):
            raise CatalogError(f"{catalog} is damaged: {error}.") from error
        raise


def format_version(db: Connection, name: str = "warehouse") -> int:
    return value(db, f"SELECT version FROM {name}.meta.format")


def require_known_format(db: Connection, catalog: Path, name: str = "warehouse") -> None:
    try:
        with reading_catalog(catalog):
            version = format_version(db, name)
    except duckdb.CatalogException:
        if Folder(catalog.parent).has_stored_files():  # A client makes an empty database where it finds none.
            raise CatalogError(f"{catalog} is not this warehouse's catalog.") from None
        raise WarehouseError(f"{catalog} was not made by biowarehouse. Choose another folder.") from None
    if version > FORMAT_VERSION:
        raise WarehouseError(
            f"{catalog} has format version {version}, from a newer release; biowarehouse {__version__} "
            f"reads up to version {FORMAT_VERSION}. Upgrade biowarehouse."
        )


def rows(db: Connection, query: str, /, *parameters: object, **named: object) -> list[Any]:
    """The query takes either `?` parameters, in order, or `$name` parameters."""
    return db.execute(query, parameters or named or None).fetchall()


def column(db: Connection, query: str, /, *parameters: object, **named: object) -> list[Any]:
    return [row[0] for row in rows(db, query, *parameters, **named)]


def value(db: Connection, query: str, /, *parameters: object, **named: object) -> Any:
    """The first value of the first row, or None."""
    return next(iter(column(db, query, *parameters, **named)), None)


def dicts(db: Connection, query: str, /, *parameters: object, **named: object) -> list[dict[str, Any]]:
    fetched = rows(db, query, *parameters, **named)
    return [dict(zip((name for name, *_ in db.description), row, strict=True)) for row in fetched]


def relation_names(db: Connection) -> list[str]:
    """The tables and views that a bare name can refer to."""
    return column(db, sql_files.load(__file__, "relation_names"))
