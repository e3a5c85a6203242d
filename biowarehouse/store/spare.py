"""Compare a catalog with the spare that the last commit left, to detect an outdated, foreign or damaged one."""

import json
from contextlib import closing, suppress

import duckdb

from biowarehouse.errors import CatalogError
from biowarehouse.store.changes import Arrivals, pending_changes
from biowarehouse.store.connection import Connection, attach, connect, reading_catalog, require_known_format, rows
from biowarehouse.store.folder import Folder
from biowarehouse.store.inventory import Inventory
from biowarehouse.store.quoting import identifier
from biowarehouse.store.storage_rules import storage_rules

_TABLES = "SELECT schema_name, table_name FROM duckdb_tables() WHERE database_name = ? AND schema_name <> 'shape'"


def spare_inventory(folder: Folder, *, verify: bool = False) -> Inventory | None:
    """None if there is no spare that can be read. With `verify`, all of it is read."""
    if not folder.spare.exists():
        return None
    with closing(connect(folder.root)) as db:
        try:
            attach(db, folder.spare)
            require_known_format(db, folder.spare)
            if verify:
                require_readable(db, folder)
            with reading_catalog(folder.spare):
                return Inventory.of(db)
        except CatalogError:
            return None


def require_fit(folder: Folder, inventory: Inventory) -> Inventory | None:
    """Refuse a catalog that is older than its folder, or that comes from another. Returns the spare's inventory."""
    spare = spare_inventory(folder)
    if spare:
        gone = {path for path in inventory.listed - spare.listed if not (folder.root / path).exists()}
        unknown = set() if inventory.follows(spare) else set(spare.listed - inventory.listed - inventory.retired)
    else:  # Then missing parts are taken for damage, unless there are also parts that nothing accounts for.
        unknown = _unaccounted(folder) - inventory.listed - inventory.retired
        gone = {path for path in inventory.listed if unknown and not (folder.root / path).exists()}
    if gone or unknown:
        raise CatalogError(
            f"{folder.catalog} does not fit its folder: it lacks {len(unknown):,} of the files there, and lists "
            f"{len(gone):,} that have gone. It may be an older copy, or another warehouse's."
        )
    return spare


def _unaccounted(folder: Folder) -> set[str]:
    """The parts that are not on their way in, not left over for an earlier catalog's readers, and not computed."""
    paths = {path for path in folder.parts_on_disk() if path.split("/")[1] not in storage_rules().resolved}
    paths -= Arrivals(folder).all_announced()
    paths -= {part.path for change in pending_changes(folder).values() for part in change.parts}
    for listing in folder.retired.glob("*.json"):
        with suppress(OSError, ValueError):
            paths -= set(json.loads(listing.read_text()))
    return paths


def require_readable(db: Connection, folder: Folder, catalog: str = "warehouse") -> None:
    """Read every table. DuckDB verifies a block's checksum only when a query needs that block."""
    with reading_catalog(folder.catalog):
        for schema, table in rows(db, _TABLES, catalog):
            with suppress(duckdb.CatalogException):  # A generated column may need an extension that is not loaded.
                rows(db, f"SELECT bit_xor(hash(*COLUMNS(*))) FROM {catalog}.{identifier(schema)}.{identifier(table)}")
