"""Files that are taken out of use, but that a user may yet want, are kept under damaged/."""

from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from biowarehouse.store.folder import Folder, sync


def new_quarantine_folder(folder: Folder) -> Path:
    """The folder under damaged/ for one repair's files. It is created when the first is put there."""
    return folder.damaged / datetime.now(UTC).strftime("%Y-%m-%dT%H%M%S.%f")


def keep(folder: Folder, paths: Iterable[str], place: Path) -> None:
    """Hard-link files of the warehouse into `place`, so that a sweep does not lose them. Missing ones are skipped."""
    for path in paths:
        if (file := folder.root / path).is_file() and file.resolve().is_relative_to(folder.root):
            (place / path).parent.mkdir(parents=True, exist_ok=True)
            (place / path).hardlink_to(file)
            sync((place / path).parent)
