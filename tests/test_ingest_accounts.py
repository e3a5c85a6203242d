"""The report and ingest_log account for every file and record."""

import io
import tarfile

import pytest

from biowarehouse import IngestError
from tests.samples import article, citation, deletion, pubmed, rows, write


def test_deletions_and_replaced_records_are_counted(warehouse, load):
    load({"pubmed26n0001.xml": pubmed(citation(1), citation(2), citation(3))})
    report = load({"pubmed26n0002.xml": pubmed(citation(1), citation(4), citation(4), deletion(2, 9))})
    assert (report.loaded, report.deletions, report.not_in_force, report.superseded) == ({"pubmed": 5}, 2, 1, 2)
    assert "Earlier records replaced or deleted: 2." in str(report)
    warehouse.compact()
    logged = rows(warehouse, "SELECT n_records, n_deletions, n_superseded FROM ingest_log ORDER BY path")
    assert logged == [(3, 0, 2), (5, 2, 1)]


def test_whatever_is_passed_over_is_logged(warehouse, tmp_path):
    packed, link = io.BytesIO(), tarfile.TarInfo("link.xml")
    link.type, link.linkname = tarfile.SYMTYPE, "a.xml"
    with tarfile.open(fileobj=packed, mode="w") as archive:
        archive.addfile(link)
    files = {"a.xml": article(), ".old/b.xml": article(pmc=2), "links.tar": packed.getvalue(), "none.xml": pubmed()}
    for file in files.items():
        write(tmp_path / "in", *file)
    (tmp_path / "in/gone.xml").symlink_to("nowhere")
    assert warehouse.ingest(tmp_path / "in").skipped == 3
    assert warehouse.ingest(write(tmp_path, "again/a.xml", article())).repeated == 1
    assert rows(warehouse, "SELECT parse_filename(path), status, reason[:16] FROM ingest_log ORDER BY path") == [
        ("a.xml", "skipped", "already loaded, "),
        (".old", "skipped", "a hidden folder;"),
        ("a.xml", "loaded", None),
        ("gone.xml", "skipped", "a pipe, a device"),
        ("links.tar", "skipped", "a link or a devi"),
        ("none.xml", "loaded", "it holds no reco"),
    ]


def test_the_report_says_how_many_notes_and_failures_it_does_not_show(load):
    files = {f"{n}.xml": pubmed() + " " * n for n in range(12)} | {"bad.xml": pubmed(*[citation("none")] * 13)}
    with pytest.raises(IngestError, match="And 3 more failures") as raised:
        load(files)
    assert "And 2 more notes" in str(raised.value.report)
