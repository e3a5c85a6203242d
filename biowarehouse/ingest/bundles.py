"""Files that only make sense together, such as a CRAFT release. They are set aside, and read once all have come."""

import io
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from xxhash import xxh3_128

from biowarehouse.formats.streams import Member


@dataclass(frozen=True)
class Gathered:
    """A file that has been set aside."""

    path: Path  # As in `Member`.
    name: str
    was_named: bool  # By the user, rather than found in a folder or archive.
    spool: Path
    start: int
    size: int

    @cached_property
    def place(self) -> PurePosixPath:
        """Its whole path, through any archives."""
        return PurePosixPath(self.path, self.name)

    def read(self) -> bytes:
        with self.spool.open("rb") as file:
            file.seek(self.start)
            return file.read(self.size)

    def member(self) -> Member:
        return Member(self.path, self.name, io.BytesIO(self.read()))


def set_aside(member: Member, was_named: bool, spool: BinaryIO) -> Gathered:
    start = spool.tell()
    for block in member.blocks():
        spool.write(block)
    spool.flush()
    return Gathered(member.path, member.name, was_named, Path(spool.name), start, spool.tell() - start)


def digest_of(files: list[Gathered]) -> str:
    """Of their names and content, wherever they lie and however they are packed."""
    digest = xxh3_128()
    for name, content in sorted((file.place.name, xxh3_128(file.read()).hexdigest()) for file in files):
        digest.update(ascii((name, content)).encode())
    return digest.hexdigest()
