"""Files that only make sense together, such as a CRAFT release. They are spooled, and read at the end."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from xxhash import xxh3_128

from biowarehouse.formats.streams import MAX_COPIED_BYTES, Member


@dataclass(frozen=True)
class SpooledFile:
    """A file that has been copied to the spool, to be read with the rest of its bundle."""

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
    """One temporary file that holds copies of many. Flush `file` before any of them is read."""

    def __init__(self, file: BinaryIO) -> None:
        self.file, self._path, self._size = file, Path(file.name), 0

    def add(self, member: Member, was_named: bool) -> SpooledFile:
        start, digest = self._size, xxh3_128()
        for block in member.blocks(MAX_COPIED_BYTES):
            self._size += self.file.write(block)
            digest.update(block)
        return SpooledFile(
            member.path, member.name, was_named, self._path, start, self._size - start, digest.hexdigest()
        )


def digest_of(files: list[SpooledFile]) -> str:
    """A digest of the files' names and content, which does not depend on their folder or their archive."""
    return xxh3_128("".join(map(ascii, sorted((file.place.name, file.digest) for file in files))).encode()).hexdigest()
