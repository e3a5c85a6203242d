"""Stream the files inside a file: through gz, xz and bz2, and out of tar and zip archives."""

import bz2
import io
import lzma
import math
import re
import struct
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from isal import igzip, isal_zlib

from biowarehouse.errors import FormatError

HEAD_BYTES = 1 << 16
BLOCK_BYTES = 1 << 21
MAX_NESTING = 6  # A .tar.gz uses two levels.
MAX_WHOLE_BYTES = 256 << 20
MAX_COPIED_BYTES = 4 << 30
_MAX_HEADER_BYTES = 1 << 20

_DECOMPRESSORS: dict[bytes | tuple[bytes, ...], Callable[[Any], Any]] = {
    b"\x1f\x8b\x08": igzip.open,
    b"\xfd7zXZ\x00": lzma.open,
    tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)): bz2.open,
}
ARCHIVE_ERRORS: tuple[Any, ...] = (
    *(OSError, EOFError, zlib.error, isal_zlib.error, lzma.LZMAError, tarfile.TarError),
    *(zipfile.BadZipFile, NotImplementedError, RuntimeError),  # A zip: damaged, of an unknown method, encrypted.
    *(ValueError, IndexError, OverflowError, struct.error),  # From a header that holds nonsense.
)
_OFFICE_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".docx", ".pptx", ".ods", ".odt")  # Zip files, but not archives.


class NotAFileError(FormatError):
    """An archive's entry is a link or a device, which has no bytes of its own."""


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except ARCHIVE_ERRORS as error:
        raise FormatError(f"damaged or cut short ({error}); download or pack it again") from error


class Member:
    """A file's bytes, to be read once. `name` is its path inside its archives: empty for a file on disk."""

    def __init__(self, path: Path, name: str, stream: Readable) -> None:
        self.path, self.name, self._stream = path, name, stream
        self.is_on_disk = False  # Whether `path` holds these very bytes.
        self.sheet: str | None = None  # The one that the user chose, if it is a workbook.
        self._unread = b""
        self.head = self._unread = self.read(HEAD_BYTES)

    @cached_property
    def filename(self) -> str:
        """Its own name, without a compression suffix."""
        return re.sub(r"(?i)\.(gz|xz|bz2)$", "", self.name.rpartition("/")[2] or self.path.name)

    def read(self, size: int) -> bytes:
        ready, self._unread = self._unread[:size], self._unread[size:]
        if len(ready) == size:
            return ready
        with _reading():
            return ready + self._stream.read(size - len(ready))

    def peek(self, size: int) -> bytes:
        """The next bytes, which stay unread."""
        data = self.read(size)
        self._unread = data + self._unread
        return data

    def blocks(self, limit: float = math.inf) -> Iterator[bytes]:
        size = 0
        while block := self.read(BLOCK_BYTES):
            if (size := size + len(block)) > limit:
                raise FormatError(f"larger than the limit of {int(limit) >> 20:,} MB for its kind of file; split it")
            yield block

    def whole(self, limit: int = MAX_WHOLE_BYTES) -> bytes:
        """All that is unread, for a format that cannot be streamed."""
        return b"".join(self.blocks(limit))

    def buffered(self) -> io.BufferedReader:
        """The member as an ordinary binary file."""
        return io.BufferedReader(_Raw(self), BLOCK_BYTES if len(self.head) == HEAD_BYTES else HEAD_BYTES)


class _Raw(io.RawIOBase):
    def __init__(self, member: Member) -> None:
        self._member = member

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._member.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


NamedMember = tuple[str, Member | FormatError]


def printable(name: str) -> str:
    """A name from a file system or an archive may hold bytes that are not text."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def members(path: Path, stream: Readable, *, is_on_disk: bool = True) -> Iterator[NamedMember]:
    """Yield each file within `stream`, which is the file at `path`, by name; or the error in opening it.

    Damage to the outermost archive raises FormatError, possibly after some members have been yielded.
    `is_on_disk` says whether `path` can be opened again.
    """
    shown = printable(str(path))
    return _members(Path(shown), stream, "", 0, is_on_disk and shown == str(path))


def _members(path: Path, stream: Readable, name: str, depth: int, is_on_disk: bool = False) -> Iterator[NamedMember]:
    if depth > MAX_NESTING:
        raise FormatError(f"packed past the limit of {MAX_NESTING} levels deep; unpack it first")
    member = Member(path, name, stream)
    for magic, decompress in _DECOMPRESSORS.items():
        if member.head.startswith(magic):
            yield from _members(path, decompress(member.buffered()), name, depth + 1)
            return
    if member.head[257:262] == b"ustar":
        entries = _tar_entries(member)
    elif member.head.startswith(b"PK\x03\x04") and not member.filename.lower().endswith(_OFFICE_SUFFIXES):
        entries = _zip_entries(member, is_on_disk)
    else:
        member.is_on_disk = is_on_disk
        yield name, member
        return
    for entry, content in entries:
        inner = printable(f"{name}/{entry}" if name else entry)
        try:
            if content is None:
                raise NotAFileError("a link or a device in an archive, with no content of its own")
            yield from _members(path, content, inner, depth + 1)
        except FormatError as error:
            yield inner, error


class _TarStream:
    """Limits the size of a tar header, which tarfile would read into memory however large it claims to be."""

    def __init__(self, member: Member) -> None:
        self._stream, self._position = member.buffered(), 0
        self.next_header = 0

    def read(self, size: int) -> bytes:
        if self._position > self.next_header + _MAX_HEADER_BYTES:
            raise EOFError(f"a header exceeds the limit of {_MAX_HEADER_BYTES >> 20} MB")
        self._position += len(data := self._stream.read(size))
        return data


def _tar_entries(member: Member) -> Iterator[tuple[str, Readable | None]]:
    stream: Any = _TarStream(member)
    with _reading(), tarfile.open(fileobj=stream, mode="r|", bufsize=HEAD_BYTES) as tar:
        while entry := tar.next():
            stream.next_header = entry.offset_data + entry.size
            if not entry.isdir():
                yield entry.name, tar.extractfile(entry) if entry.isfile() else None
            tar.members.clear()  # type: ignore[attr-defined]  # Otherwise it remembers every entry.
        # tarfile takes a damaged header for the end. A true end is followed by zeros, and only by zeros.
        padding = tar.fileobj.read(HEAD_BYTES)
        if not padding or any(block.strip(b"\0") for block in (padding, *member.blocks())):
            raise EOFError("the archive has no proper end")


def _zip_entries(member: Member, on_disk: bool) -> Iterator[tuple[str, Readable | None]]:
    with member.path.open("rb") if on_disk else tempfile.TemporaryFile() as file:
        if not on_disk:  # A zip's index is at its end.
            file.writelines(member.blocks(MAX_COPIED_BYTES))
        with _reading(), zipfile.ZipFile(file) as archive:
            for entry in archive.infolist():
                if not entry.is_dir():
                    with archive.open(entry) as content:
                        yield entry.filename, content
