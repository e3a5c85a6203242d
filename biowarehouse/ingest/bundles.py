"""Files that only make sense together, such as a CRAFT release. They are set aside, and read once all have come."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from xxhash import xxh3_128

from biowarehouse.formats.streams import MAX_COPIED_BYTES, Member


@dataclass(frozen=True)
class Gathered:
    """A file that has been set aside."""

    path: Path  # As in `Member`.
    name: str
    was_named: bool  # By the user, rather than found in a folder or archive.
    spool: Path
    start: int
    size: int
    digest: str

    @cached_property
    def place(self) -> PurePosixPath:
        """Its whole path, through any archives."""
        return PurePosixPath(self.path, self.name)

    def read(self) -> bytes:
        return self.member().whole()

    def member(self) -> Member:
        return Member(self.path, self.name, _Section(self.spool, self.start, self.start + self.size))


@dataclass
class _Section:
    """Part of a file, as a stream that holds no descriptor between reads."""

    path: Path
    at: int
    end: int

    def read(self, size: int) -> bytes:
        if self.at == self.end:
            return b""
        with self.path.open("rb", buffering=0) as file:
            data = os.pread(file.fileno(), min(size, self.end - self.at), self.at)
        self.at += len(data)
        return data


class Spool:
    """Where files are set aside. Flush `file` before any is read."""

    def __init__(self, file: BinaryIO) -> None:
        self.file, self._path, self._size = file, Path(file.name), 0

    def set_aside(self, member: Member, was_named: bool) -> Gathered:
        start, digest = self._size, xxh3_128()
        for block in member.blocks(MAX_COPIED_BYTES):
            self._size += self.file.write(block)
            digest.update(block)
        return Gathered(member.path, member.name, was_named, self._path, start, self._size - start, digest.hexdigest())


def digest_of(files: list[Gathered]) -> str:
    """Of their names and content, wherever they lie and however they are packed."""
    return xxh3_128("".join(map(ascii, sorted((file.place.name, file.digest) for file in files))).encode()).hexdigest()
