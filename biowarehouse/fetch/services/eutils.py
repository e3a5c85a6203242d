"""NCBI's E-utilities: searches and PubMed records, within the rate limit.

Requests go through our client, since Bio.Entrez's own have a fixed address and no timeout. Entrez reads the results.
"""

import io
import re
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import environ
from typing import TypeVar

from Bio import Entrez

from biowarehouse.errors import SettingError
from biowarehouse.fetch.services.addresses import EUTILS
from biowarehouse.fetch.services.client import (
    Client,
    FailureIsolation,
    TransientError,
    UnavailableError,
    require_success,
)

T = TypeVar("T")

# Requests a second, without a key and with one: a little under NCBI's 3 and 10, to allow for network jitter.
RATES = (2.7, 9.0)
THREADS = 4
MAX_HITS = 9_999  # Of one search. NCBI silently drops the rest.
IDS_PER_REQUEST = 200

# Entrez would download a DTD that it does not know, so it is always given the one that it ships.
_DOCTYPE = b'<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE eSearchResult SYSTEM "esearch.dtd">'
_XML_ERROR = re.compile(rb"<ERROR>([^<]*)")
_JSON_ERROR = re.compile(rb'"(?:error|ERROR)"\s*:\s*"([^"]*)')
_SET_END = re.compile(rb"(</PubmedArticleSet>|<PubmedArticleSet\s*/>)\s*\Z")
_EMPTY_SET = b"<PubmedArticleSet></PubmedArticleSet>"


@dataclass(frozen=True)
class Hits:
    count: int
    ids: list[int]  # The first of them, in the service's order.
    unknown: list[str]  # Terms, and [fields], that the service did not recognise, and may have searched without.


class _RateLimiter:
    """Spaces out the requests of the whole process, since NCBI's limit applies to an IP address."""

    def __init__(self) -> None:
        self._lock, self._next = threading.Lock(), 0.0

    def wait(self, client: Client, rate: float) -> None:
        with self._lock:
            client.pause(max(0, self._next - time.monotonic()))
            self._next = time.monotonic() + 1 / rate


_RATE_LIMITER = _RateLimiter()


class EUtilities:
    """The key travels only in the body of a POST, and is blanked in every answer before anything reads it."""

    def __init__(self, client: Client) -> None:
        self._client = client
        given = {name: environ.get(f"NCBI_{name.upper()}", "").strip() for name in ("email", "api_key")}
        self._identity = {"tool": "biowarehouse"} | {name: text for name, text in given.items() if text}
        del given  # Some tracebacks show a frame's variables.
        self.has_key = "api_key" in self._identity
        self.rate = RATES[self.has_key]
        self.searches = FailureIsolation(check=lambda: self.by_pmid("pubmed", [1]))
        self.record_pages = FailureIsolation(check=lambda: self.records([1]))
        if self.has_key:
            if not re.fullmatch(r"[\w-]{8,}", self._identity["api_key"], re.ASCII):
                raise SettingError(
                    "NCBI_API_KEY does not look like a key. Copy it from your NCBI account, or unset it."
                )
            client.secrets.append(self._identity["api_key"])

    def search(self, database: str, term: str, max_ids: int | None = None, **more: str) -> Hits:
        """One request, for up to `most` ids."""
        max_ids = min(max_ids or MAX_HITS, MAX_HITS)

        def read(body: bytes) -> Hits:
            hits = _read_hits(body)
            if len(hits.ids) != min(hits.count, max_ids):
                raise TransientError(f"it counted {hits.count:,} hits but sent {len(hits.ids):,} ids")
            return hits

        return self._call("esearch.fcgi", {"db": database, "term": term, "retmax": str(max_ids), **more}, read)

    def by_pmid(self, database: str, pmids: Sequence[int]) -> list[int]:
        """The ids, in a database, of those of up to `IDS_PER_REQUEST` papers that it has."""
        return self.search(database, " OR ".join(f"{pmid}[pmid]" for pmid in pmids)).ids

    def records(self, pmids: Sequence[int]) -> bytes:
        """A whole <PubmedArticleSet>, for up to `IDS_PER_REQUEST` PMIDs. Unknown ones are left out."""

        def read(body: bytes) -> bytes:
            if not _SET_END.search(body[-200:]):
                raise TransientError("the answer is cut short, or is not PubMed XML")
            return body

        def on_refusal() -> bytes:
            """HTTP 400 means either a transient failure or that no id is valid. A search tells which."""
            if self.by_pmid("pubmed", pmids):
                raise TransientError("HTTP 400")
            return _EMPTY_SET

        form = {"db": "pubmed", "id": ",".join(map(str, pmids)), "retmode": "xml"}
        return self._call("efetch.fcgi", form, read, on_refusal)

    def _call(
        self, tool: str, form: dict[str, str], read: Callable[[bytes], T], on_refusal: Callable[[], T] | None = None
    ) -> T:
        url, client = EUTILS.url(tool), self._client

        def attempt() -> T:
            _RATE_LIMITER.wait(client, self.rate)
            # A redirect would carry the key to another host.
            response = client.http.post(url, data=form | self._identity, follow_redirects=False)
            body = client.redact(response.content.decode("latin-1")).encode("latin-1")
            message = _error_message(body)
            if "key invalid" in message.lower():
                raise UnavailableError("NCBI does not accept the key in NCBI_API_KEY. Correct it, or unset it.")
            if response.status_code == 400 and on_refusal:
                return on_refusal()
            require_success(response, message)
            if message:
                raise TransientError(f"it answered {message!r}")
            return read(body)

        return client.retry(url, attempt)


def _error_message(body: bytes) -> str:
    """The error in an answer, which may come with any status."""
    match = (_JSON_ERROR if body.lstrip().startswith(b"{") else _XML_ERROR).search(body)
    return " ".join(match[1].decode(errors="replace").split())[:300] if match else ""


def _read_hits(body: bytes) -> Hits:
    try:
        result = Entrez.read(io.BytesIO(_DOCTYPE + body[body.index(b"<eSearchResult") :]), validate=False)
        problems = dict(result.get("ErrorList", {})) | dict(result.get("WarningList", {}))
        unknown = [f"[{name}]" for name in problems.pop("FieldNotFound", ())]
        unknown += [str(term) for kind, terms in problems.items() if kind.endswith("NotFound") for term in terms]
        return Hits(int(result["Count"]), list(dict.fromkeys(map(int, result["IdList"]))), unknown)
    except (ValueError, KeyError):
        raise TransientError("the answer is cut short, or is not a search result") from None
