import gzip
import io
import socket
import tarfile
import zipfile

import pytest

from benchmarks.measure import timed
from biowarehouse import IngestError
from tests.samples import COMMAND, article, column, rows, write

MB = 1 << 20


def packed(start, filler, megabytes, end=""):
    """A small gzip file with a great deal in it."""
    block = gzip.compress(filler * (MB // len(filler)), 1)
    start = start if isinstance(start, bytes) else start.encode()
    return gzip.compress(start) + block * megabytes + gzip.compress(end.encode())


def long_name():
    header = tarfile.TarInfo("name")
    header.type, header.size = tarfile.GNUTYPE_LONGNAME, 2000 * MB
    return packed(header.tobuf(), b"x", 2000)


def large_workbook():
    """Only its index says so."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "<worksheet/>")
        archive.filelist[0].file_size = 2000 * MB
    return content.getvalue()


OPEN, CLOSE = article("<p>|</p>").split("|")
BIOC = '{"id": "1", "passages": [{"offset": 0, "text": '
PAIRS = "word1\tword2\tscore\n" + "spore\tcell\t1\n" * 6000
# Each file, with the reason for refusing it.
TOO_MUCH = {
    "record.xml.gz": (lambda: packed(OPEN, b"text ", 2000), "line 1: a record exceeds the limit of 100 MB"),
    "tags.xml.gz": (lambda: packed(OPEN, b"<b/>", 60, CLOSE), "line 1: the record exceeds the limit of 4,000,000 tags"),
    "entities.xml.gz": (
        lambda: packed(f'<!DOCTYPE article [<!ENTITY a "{"x" * 200}">]>{OPEN}', b"&a;", 20, CLOSE),
        "line 1: the record exceeds the limit of 100,000 entities",
    ),
    "formula.xml": (
        lambda: OPEN + "<math>" * 50_000 + "<mi/>" * 50_000 + "</math>" * 50_000 + CLOSE,
        "line 1: elements nest past the limit of 200 levels",
    ),
    "line.obo.gz": (lambda: packed("format-version: 1.2\n", b"x", 2000), "line 2: longer than the limit"),
    "cells.tsv.gz": (lambda: packed(PAIRS, b"ab\t", 60), "line 6002: past the limit"),
    "nested.json.gz": (lambda: packed(BIOC, b"[", 2000), "at the start: it nests past the limit of 200 levels"),
    "document.json.gz": (lambda: packed(BIOC + '"', b"x", 2000), "at the start: a document exceeds the limit of 32 MB"),
    "B (1423).html.gz": (lambda: packed("<html>", b"<p>", 20), "B (1423).html.gz: larger than the limit of 16 MB"),
    "name.tar.gz": (long_name, "damaged or cut short (a header exceeds the limit of 1 MB)"),
}


def test_input_past_a_limit_is_refused_in_little_memory(warehouse, tmp_path):
    for name, (make, _) in TOO_MUCH.items():
        write(tmp_path / "in", name, make())
    command = [*COMMAND, "-w", warehouse.path, "ingest", tmp_path / "in", "--workers", 1]
    assert timed("sh", "-c", '"$@"; test $? = 1', "sh", *command).megabytes < 1000
    reasons = dict(rows(warehouse, "SELECT parse_filename(path), reason FROM ingest_log WHERE status = 'failed'"))
    assert {name: reasons[name][: len(reason)] for name, (_, reason) in TOO_MUCH.items()} == {
        name: reason for name, (_, reason) in TOO_MUCH.items()
    }


def test_a_workbook_that_would_unpack_past_the_limit_is_not_opened(load):
    with pytest.raises(IngestError, match="exceeds the limit of 1,024 MB"):
        load({"large.xlsx": large_workbook()}, "table")


def test_nesting_up_to_the_limit_is_read(warehouse, load):
    nested = [f"<p>{f'<{tag}>' * 195}Deep.{f'</{tag}>' * 195}</p>" for tag in ("sup", "xref", "p")]
    load({"a.xml": article("".join(nested))})
    assert column(warehouse, "SELECT text FROM passages WHERE passage > 0") == ["Deep."] * 3


def test_xml_fetches_nothing(warehouse, load):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}"
        entities = f'<!ENTITY far SYSTEM "{address}/far"><!ENTITY % more SYSTEM "{address}/more">%more;'
        doctype = f'<!DOCTYPE article SYSTEM "{address}/a.dtd" [{entities}]>'
        good = article(f'<p>&far;<xi:include href="{address}/part"/></p>')
        with pytest.raises(IngestError, match="not well-formed"):
            load({"good.xml": doctype + good, "bad.xml": doctype + article("<p>&far;</b>", pmc=2)})
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert column(warehouse, "SELECT text FROM passages WHERE passage = 1") == ["&far;"]


def test_an_archives_links_and_absolute_names_touch_nothing(warehouse, load, tmp_path):
    outside, content = write(tmp_path, "outside/kept.xml", article(pmc=9)), io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        link, entry, data = tarfile.TarInfo("link.xml"), tarfile.TarInfo(str(outside)), article().encode()
        link.type, link.linkname, entry.size = tarfile.SYMTYPE, str(outside), len(data)
        archive.addfile(link)
        archive.addfile(entry, io.BytesIO(data))
    load({"a.tar": content.getvalue()})
    assert column(warehouse, "SELECT doc_id FROM articles") == ["pmc:PMC1"]
    assert outside.read_text() == article(pmc=9)
