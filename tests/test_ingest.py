import bz2
import datetime
import gzip
import io
import json
import lzma
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from biowarehouse import IngestError, Warehouse
from tests.samples import article, citation, cli, column, contents, pubmed, rows, tar, topical, write


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_packing_is_recognised_from_content(warehouse, tmp_path):
    plain = [article(pmc=number).encode() for number in range(1, 8)]
    files = {
        "a.dat": gzip.compress(plain[0]),
        "deep/er/b": lzma.compress(plain[1]),
        "c.bz2": bz2.compress(plain[2]),
        "d.zip": zipped({"x/d.nxml": plain[3], "x/._d.nxml": b"\0\5", "x/figure.jpg": b"\xff\xd8\xff"}),
        "e.tar": tar({"e.xml.gz": gzip.compress(plain[4]), "f.zip": zipped({"f.xml": plain[5]})}, "w"),
        "g [1] 'é'.tar.xz": tar({"../../escape.xml": plain[6]}, "w:xz"),
    }
    for file in files.items():
        write(tmp_path / "in", *file)
    report = warehouse.ingest(tmp_path / "in")
    assert (report.loaded, report.skipped) == ({"jats": 7}, 2)
    assert column(warehouse, "SELECT count(*) FROM articles") == [7]
    assert not list(tmp_path.rglob("escape.xml"))


def test_bad_members_are_logged_and_the_rest_load(warehouse, tmp_path):
    members = {
        "good.xml": article(),
        "tags.xml": article("\n\n<p>Open</b>", pmc="2"),
        "cut.xml": article(pmc="3")[:-30],
        "empty.xml": "",
        "page.xml": "<html><body>Not found</body></html>",
        "bytes.xml": article(title="Café", pmc="4").encode("latin-1"),
        "citations.xml": pubmed(citation(5), citation("none"), citation(6)),
    }
    path = write(tmp_path, "mixed.tar.gz", tar(members))
    for _ in range(2):
        done = cli(warehouse, "ingest", path, status=1)
        assert "6 failed" in done.stderr
        assert "mixed.tar.gz (tags.xml): line 3: not well-formed XML (mismatched tag" in done.stderr
    assert column(warehouse, "SELECT doc_id FROM articles ORDER BY 1") == ["pmc:PMC1", "pubmed:5", "pubmed:6"]
    reasons = dict(rows(warehouse, "SELECT member, reason FROM ingest_log WHERE status = 'failed'"))
    assert reasons.keys() == members.keys() - {"good.xml"}
    assert reasons["citations.xml"].startswith("line 4: the record has no valid PMID")

    write(tmp_path, path.name, tar({"good.xml": article()}))
    cli(warehouse, "ingest", path)
    assert rows(warehouse, "SELECT member, status FROM ingest_log") == [("good.xml", "loaded")]


LARGE = topical(range(1, 4000), sentences=40).encode()
ARCHIVE = tar({f"{number}.xml": article(pmc=number) for number in range(1, 9)}, "w")
BROKEN = {
    "large.xml": LARGE[:-40],
    "large.xml.gz": gzip.compress(LARGE, 1)[:-4],
    "between.tar": ARCHIVE[: 4 * 1024],
    "header.tar": ARCHIVE[: 4 * 1024] + b"x" * 512 + ARCHIVE[4 * 1024 + 512 :],
    "cut.tar.xz": lzma.compress(ARCHIVE)[:-20],
    "cut.zip": zipped({"a.xml": article()})[:-10],
    "unknown.csv": b"gene,note\nspo0A,master regulator\n",
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_file_that_breaks_off_loads_nothing(warehouse, load, name):
    with pytest.raises(IngestError, match=name):
        load({name: BROKEN[name], "good.xml": pubmed(citation(9999))}, workers=1)
    assert column(warehouse, "SELECT doc_id FROM documents") == ["pubmed:9999"]


def test_nesting_is_limited(load):
    packed = article().encode()
    for _ in range(9):
        packed = gzip.compress(packed)
    with pytest.raises(IngestError, match="levels deep"):
        load({"a.gz": packed})


def test_workers_give_the_tables_of_one_process_and_a_repeat_is_skipped(warehouse, load, tmp_path):
    load({"large.xml": LARGE}, workers=2)
    assert load({"large.xml": LARGE}).repeated == 1
    with Warehouse(tmp_path / "alone") as alone:
        alone.ingest(tmp_path / "large.xml", workers=1)
        tables = ("articles", "passages", "ingest_log")
        assert contents(alone, tables) == contents(warehouse, tables)


CLEAN = "gene,code,reads,ratio,seen\nspo0A é,007,12,0.5,2024-01-31\nNA,010,,1.25,2024-02-01\n"
GENES = [("spo0A é", "007", 12, 0.5, datetime.date(2024, 1, 31)), ("NA", "010", None, 1.25, datetime.date(2024, 2, 1))]
SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "european": CLEAN.replace(",", ";")
    .replace(".", ",")
    .replace("2024-01-31", "31.01.2024")
    .replace("2024-02-01", "01.02.2024")
    .encode("cp1252"),
    "titled": "\ufeffMy genes,,,,\n,,,,\n" + CLEAN.replace(",,1.25", ",N/A, 1.25").replace("\n", "\n\n"),
    "old mac": CLEAN.replace("\n", "\r"),
}


@pytest.mark.parametrize("way", SAVED)
def test_tables_as_people_save_them(warehouse, load, way):
    load({"My genes.csv": SAVED[way]}, "table")
    assert rows(warehouse, "SELECT gene, code, reads, ratio, seen FROM My_genes") == GENES


def test_ambiguous_columns_stay_text_and_ragged_rows_are_refused(warehouse, load):
    report = load({"t.csv": 'day,size\n01/02/2024,"1,234"\n'}, "table")
    assert rows(warehouse, "FROM t") == [("01/02/2024", "1,234")]
    assert "can be read in two ways" in str(report)
    with pytest.raises(IngestError, match="line 4: 3 cells, but the header on line 1 has 2"):
        load({"r.csv": "a,b\n1,2\n3,4\n5,6,7\n"}, "table")


def test_a_table_is_replaced_by_its_edited_file_and_joined_only_by_name(warehouse, load):
    load({"a/t.csv": "n\n1\n"}, "table")
    load({"a/t.csv": "n\n2\n"}, "table")
    load({"moved/t.csv": "n\n2\n"}, "table")
    with pytest.raises(IngestError, match="already holds"):
        load({"b/t.csv": "n\n3\n"}, "table")
    load({"b/t.csv": "n,m\n3,4\n"}, "table", name="t")
    assert rows(warehouse, "FROM t ORDER BY n") == [(2, None), (3, 4)]
    with pytest.raises(IngestError, match="'articles' exists"):
        load({"articles.csv": "n\n1\n"}, "table")
    assert warehouse.drop("t") == "table:t"
    assert "t" not in column(warehouse, "SHOW TABLES")


def test_own_documents_are_a_corpus(warehouse, load):
    notes = [{"ID": 1, "Title": "First", "Text": "Spores form. They last.", "site": "soil"}]
    parquet = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(notes), parquet)
    files = {"a.jsonl": json.dumps(notes[0]), "b.parquet": parquet.getvalue()}
    load(files | {"c.tsv": "ID\tTitle\tText\tsite\n1\tFirst\tSpores form. They last.\tsoil\n"}, "documents")
    for name in "abc":
        query = f"SELECT doc_id, site, document_text(doc_id) FROM {name}"
        assert rows(warehouse, query) == [(f"{name}:1", "soil", "First\n\nSpores form. They last.")]
    assert column(warehouse, "SELECT count(*) FROM articles") == [0]

    load({"a.jsonl": '{"key": "x", "note": "Edited."}'}, "documents", id="key", text="note")
    assert rows(warehouse, "SELECT doc_id, text FROM passages WHERE doc_id LIKE 'a:%'") == [("a:x", "Edited.")]
    with pytest.raises(IngestError, match="line 3: id '1' is also on line 2"):
        load({"d.csv": "id,text\n1,One\n1,Two\n"}, "documents")
    with pytest.raises(IngestError, match="no column named text"):
        load({"e.csv": "id,note\n1,One\n"}, "documents")


def test_an_articles_supplements_and_readmes_are_skipped_and_its_package_loads_once(warehouse, load):
    supplements = {
        "S1.txt": "geneA 1.5 2.5\n",
        "S2.csv": "recA,lexA,0.9\n",
        "model.xml": "<sbml/>",
        "a.nxml": article(),
    }
    files = {"package.tar.gz": tar({f"PMC1/{name}": text for name, text in supplements.items()} | {"README.txt": "Hi"})}
    report = load(files)
    assert (report.loaded, report.skipped, load(files).repeated) == ({"jats": 1}, 4, 1)


def test_lookalikes_are_not_mistaken(warehouse, load):
    assert load({"pairs (1).txt": "spore\tcell\t1\n"}).loaded == {"word-pairs": 1}
    with pytest.raises(IngestError, match="not a kind"):
        load({"my_terms_2025.csv": "Bacillus,B03.300.390\nPlants,B01.650\n"})
    with pytest.raises(IngestError, match="line 3: not text"):
        load({"stray.csv": "name\ncafé\n".encode() + b"\xff\n"}, "table")
    load({"series.csv": ",count\nBacillus,5\n", "mixed.jsonl": '{"a": 1, "d": "01-02-2024"}\n{"a": "b7"}'}, "table")
    assert rows(warehouse, "FROM series") == [("Bacillus", 5)]
    assert rows(warehouse, "FROM mixed") == [("1", "01-02-2024"), ("b7", None)]
    load({f"{pmid}.xml": article(pmid=pmid, doi="10.1/shared") for pmid in (11, 12)})
    assert column(warehouse, "SELECT pmid FROM articles ORDER BY 1") == [11, 12]


def test_files_under_one_name_must_fit_together(warehouse, load):
    with pytest.raises(IngestError, match="already given 'n' the document n:1"):
        load({"a.csv": "id,text\n1,One\n", "b.csv": "id,text\n1,Other\n"}, "documents", name="n")
    with pytest.raises(IngestError, match="column 'v' is DATE here, but BOOLEAN"):
        load({"c.csv": "v\ntrue\n", "d.csv": "v\n2020-01-01\n"}, "table", name="u")
    load({"bare.csv": "title,text\nA,None.\nB,None.\nC,\n"}, "documents")
    assert column(warehouse, "SELECT title FROM documents WHERE source = 'bare' ORDER BY 1") == ["A", "B", "C"]
