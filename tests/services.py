"""A loopback server that stands in for every service that fetch uses, with their limits and their ways of failing."""

import gzip
import hashlib
import json
import re
import socket
import threading
import time
import zlib
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import date
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from biowarehouse.fetch import sources  # noqa: F401  It declares the services.
from biowarehouse.fetch.services import client, eutils
from biowarehouse.fetch.services.addresses import SERVICES
from tests import samples

MESH_PATH = f"/mesh/MESH_FILES/xmlmesh/desc{date.today().year}.gz"
ERROR_PAGE = b"<!DOCTYPE html>\n<html><body>We are sorry, that page was not found.</body></html>"
INVENTORIES = "inventory-reports/pmc-oa-opendata/metadata/"


def md5(content):
    return hashlib.md5(content).hexdigest()


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def with_narrower(name):
    """A MeSH term and those below it in `samples.DESCRIPTORS`."""
    trees = {label.lower(): numbers for _, label, numbers, _ in samples.DESCRIPTORS}
    roots = tuple(trees.get(name, ()))
    return {name} | {label for label, numbers in trees.items() if any(number.startswith(roots) for number in numbers)}


@dataclass
class Reply:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut: int | None = None  # Hang up after this many bytes of the body.


@dataclass
class Request:
    method: str
    path: str
    form: dict
    headers: dict
    target: str
    time: float


@dataclass
class Hit:
    """What a search can see of a record."""

    added: str = "2020/01/01"
    text: str = ""
    mesh: frozenset = frozenset()  # The names of its headings, in lower case.
    filters: frozenset = frozenset()
    pmid: int | None = None
    relevance: int = 0  # Higher comes first. With 0, its place is arbitrary.


class Services:
    def __init__(self):
        self.files = {}  # By path.
        self.index = {"pubmed": {}, "pmc": {}}
        self.citations = {}
        self.requests = []
        self.on_request = lambda request: None
        self.cap = 9_999
        self.ignored_fields = set()
        self.drops_unused_headings = False  # Whether a MeSH term without records is "not found", and left out.
        self.serves_ranges = self.serves_etags = True
        self._faults = []
        self._lock = threading.Lock()

    def publish(self, path, content, companion=None):
        """`companion` is the layout of a .md5 file beside it."""
        self.files[path] = content = as_bytes(content)
        if companion:
            self.files[f"{path}.md5"] = companion.format(name=path.rpartition("/")[2], md5=md5(content)).encode()

    def publish_pubmed(self, folder, name, content):
        packed = content if isinstance(content, bytes) else gzip.compress(content.encode())
        self.publish(f"/pubmed/{folder}/{name}.xml.gz", packed, "MD5({name})= {md5}\n")

    def add_citation(self, pmid, xml, **seen):
        self.citations[pmid] = xml
        self.index["pubmed"][pmid] = Hit(pmid=pmid, **seen)

    def add_article(self, number, xml, *, version=1, license="CC BY", pmid=None, retracted=False, **seen):
        name, xml = f"PMC{number}.{version}", as_bytes(xml)
        self.publish(f"/pmc/{name}/{name}.xml", xml)
        metadata = {"pmcid": f"PMC{number}", "version": version, "pmid": pmid, "doi": None, "license_code": license}
        metadata |= {"is_manuscript": license == "TDM", "is_retracted": retracted}
        metadata["xml_url"] = f"s3://pmc-oa-opendata/{name}/{name}.xml?md5={md5(xml)}"
        for folder in ("metadata", name):
            self.publish(f"/pmc/{folder}/{name}.json", json.dumps(metadata))
        filters = {"author_manuscript"} if license == "TDM" else {"open_access", f"{license.lower()} license"}
        earlier = self.index["pmc"].get(number, Hit()).filters
        self.index["pmc"][number] = Hit(filters=earlier | {f.replace(" ", "_") for f in filters}, pmid=pmid, **seen)

    def take_inventory(self, made, *, swapped=False):
        rows = [
            ["pmc-oa-opendata", path[5:], *["2026-01-08T11:47:59.000Z", md5(content)][:: -1 if swapped else 1]]
            for path, content in self.files.items()
            if path.startswith("/pmc/metadata/")
        ]
        listed = []
        for half in (0, 1):
            content = gzip.compress("".join('"{}","{}","{}","{}"\n'.format(*row) for row in rows[half::2]).encode())
            self.publish(f"/pmc/{(key := f'{INVENTORIES}data/{made}-{half}.csv.gz')}", content)
            listed.append({"key": key, "size": len(content), "MD5checksum": md5(content)})
        self.publish(f"/pmc/{INVENTORIES}{made}/manifest.json", json.dumps({"files": listed}))

    def fail(self, pattern, *replies, forever=False, when=lambda form: True):
        """Answer the next requests that match "METHOD /path" with these. Each may be a function of the right reply.

        `when` narrows that to the requests whose form it accepts.
        """
        self._faults.append((pattern, list(replies), forever, when))

    def mend(self):
        self._faults.clear()

    def seen(self, pattern):
        return [request for request in self.requests if re.search(pattern, f"{request.method} {request.path}")]

    def answer(self, request):
        self.requests.append(request)
        self.on_request(request)
        reply = self._right_answer(request)
        with self._lock:
            for pattern, replies, forever, when in self._faults:
                if replies and re.search(pattern, f"{request.method} {request.path}") and when(request.form):
                    fault = replies[0] if forever and len(replies) == 1 else replies.pop(0)
                    return fault(reply) if callable(fault) else fault
        return reply

    def _right_answer(self, request):
        path = request.path
        if path == "/eutils/esearch.fcgi":
            return self._search(request.form)
        if path == "/eutils/efetch.fcgi":
            found = [self.citations[pmid] for pmid in map(int, request.form["id"].split(",")) if pmid in self.citations]
            return Reply(samples.pubmed(*found))
        if path == "/pmc/":
            return self._bucket_listing(request.form)
        if path.startswith("/pubmed/") and path.endswith("/"):
            names = {name[len(path) :]: len(data) for name, data in self.files.items() if name.startswith(path)}
            lines = (
                f'<a href="{name}">{name}</a>   2026-01-29 14:48  {size / 1024:.1f}K  ' for name, size in names.items()
            )
            return Reply("<html><pre>\n{}\n</pre></html>".format("\n".join(lines)), 200, {"Content-Type": "text/html"})
        if path.startswith("/obo/") and "biowarehouse" not in request.headers.get("User-Agent", ""):
            return Reply(status=403)
        if path.startswith("/obo/"):  # A PURL only redirects.
            return Reply(status=302, headers={"Location": path.replace("/obo/", "/ontologies/")})
        if path not in self.files:
            return Reply(ERROR_PAGE, 200 if path.startswith("/mesh/") else 404, {"Content-Type": "text/html"})
        return self._file(self.files[path], request.headers)

    def _file(self, content, asked):
        etag = f'"{md5(content)}"'
        headers = {"ETag": etag, "Last-Modified": "Tue, 10 Sep 2019 08:00:00 GMT"} if self.serves_etags else {}
        if "Range" in asked and self.serves_ranges and asked.get("If-Range", etag) == etag:
            start, size = int(asked["Range"][6:-1]), len(content)
            if start >= size:
                return Reply(status=416)
            return Reply(content[start:], 206, headers | {"Content-Range": f"bytes {start}-{size - 1}/{size}"})
        return Reply(content, 200, headers)

    def _bucket_listing(self, form):
        """Two folders a page."""
        prefix, start = f"/pmc/{form['prefix']}", int(form.get("continuation-token", 0))
        inside = (path[len(prefix) :] for path in self.files if path.startswith(prefix))
        folders = sorted({rest.partition("/")[0] for rest in inside if "/" in rest})
        listed = "".join(
            f"<CommonPrefixes><Prefix>{form['prefix']}{name}/</Prefix></CommonPrefixes>"
            for name in folders[start : start + 2]
        )
        more = f"<NextContinuationToken>{start + 2}</NextContinuationToken>" if folders[start + 2 :] else ""
        return Reply(f"<ListBucketResult><Prefix>{form['prefix']}</Prefix>{more}{listed}</ListBucketResult>")

    def _search(self, form):
        unknown = []
        tokens = iter(re.findall(r'[()]|(?:"[^"]*"|[^\s()\[]+)(?:\[[^\]]*\])?', form["term"]))

        def group():
            """From left to right. A term that is not found is left out, as PubMed does."""
            found, operator = None, "AND"
            for token in tokens:
                if token == ")":
                    break
                if token in ("AND", "OR"):
                    operator = token
                    continue
                hits = group() if token == "(" else self._matches(form["db"], token, unknown)
                if hits is not None:
                    found = hits if found is None else found & hits if operator == "AND" else found | hits
                operator = "AND"
            return found

        hits = sorted(group() or (), reverse=True)
        if form.get("sort") == "relevance" or (form["db"] == "pmc" and "sort" not in form):
            hits.sort(key=lambda uid: self.index[form["db"]][uid].relevance or zlib.crc32(b"%d" % uid), reverse=True)
        else:
            hits.sort(key=lambda uid: self.index[form["db"]][uid].added, reverse=True)
        shown = hits[: min(int(form.get("retmax", 20)), self.cap)]
        errors = "".join(f"<PhraseNotFound>{escape(term)}</PhraseNotFound>" for term in unknown)
        return Reply(
            '<?xml version="1.0" encoding="UTF-8" ?>\n<!DOCTYPE eSearchResult SYSTEM "newer-than-any-library.dtd">\n'
            f"<eSearchResult><Count>{len(hits)}</Count><RetMax>{len(shown)}</RetMax><RetStart>0</RetStart><IdList>"
            f"{''.join(f'<Id>{uid}</Id>' for uid in shown)}</IdList><TranslationSet/><QueryTranslation/>"
            f"{errors and f'<ErrorList>{errors}</ErrorList>'}</eSearchResult>"
        )

    def _matches(self, database, token, unknown):
        index = self.index[database]
        text, _, tag = token.lower().removesuffix("]").partition("[")
        text, tag = text.strip('"'), tag.removesuffix(":~0")
        low, _, high = text.partition(":")
        if tag in self.ignored_fields:
            return set(index)
        headings = with_narrower(text) if database == "pubmed" else {text}  # Only PubMed promises the narrower ones.
        found = {
            "pmcrdat": lambda: {uid for uid, hit in index.items() if low <= hit.added <= high},
            "edat": lambda: {uid for uid, hit in index.items() if low <= hit.added <= high},
            "uid": lambda: set(filter(range(int(low), int(high) + 1).__contains__, index)),
            "pmid": lambda: {uid for uid, hit in index.items() if hit.pmid == int(text)},
            "filter": lambda: {uid for uid, hit in index.items() if text in hit.filters},
            "mesh": lambda: {uid for uid, hit in index.items() if headings & hit.mesh},
        }.get(tag, lambda: {uid for uid, hit in index.items() if text in hit.text})()
        if not found and (not tag or (tag == "mesh" and self.drops_unused_headings)):
            unknown.append(token)
            return None
        return found


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def respond(self):
        target = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        form = dict(parse_qsl(sent or target.query))
        reply = self.server.services.answer(
            Request(self.command, target.path, form, dict(self.headers), self.path, time.monotonic())
        )
        body = as_bytes(reply.body)
        self.send_response(reply.status)
        for name, value in ({"Content-Length": len(body)} | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body[: reply.cut])
        self.close_connection = reply.cut is not None

    do_GET = do_HEAD = do_POST = respond

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, *_):
        pass  # A client that hangs up.


@contextmanager
def serving(services):
    """Yield the environment that sends every request to `services`.

    Any other host, such as one that a later change forgets to make overridable, meets a proxy that is not there.
    """
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.services, services.url = services, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        proxies = dict.fromkeys(("http_proxy", "https_proxy", "all_proxy"), closed_address()) | {
            "no_proxy": "127.0.0.1"
        }
        try:
            yield (
                {service.variable: f"{services.url}/{service.name}" for service in SERVICES}
                | proxies
                | {name.upper(): value for name, value in proxies.items()}
                | {"NCBI_API_KEY": "", "NCBI_EMAIL": ""}
            )
        finally:
            server.shutdown()


def closed_address():
    with closing(socket.create_server(("127.0.0.1", 0))) as listening:
        return f"http://127.0.0.1:{listening.getsockname()[1]}"


@pytest.fixture(autouse=True)
def services(monkeypatch):
    """Importing this fixture puts every test of a module behind the server, with no pauses and no default address."""
    with serving(made := Services()) as environment:
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        for service in SERVICES:
            monkeypatch.setattr(service, "default", "no default in a test")
        monkeypatch.setattr(client, "FIRST_PAUSE", 0)
        monkeypatch.setattr(eutils, "RATES", (1e6, 1e6))
        made.publish(MESH_PATH, gzip.compress(samples.mesh().encode()))
        yield made
