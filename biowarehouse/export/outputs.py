"""An output replaces an earlier one, but never a database, an edited workbook or a warehouse's own file."""

import zipfile
from contextlib import closing
from pathlib import Path

import duckdb

from biowarehouse import sql_files
from biowarehouse.errors import WarehouseError
from biowarehouse.runs.staleness import rows_fingerprint
from biowarehouse.store.connection import Connection, connect, rows
from biowarehouse.store.folder import Folder
from biowarehouse.store.quoting import identifier, literal

_MARK = "Exported by biowarehouse"


def require_safe(output: Path) -> Path:
    """The absolute path of an output, unless writing there would destroy more than an earlier output."""
    path = output.expanduser().resolve()
    for folder in map(Folder, path.parents):
        if (folder.catalog.exists() or folder.spare.exists()) and any(map(path.is_relative_to, folder.own_paths())):
            raise WarehouseError(f"{output} is part of the warehouse {folder.root}. Write somewhere else.")
    if path.exists() and not path.is_dir() and (what := _worth_keeping(path)):
        raise WarehouseError(
            f"{output} is {what}, and would be replaced whole. Choose another name, or delete it first."
        )
    return path


def mark_table(db: Connection, table: str) -> None:
    """Store a checksum as the comment of a table in `exported`, so that a later export can tell it is unedited."""
    db.execute(f"COMMENT ON TABLE exported.{identifier(table)} IS {literal(_table_mark(db, table))}")


def mark_archive(path: Path) -> None:
    """Store a checksum as a workbook's or zip file's comment, which any program that saves the file again drops."""
    with zipfile.ZipFile(path, "a") as archive:
        archive.comment = _archive_mark(archive)


def _table_mark(db: Connection, table: str) -> str:
    return f"{_MARK}; rows {rows_fingerprint(db, f'FROM exported.{identifier(table)}')}"


def _archive_mark(archive: zipfile.ZipFile) -> bytes:
    return f"{_MARK}; contents {sum(member.CRC for member in archive.infolist()):x}".encode()


def _worth_keeping(path: Path) -> str | None:
    """What the file is, if an export must not replace it."""
    if not path.is_file():
        return "not a regular file"
    with path.open("rb") as file:
        head = file.read(16)
    if head[8:12] == b"DUCK":
        return None if _is_unchanged_export(path) else "a database with more in it than an export of ours"
    if head.startswith(b"SQLite format 3"):
        return "an SQLite database"
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        try:
            with zipfile.ZipFile(path) as archive:
                if archive.comment == _archive_mark(archive):
                    return None
        except zipfile.BadZipFile:
            pass
        return "a workbook or archive with more in it than an export of ours"
    return None


def _is_unchanged_export(path: Path) -> bool:
    with closing(connect(path.parent)) as db:
        try:
            db.execute(f"ATTACH {literal(path)} AS exported (TYPE duckdb, READ_ONLY)")
            objects = rows(db, sql_files.load(__file__, "database_objects"))
            return all(comment and comment == _table_mark(db, name) for name, comment in objects)
        except duckdb.Error:  # In use, or damaged.
            return False
