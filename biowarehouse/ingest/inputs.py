"""The files that a list of paths stands for."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from biowarehouse.errors import SettingError
from biowarehouse.formats.streams import printable


@dataclass(frozen=True, slots=True)
class Input:
    path: Path
    size: int
    named: bool  # By the user, rather than found in a folder.

    @property
    def label(self) -> str:
        return printable(str(self.path))


def find_inputs(paths: Iterable[Path], warehouse: Path) -> list[Input]:
    """Each file once. Folders are searched in order of name, without hidden folders or the warehouse."""
    found: dict[Path, Input] = {}
    for given in paths:
        path = Path(os.path.abspath(given.expanduser()))  # noqa: PTH100  A link keeps its name, which may count.
        if path.is_file():
            found[path] = Input(path, path.stat().st_size, True)
        elif not path.is_dir():
            raise SettingError(f"There is no file or folder {given}. Check the path.")
        elif files := list(_walk(path, warehouse)):
            found = {file: Input(file, file.stat().st_size, False) for file in files} | found
        else:
            raise SettingError(f"The folder {given} has no files. Check the path.")
    return list(found.values())


def _walk(folder: Path, warehouse: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise SettingError(f"Cannot list {error.filename}: {error.strerror}.")

    seen = {warehouse}
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        seen.add(Path(parent).resolve())  # So that a link cannot lead in a circle.
        folders[:] = sorted(name for name in folders if name[0] != "." and Path(parent, name).resolve() not in seen)
        yield from (path for name in sorted(files) if (path := Path(parent, name)).is_file())
