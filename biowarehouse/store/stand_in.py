"""An older warehouse that cannot be upgraded where it lies is read through an upgraded stand-in.

The stand-in is a temporary folder with a copy of the catalog, and links to the warehouse's files.
"""

from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from biowarehouse.store.commit import publish
from biowarehouse.store.folder import Folder, Review


@lru_cache(maxsize=4)
def upgraded_stand_in(root: Path, review: Review | None, identity: tuple[int, ...]) -> TemporaryDirectory[str]:
    """Cached by `identity`, so a process's connections share it. It is deleted with the last reference."""
    temporary = TemporaryDirectory(prefix="biowarehouse-")
    real, stand_in = Folder(root), Folder(Path(temporary.name).resolve(), review, is_stand_in=True)
    real.copy_catalog(stand_in.root)
    for path in real.parts_on_disk():
        (stand_in.root / path).parent.mkdir(parents=True, exist_ok=True)
        (stand_in.root / path).symlink_to(root / path)
    stand_in.models.symlink_to(real.models)
    with stand_in.locked():
        publish(stand_in, deletes=False, checks_fit=False)
    return temporary
