"""The files that a list of paths stands for."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from biowarehouse.errors import SettingError
from biowarehouse.formats.streams import BLOCK_BYTES, printable
from biowarehouse.store.parts import file_digest

_PIPE_BYTES = 1 << 26  # A guess, for the progress bar and the number of workers.


@dataclass(frozen=True, slots=True)
class Input:
    path: Path
    size: int
    named: bool  # By the user, rather than found in a folder.
    is_read_once: bool = False
    skipped: str | None = None  # Why it is not read.

    @property
    def label(self) -> str:
        return printable(str(self.path))


def is_read_once(path: Path) -> bool:
    """A pipe; or a descriptor such as /dev/stdin, which stands for something else in every process."""
    return (
        path.is_fifo() or path == Path("/dev/stdin") or (path.parent.name == "fd" and path.parts[1] in ("dev", "proc"))
    )


def find_inputs(paths: Iterable[Path], warehouse: Path) -> list[Input]:
    """Each file once. Folders are searched in order of name, without hidden folders or the warehouse."""
    inputs: dict[Path, Input] = {}
    for given in paths:
        path = Path(os.path.abspath(given.expanduser()))  # noqa: PTH100  A link keeps its name, which may count.
        if path.is_file() or path.is_fifo():
            inputs[path] = Input(path, path.stat().st_size if path.is_file() else _PIPE_BYTES, True, is_read_once(path))
        elif not path.exists():
            raise SettingError(f"There is no file or folder {given}. Check the path.")
        elif not path.is_dir():
            raise SettingError(f"{given} is not a file, a folder or a pipe. Save the data in a file, and give that.")
        else:
            inside = {file.path: file for file in _walk(path, warehouse)}
            if all(file.skipped for file in inside.values()):
                raise SettingError(f"The folder {given} has no files. Check the path.")
            inputs = inside | {path: file for path, file in inputs.items() if not (file.skipped and path in inside)}
    return list(inputs.values())


def _walk(folder: Path, warehouse: Path) -> Iterator[Input]:
    def refuse(error: OSError) -> None:
        raise SettingError(f"Cannot list {error.filename}: {error.strerror}.")

    seen = {warehouse}
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        seen.add(Path(parent).resolve())  # So that a link cannot lead in a circle.
        for name in sorted(name for name in folders if name[0] == "."):
            yield Input(Path(parent, name), 0, False, skipped="a hidden folder; name it to load what it has")
        folders[:] = sorted(name for name in folders if name[0] != "." and Path(parent, name).resolve() not in seen)
        for path in (Path(parent, name) for name in sorted(files)):
            if path.is_file():
                yield Input(path, path.stat().st_size, False)
            else:
                yield Input(path, 0, False, skipped="a pipe, a device or a link that leads nowhere")


@contextmanager
def opened(given: Input, workspace: Path) -> Iterator[tuple[Input, BinaryIO, str]]:
    """An input, its bytes and their digest. What can be read only once is copied first.

    One pipe's path serves for any data, so its digest joins its path: /dev/<1a2b3c4d>/stdin.
    """
    if not given.is_read_once:
        with given.path.open("rb") as file:
            yield given, file, file_digest(given.path)
        return
    with (copy := workspace / "piped").open("w+b") as file:
        with given.path.open("rb") as pipe:
            shutil.copyfileobj(pipe, file, BLOCK_BYTES)
        file.seek(0)
        digest = file_digest(copy)
        copy.unlink()
        yield replace(given, path=given.path.parent / f"<{digest[:8]}>" / given.path.name), file, digest
