"""PMC's open bucket: an article's versions, their metadata and text, and the daily inventory."""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import httpx

from biowarehouse.fetch.services.addresses import PMC
from biowarehouse.fetch.services.client import Client, FailureIsolation, MissingError, ServiceError, TransientError
from biowarehouse.fetch.services.files import RemoteFile
from biowarehouse.formats import identifiers

T = TypeVar("T")

THREADS = 16  # S3 allows thousands of requests a second.

_INVENTORIES = "inventory-reports/pmc-oa-opendata/metadata/"


@dataclass(frozen=True)
class Version:
    """One version of an article, such as its author manuscript."""

    pmcid: str
    number: int
    etag: str  # Of its metadata, which changes whenever the text does.
    pmid: int | None
    doi: str | None
    license: str
    is_manuscript: bool
    is_retracted: bool
    md5: str | None
    lists_xml: bool  # Whether its metadata has an xml_url. Without one the file may still be there.

    @property
    def filename(self) -> str:
        return f"{self.pmcid}.{self.number}.xml"

    @property
    def text(self) -> RemoteFile:
        """Not the address in the metadata, which would lead past a mirror."""
        return RemoteFile(PMC.url(f"{self.pmcid}.{self.number}/{self.filename}"), self.md5)


def failure_isolation(client: Client) -> FailureIsolation:
    return FailureIsolation(check=lambda: version_numbers(client, "PMC1"))


def version_numbers(client: Client, pmcid: str) -> list[int]:
    """The versions of an article that the bucket has now."""
    listed = (re.fullmatch(rf"{pmcid}\.(\d{{1,6}})/", folder) for folder in _folders(client, f"{pmcid}."))
    return sorted(int(match[1]) for match in listed if match)


def version(client: Client, pmcid: str, number: int) -> Version:
    """Read a version's metadata, in which every field is optional. Raises MissingError if it has vanished."""

    def read(fields: Any, response: httpx.Response) -> Version:
        md5 = re.search(r"[?&]md5=([0-9a-f]{32})", str(fields.get("xml_url")))
        return Version(
            pmcid,
            number,
            response.headers.get("ETag", "").removeprefix("W/").strip('"'),
            identifiers.pmid(str(fields.get("pmid"))),
            identifiers.doi(str(fields.get("doi"))),
            str(fields.get("license_code") or "").strip().upper(),
            fields.get("is_manuscript") in (True, "yes"),
            fields.get("is_retracted") in (True, "yes"),
            md5[1] if md5 else None,
            bool(fields.get("xml_url")),
        )

    return _json(client, f"metadata/{pmcid}.{number}.json", read)


def newest_inventory(client: Client, note: Callable[[str], None]) -> tuple[str, list[RemoteFile]]:
    """The time and the gzipped CSV files of the newest inventory whose manifest can be read."""

    def read(manifest: Any, _: httpx.Response) -> list[RemoteFile]:
        if not all(re.fullmatch(r"[\w-]+(/[\w=-][\w.=-]*)+", file["key"]) for file in manifest["files"]):
            raise ValueError
        return [
            RemoteFile(PMC.url(file["key"]), file.get("MD5checksum"), int(file.get("size", 0)))
            for file in manifest["files"]
        ]

    dated = (re.search(r"/(\d{4}-\d\d-\d\dT\d\d-\d\dZ)/$", folder) for folder in _folders(client, _INVENTORIES))
    isolation = failure_isolation(client)
    for made in sorted((match[1] for match in dated if match), reverse=True):
        files = isolation.isolate(partial(_json, client, f"{_INVENTORIES}{made}/manifest.json", read))
        if not isinstance(files, ServiceError):
            return made, files
        if not isinstance(files, MissingError):  # The manifest is written last, so today's may not be there yet.
            note(f"The inventory of {made} cannot be read, so an earlier one is used: {files}")
    raise MissingError("PMC's bucket lists no readable inventory. Try again tomorrow, or select articles by a search.")


def _json(client: Client, key: str, read: Callable[[Any, httpx.Response], T]) -> T:
    def parse(response: httpx.Response) -> T:
        try:
            return read(response.json(), response)
        except (ValueError, KeyError, TypeError, AttributeError):
            raise TransientError("the answer is not the JSON that PMC documents") from None

    return client.get(PMC.url(key), parse)


def _folders(client: Client, prefix: str) -> Iterator[str]:
    def read(response: httpx.Response) -> str:
        if "</ListBucketResult>" not in response.text:
            raise TransientError("the answer is not a listing of the bucket")
        return response.text

    parameters = {"list-type": "2", "prefix": prefix, "delimiter": "/"}
    while True:
        page = client.get(PMC.url(), read, **parameters)
        yield from re.findall(r"<CommonPrefixes>\s*<Prefix>([^<]*)", page)
        more = re.search(r"<NextContinuationToken>([^<]+)", page)
        if not more or parameters.get("continuation-token") == (token := html.unescape(more[1])):
            return
        parameters["continuation-token"] = token
