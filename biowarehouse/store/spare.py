"""Each commit leaves a spare copy of the catalog among the parts. It shows whether a catalog fits its folder."""

from contextlib import closing, suppress

import duckdb

from biowarehouse.errors import CatalogError
from biowarehouse.store.connection import Connection, attach, connect, reading_catalog, require_known_format, rows
from biowarehouse.store.folder import Folder
from biowarehouse.store.inventory import Inventory
from biowarehouse.store.quoting import identifier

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


def require_fit(folder: Folder, inventory: Inventory) -> None:
    """Refuse a catalog that is older than its folder, or that comes from another. `inventory` is that catalog's."""
    spare = spare_inventory(folder)
    gone = {path for path in inventory.listed - (spare.listed if spare else set()) if not (folder.root / path).exists()}
    if spare:
        unknown = set() if inventory.follows(spare) else set(spare.listed - inventory.listed - inventory.retired)
    else:  # Then only a part that has been replaced by an unknown one tells such a catalog from a damaged folder.
        unknown = folder.parts_on_disk() - inventory.listed - inventory.retired
        folders = {path.rpartition("/")[0] for path in gone} & {path.rpartition("/")[0] for path in unknown}
        gone, unknown = ({path for path in paths if path.rpartition("/")[0] in folders} for paths in (gone, unknown))
    if gone or unknown:
        raise CatalogError(
            f"{folder.catalog} does not fit its folder: it lacks {len(unknown):,} of the files there, and lists "
            f"{len(gone):,} that have gone. It may be an older copy, or another warehouse's."
        )


def require_readable(db: Connection, folder: Folder, catalog: str = "warehouse") -> None:
    """Read every table. DuckDB verifies a block's checksum only when a query needs that block."""
    with reading_catalog(folder.catalog):
        for schema, table in rows(db, _TABLES, catalog):
            with suppress(duckdb.CatalogException):  # A generated column may need an extension that is not loaded.
                rows(db, f"SELECT bit_xor(hash(*COLUMNS(*))) FROM {catalog}.{identifier(schema)}.{identifier(table)}")
