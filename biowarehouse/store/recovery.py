"""Recover from a missing or damaged catalog. Whatever a repair takes out of use is kept under damaged/."""

import shutil
from contextlib import closing
from pathlib import Path

from biowarehouse.errors import CatalogError
from biowarehouse.store.commit import publish
from biowarehouse.store.connection import attach, connect, require_known_format
from biowarehouse.store.folder import Folder, sync
from biowarehouse.store.quarantine import keep
from biowarehouse.store.spare import require_readable, spare_inventory


def restore_catalog(folder: Folder, place: Path) -> str:
    """Replace the catalog by the spare; without one, keep it if readable, or begin anew. Returns a message."""
    with folder.locked():
        had_catalog, has_spare = folder.catalog.exists(), spare_inventory(folder, verify=True) is not None
        keep(folder, [folder.catalog.name, folder.wal.name], place)
        if has_spare:
            shutil.copy(folder.spare, folder.draft)
            sync(folder.draft)
            folder.wal.unlink(missing_ok=True)
            folder.draft.replace(folder.catalog)
            done = "The catalog is back as the last commit left it."
        elif had_catalog and _is_readable(folder):
            # As its own spare it fits the folder. It is upgraded once the repair has dealt with its missing parts.
            shutil.copy(folder.catalog, folder.spare_draft)
            sync(folder.spare_draft)
            folder.spare_draft.replace(folder.spare)
            return "There was no spare catalog, so this one stays in use."
        else:
            folder.wal.unlink(missing_ok=True)
            folder.catalog.unlink(missing_ok=True)
            done = "There was no spare catalog, so a new one has been begun."
        publish(folder, deletes=False, checks_fit=False)
    kept = f" The one that was there is kept as {place / folder.catalog.name}, which you can ATTACH if it is readable."
    return done + kept * had_catalog


def _is_readable(folder: Folder) -> bool:
    with closing(connect(folder.root)) as db:
        try:
            attach(db, folder.catalog)
            require_known_format(db, folder.catalog)
            require_readable(db, folder)
        except CatalogError:
            return False
    return True
