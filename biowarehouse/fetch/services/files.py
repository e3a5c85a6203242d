"""Download one file: resume it, verify it, and only then move it into place."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from email.utils import parsedate
from pathlib import Path

import httpx

from biowarehouse.fetch.services.addresses import without_credentials
from biowarehouse.fetch.services.client import (
    Client,
    MissingError,
    ServiceError,
    TransientError,
    is_web_page,
    require_success,
)

_AS_STORED = {"Accept-Encoding": "identity"}  # Sizes, ranges and checksums all refer to the stored bytes.


class ChecksumError(ServiceError):
    """A file keeps arriving with other bytes than its published checksum says."""


@dataclass(frozen=True)
class RemoteFile:
    url: str
    md5: str | None = None  # As published.
    size: int | None = None
    etag: str | None = None
    modified: str | None = None

    @property
    def stamp(self) -> str | None:
        """Changes whenever the content does. None if the host gives no such thing."""
        return self.md5 or self.etag or self.modified

    @property
    def day_modified(self) -> str | None:
        parts = parsedate(self.modified)
        return f"{parts[0]:04}-{parts[1]:02}-{parts[2]:02}" if parts else None


def probe(client: Client, url: str) -> RemoteFile:
    """What a host says of a file, without downloading it. Raises MissingError if it is not there."""

    def attempt() -> RemoteFile:
        response = client.http.head(url, headers=_AS_STORED)
        # Some hosts refuse HEAD, or label the file as HTML. Its first bytes show whether it is there.
        if response.status_code in (403, 405, 501) or "html" in require_success(response).headers.get(
            "Content-Type", ""
        ):
            with client.http.stream("GET", url, headers=_AS_STORED) as response:
                if is_web_page(next(require_success(response).iter_bytes(2048), b"")):
                    raise _web_page(url)
        headers = response.headers
        size = headers.get("Content-Length", "")
        return RemoteFile(
            url, None, int(size) if size.isdecimal() else None, headers.get("ETag"), headers.get("Last-Modified")
        )

    return client.retry(url, attempt)


def published_md5(client: Client, url: str) -> str:
    """From the file's .md5 companion, in md5sum's layout or OpenSSL's."""

    def read(response: httpx.Response) -> str:
        checksum = re.search(r"\b[0-9a-f]{32}\b", response.text[:500].lower())
        if not checksum or is_web_page(response.content):
            raise TransientError("the answer holds no checksum")
        return checksum[0]

    return client.get(f"{url}.md5", read)


def md5_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def download(client: Client, file: RemoteFile, target: Path, on_size: Callable[[int], None] = lambda _: None) -> Path:
    """What an earlier call left of the same content is kept. `on_size` is told the bytes on disk so far."""
    partial = target.with_name(f"{target.name}.part")
    if file.md5:
        if target.exists() and md5_of(target) == file.md5:
            return target
    else:  # With no checksum to catch a mixture of two versions, a note says which one is on disk.
        note, identity = target.with_name(f"{target.name}.from"), f"{without_credentials(file.url)} {file.stamp}"
        if not (file.stamp and note.exists() and note.read_text("utf-8") == identity):
            target.unlink(missing_ok=True)
            partial.unlink(missing_ok=True)
            note.write_text(identity, "utf-8")
        if target.exists():
            return target

    def attempt() -> None:
        _receive(client, file, partial, on_size)
        with partial.open("rb") as received:
            head = received.read(2048)
        if file.md5 and md5_of(partial) != file.md5:
            partial.unlink()
            raise TransientError("it does not match its published checksum", final=ChecksumError)
        if is_web_page(head) or not head:
            partial.unlink()
            raise _web_page(file.url) if head else TransientError("the answer is empty")

    client.retry(file.url, attempt)
    return partial.replace(target)


def _receive(client: Client, file: RemoteFile, partial: Path, on_size: Callable[[int], None]) -> None:
    start = partial.stat().st_size if file.stamp and partial.exists() else 0
    headers = dict(_AS_STORED)
    if start:
        headers["Range"] = f"bytes={start}-"
        if not file.md5:
            headers["If-Range"] = file.stamp or ""
    with client.http.stream("GET", file.url, headers=headers) as response:
        resumes = response.status_code == 206
        in_place = response.headers.get("Content-Range", "").startswith(f"bytes {start}-")
        if response.status_code == 416 or (resumes and not in_place):
            partial.unlink(missing_ok=True)
            raise TransientError("the host cannot resume it")
        require_success(response)
        with partial.open("ab" if resumes else "wb") as output:
            for block in response.iter_raw():
                output.write(block)
                on_size(output.tell())
                client.pause()
        # Without a length of its own, an answer that is cut short looks complete.
        if "Content-Length" not in response.headers and partial.stat().st_size < (file.size or 0):
            raise TransientError("the answer was cut short")


def _web_page(url: str) -> MissingError:
    return MissingError(f"{without_credentials(url)} answered with a web page, not the file.")
