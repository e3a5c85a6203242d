"""Files that are taken out of use, but that a user may yet want, are kept under damaged/."""

from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from biowarehouse.store.folder import Folder, sync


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
