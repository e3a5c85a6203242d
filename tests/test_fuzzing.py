"""Damaged copies of a sample of each format. FUZZ_COPIES=2000 makes it a long run."""

import gzip
import io
import json
import os
import random
import re
from contextlib import suppress

import pytest
import xlsxwriter

from biowarehouse import IngestError
from biowarehouse.errors import FormatError
from biowarehouse.formats import bioc, pubtator
from biowarehouse.formats.annotated import Annotated
from biowarehouse.formats.species_lists import read_species
from tests.samples import article, citation, deletion, mesh, pubmed, rows, tar, write
from tests.test_annotation_inputs import BRAT, OBO, TEXT
from tests.test_ingest import zipped
from tests.test_jats import PROSE
from tests.test_species_inputs import TAXDUMP

COPIES = int(os.environ.get("FUZZ_COPIES", "8"))
PIECES = [
    *(b"", b"\0", b"\xff", b"\xc3", b"\n", b"\r", b"\t", b" ", b'"', b"<", b">", b"&", b";", b",", b"|"),
    *(b"-1", b"9" * 25, b"9" * 5000, b"1e999", b"nan", b"null", b"[]", b"&#0;", b"&#2;", b"&#xD800;", rb"\ud800"),
    *("²".encode(), "٣".encode(), "😀".encode(), b"<!--", b"<![CDATA[", b"<b/>", b"\\", b"[", b"{"),
]  # fmt: skip


def workbook():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        book.add_worksheet().write_row(0, 0, ["spore", "cell", 1.5])
    return content.getvalue()


DOCUMENT = Annotated("d1", TEXT)
DOCUMENT.add("X:3", [(24, 34)], None)
META = """<contrib-group><contrib><name><surname>Ng</surname></name></contrib></contrib-group><pub-date pub-type="epub">
    <day>1</day><month>2</month><year>2017</year></pub-date><abstract><sec><title>Aim</title><p>One.</p></sec></abstract>
    <related-article related-article-type="retracted-article" xlink:href="12"/>"""
JATS = '<?xml version="1.0" encoding="UTF-8"?>' + article("".join(f"<p>{p}</p>" for p, _ in PROSE), meta=META)
ABSTRACT = '<Abstract><AbstractText Label="AIM">One <i>two</i>.</AbstractText></Abstract>'
KNOWTATOR = """<annotations><annotation><mention id="m"/><span start="0" end="8"/></annotation>
    <classMention id="m"><mentionClass id="X:9"/></classMention></annotations>"""
CRAFT = {
    "craft/articles/txt/1.txt": TEXT,
    "craft/articles/ids/craft-ids-test.txt": "1\n",
    "craft/concept-annotation/X/X/knowtator/1.txt.knowtator.xml": KNOWTATOR,
}
# Each is the files of one input.
SAMPLES = {
    "jats": {"a.xml": JATS},
    "pubmed": {"a.xml": pubmed(citation(1, mesh=["*D001412"], inside=ABSTRACT, doi="10.1/a"), deletion(2))},
    "mesh": {"a.xml": mesh()},
    "mesh ascii": {"a.bin": "*NEWRECORD\nMH = Bacteria\nMN = B03\nENTRY = Eubacteria|T1\nUI = D001419\n"},
    "mesh tree": {"a.bin": "Body Regions;A01\nAnatomic Landmarks;A01.111\n"},
    "pmc-ids": {"a.csv": "Journal Title,DOI,PMCID,PMID\nJ,10.1/a,PMC1,2\n"},
    "obo": {"a.obo": OBO},
    "bioc xml": {"a.xml": "".join(bioc.write_xml([DOCUMENT]))},
    "bioc json": {"a.json": json.dumps(json.loads("".join(bioc.write_json([DOCUMENT]))))},
    "pubtator": {"a.txt": "".join(pubtator.write([DOCUMENT]))},
    "brat": {"d.txt": TEXT, "d.ann": BRAT},
    "craft": CRAFT,
    "taxdump": TAXDUMP,
    "gtdb": {"a.tsv": "G1\td__Bacteria;p__P;c__C;o__O;f__F;g__G;s__G s\n" * 2},
    "labels": {"a.csv": 'tax_id,trait,value\n562,motile,yes\n1423,shape,"rod; coccus"\n'},
    "species-texts": {"Bacillus (1423).html": "<html><table><tr><td><p>One<br>two &amp; three.</p></table></html>"},
    "vectors": {"a.vec": "2 2\nspore 0.5 1.5\ncell -1 2e-3\n"},
    "vectors binary": {"a.bin": b"2 2\nspore \0\0\0?\0\0\xc0?\ncell \0\0\x80\xbf\0\0\0@\n"},
    "word-pairs": {"a.txt": "word1\tword2\tscore\nspore\tcell\t1.5\n"},
    "word-groups": {"a.txt": "group\tword\n1\tspore\n1\tcell\n"},
    "workbook": {"a.xlsx": workbook()},
    "tar": {"a.tar": tar({"é" * 60 + ".xml": article()}, "w")[:3584]},
    "zip": {"a.zip": zipped({"a.xml.gz": gzip.compress(article().encode())})},
}  # fmt: skip


def damaged(content, rng):
    data = content.encode() if isinstance(content, str) else content
    for _ in range(rng.randint(1, 3)):
        words = [found.span() for found in re.finditer(rb'\w+|"[^"]*"|<[^>]*>|.*\n', data)] or [(0, 0)]
        start, end = rng.choice([rng.choice(words), rng.choice(words), (at := rng.randint(0, len(data)), at + 1)])
        other = data[slice(*rng.choice(words))]
        data = data[:start] + rng.choice([rng.choice(PIECES), rng.choice(PIECES), other, rng.randbytes(1)]) + data[end:]
    return data[: rng.randint(0, len(data))] if rng.random() < 0.1 else data


def test_every_damaged_file_gives_rows_or_a_reason(warehouse, tmp_path):
    for kind, files in SAMPLES.items():
        for copy in range(COPIES):
            rng, name = random.Random(f"{kind} {copy}"), f"{kind} {copy}"
            victim = rng.choice(sorted(files))
            for file, content in (files | {victim: damaged(files[victim], rng)}).items():
                write(tmp_path / "in" / name, re.sub(r"^a\.", f"{name}.", file), content)
    with pytest.raises(IngestError) as raised:
        warehouse.ingest(tmp_path / "in", workers=1)
    assert len(raised.value.report.loaded) > 10
    assert all(failure.path.startswith(str(tmp_path)) and failure.reason for failure in raised.value.report.failures)
    assert rows(warehouse, "SELECT count(DISTINCT word) > 0 FROM tokens") == [(True,)]
    assert warehouse.check() == []


def test_a_damaged_list_gives_species_or_a_reason(tmp_path):
    for copy in range(10 * COPIES):
        path = write(
            tmp_path, "list.csv", damaged('Mine\nspecies;note\n"Bacillus cereus";x\n562;\n', random.Random(copy))
        )
        with suppress(FormatError):
            assert all(read_species(path))
