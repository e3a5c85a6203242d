"""The way back from a lost or damaged catalog. Whatever a repair takes out of use is kept under damaged/."""

import shutil
from collections.abc import Iterable
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from biowarehouse.errors import CatalogError
from biowarehouse.store.commit import publish
from biowarehouse.store.connection import attach, connect, require_known_format
from biowarehouse.store.folder import Folder, sync
from biowarehouse.store.spare import require_readable, spare_inventory


def new_keeping_place(folder: Folder) -> Path:
    """Where one repair keeps files. It is made when the first is put there."""
    return folder.damaged / datetime.now(UTC).strftime("%Y-%m-%dT%H%M%S.%f")


def keep(folder: Folder, paths: Iterable[str], place: Path) -> None:
    """Link to files of the warehouse, so that they outlast their retirement. One that is missing is passed over."""
    for path in paths:
        if (file := folder.root / path).is_file() and file.resolve().is_relative_to(folder.root):
            (place / path).parent.mkdir(parents=True, exist_ok=True)
            (place / path).hardlink_to(file)
            sync((place / path).parent)


def restore_catalog(folder: Folder, place: Path) -> str:
    """Put the spare in the catalog's place. Without one, go on with the catalog or a new one. Says what was done."""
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
            done = "There was no spare catalog, so this one stays in use."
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
