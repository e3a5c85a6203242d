"""NLM's numbered PubMed files: the yearly baseline, and the daily updates to it."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import httpx

from biowarehouse.fetch.services.addresses import PUBMED, without_credentials
from biowarehouse.fetch.services.client import Client, FailureIsolation, ServiceError

THREADS = 3

_LINK = re.compile(r'href="(?:[^"]*/)?pubmed(\d\d)n(\d{4})\.xml\.gz"(.*?)(?=<a |\n|\Z)')
_SIZE = re.compile(r"(?:\s|>)(\d+(?:\.\d+)?)([KMG]?)\s*(?:<|$)")
_TYPICAL_BYTES = 38_000_000


@dataclass(frozen=True, order=True)
class NumberedFile:
    year: int  # Its last two digits.
    number: int
    folder: str
    size: int  # Roughly.

    @property
    def name(self) -> str:
        return f"pubmed{self.year:02}n{self.number:04}.xml.gz"

    @property
    def url(self) -> str:
        return PUBMED.url(f"{self.folder}/{self.name}")


def failure_isolation(client: Client) -> FailureIsolation:
    return FailureIsolation(check=lambda: _listing(client, "baseline"))


def current_files(client: Client, on_failure: Callable[[str, ServiceError], None]) -> list[NumberedFile]:
    """The newest baseline and its updates, in order. If the updates cannot be listed, the baseline alone."""
    baseline = _listing(client, "baseline")
    if not baseline:
        raise ServiceError(f"{without_credentials(PUBMED.url('baseline/'))} lists no PubMed files. Try again later.")
    year = baseline[-1].year  # While NLM changes over, a folder may hold another year's files too.
    updates = failure_isolation(client).isolate(lambda: _listing(client, "updatefiles"))
    if isinstance(updates, ServiceError):
        on_failure("updatefiles/", updates)
        updates = []
    return [file for file in baseline + updates if file.year == year]


def _listing(client: Client, folder: str) -> list[NumberedFile]:
    def read(response: httpx.Response) -> list[NumberedFile]:
        sizes = {(int(year), int(number)): _size(rest) for year, number, rest in _LINK.findall(response.text)}
        return sorted(NumberedFile(*key, folder, size) for key, size in sizes.items())

    return client.get(PUBMED.url(f"{folder}/"), read)


def _size(rest_of_line: str) -> int:
    size = _SIZE.search(rest_of_line)
    return int(float(size[1]) * 1024 ** " KMG".index(size[2] or " ")) if size else _TYPICAL_BYTES
