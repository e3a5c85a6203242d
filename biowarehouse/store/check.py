"""Find what is wrong with a warehouse's files."""

from dataclasses import dataclass

from biowarehouse.store.changes import Arrivals, pending_changes
from biowarehouse.store.folder import Folder
from biowarehouse.store.inventory import Inventory
from biowarehouse.store.parts import Part
from biowarehouse.store.snapshot import Snapshot
from biowarehouse.store.spare import require_readable


@dataclass(frozen=True)
class Damage:
    part: Part
    cause: str  # Either damaged or missing.


def require_sound_catalog(folder: Folder) -> None:
    """Raises CatalogError if the catalog is missing or damaged, or does not match the files in its folder."""
    with Snapshot(folder) as snapshot:
        require_readable(snapshot.db, folder)


def damaged_files(snapshot: Snapshot) -> list[Damage]:
    """Compare every part, and every file of a model, with its checksum."""
    return [
        Damage(part, "damaged" if (snapshot.root / part.path).exists() else "missing")
        for part in snapshot.parts()
        if not part.is_whole(snapshot.root)
    ]


def unlisted_parts(snapshot: Snapshot) -> list[str]:
    """The parts that no commit accounts for, as after a catalog has been lost. Brings the snapshot up to date."""
    folder = snapshot.folder
    # Journal, pending changes, catalog: a new part passes through them in this order, so none is taken for unlisted.
    paths = folder.parts_on_disk() - Arrivals(folder).all_announced()
    paths -= {part.path for change in pending_changes(folder).values() for part in change.parts}
    snapshot.refresh()
    inventory = Inventory.of(snapshot.db)
    return sorted(path for path in paths - inventory.listed - inventory.retired if (folder.root / path).exists())
