"""An ingest replaces only an earlier version of the same file, says so, and otherwise adds or refuses."""

import gzip
import io
import os
import tarfile
import threading

import pytest

from biowarehouse import IngestError, WarehouseError
from biowarehouse.ingest.load import Load
from biowarehouse.store.changes import Change
from biowarehouse.store.commit import commit
from biowarehouse.store.folder import Folder
from tests.samples import DESCRIPTORS, article, cli, column, mesh, rows, tar, write
from tests.test_everyday_files import workbook

YEARS = {"2023": [["n", "site"], [1, "soil"], [2, "lake"]], "2024": [["n", "site"], [3, "gut"]]}
LABELS = "tax_id,motile,spores\n562,yes,no\n1423,yes,yes\n1280,no,no\n"


def numbers(warehouse, name="t"):
    return column(warehouse, f"SELECT n FROM {name} ORDER BY n")


def test_each_sheet_is_a_file_of_its_own(warehouse, load):
    book = {"book.xlsx": workbook(**YEARS)}
    for options in ({}, {"sheet": "2024"}, {"sheet": "2023"}):
        assert not load(book, "table", name="t", **options).replaced
    assert numbers(warehouse) == [1, 2, 3]

    edited = {"book.xlsx": workbook(**YEARS | {"2024": [["n", "site"], [4, "gut"], [5, "gut"]]})}
    report = load(edited, "table", name="t", sheet="2024")
    assert "1 rows of 't', from an earlier version of it; it now gives 2" in str(report)
    assert numbers(warehouse) == [1, 2, 4, 5]

    load(book, "table")
    with pytest.raises(IngestError, match=r"already holds .*book.xlsx \(sheet 2023\)"):
        load(book, "table", sheet="2024")
    load({"book.xlsx": workbook(Renamed=[["n"], [9]])}, "table")
    assert numbers(warehouse, "book") == [9]


def test_a_sheet_that_was_not_recorded_is_found_by_its_rows(warehouse, load, monkeypatch):
    book = {"book.xlsx": workbook(**YEARS)}
    with monkeypatch.context() as first_release:
        first_release.setattr(Load, "workbook", None)
        load(book, "table", name="t", sheet="2024")
        commit(Folder(warehouse.path), Change(drop=[{"table_name": "readings"}]))
    for sheet in ("2023", "2024"):
        load(book, "table", name="t", sheet=sheet)
        assert numbers(warehouse) == [1, 2, 3]


def test_other_options_and_kinds_may_add_but_not_take_away(warehouse, load):
    traits = "SELECT DISTINCT trait FROM stored.label_rows ORDER BY 1"
    load({"mine.csv": LABELS}, "labels", columns="motile")
    with pytest.raises(IngestError, match="would no longer give motile"):
        load({"mine.csv": LABELS}, "labels", columns="spores")
    assert column(warehouse, traits) == ["motile"]
    assert "with other options" in str(load({"mine.csv": LABELS}, "labels"))
    assert column(warehouse, traits) == ["motile", "spores"]

    notes = {"notes.csv": "id,text,comment\n1,Spores.,Checked.\n"}
    load(notes, "documents")
    with pytest.raises(IngestError, match="would no longer give comment"):
        load(notes, "documents", text="comment")
    with pytest.raises(IngestError, match="gave documents before"):
        load(notes, "table")
    assert column(warehouse, "SELECT document_text(doc_id) FROM notes") == ["Spores."]


def test_names_that_differ_in_case_are_one(warehouse, load):
    load({"a.csv": "n\n1\n", "b.csv": "n\n2\n"}, "table", name="t")
    load({"b.csv": "n\n3\n"}, "table", name="T")
    assert numbers(warehouse) == [1, 3]
    load({"mine.csv": LABELS}, "labels")
    load({"mine.csv": LABELS}, "labels", name="MINE")
    assert rows(warehouse, "SELECT label_set, count(*) FROM stored.label_rows GROUP BY ALL") == [("mine", 6)]


def test_the_same_bytes_as_a_copy_as_another_sample_and_after_a_move(warehouse, load, tmp_path):
    load({"a.csv": "n\n1\n"}, "table", name="t")
    assert load({"copy/a.csv": "n\n1\n"}, "table", name="t").repeated == 1
    assert "same bytes" in str(load({"b.csv": "n\n1\n"}, "table", name="t"))
    assert numbers(warehouse) == [1, 1]
    load({"copy/a.csv": "n\n2\n", "b.csv": "n\n3\n"}, "table", name="t")
    assert numbers(warehouse) == [1, 2, 3]

    warehouse.ingest((tmp_path / "a.csv").rename(tmp_path / "moved.csv"), "table", name="t")
    load({"a.csv": "n\n4\n", "moved.csv": "n\n5\n"}, "table", name="t")
    assert numbers(warehouse) == [2, 3, 4, 5]

    assert load({"x/u.csv": "n\n1\n", "y/u.csv": "n\n1\n"}, "table").repeated == 1
    assert numbers(warehouse, "u") == [1]


def test_an_emptied_or_partly_unreadable_version_leaves_the_earlier_one(warehouse, load):
    load({"t.csv": "n\n1\n"}, "table")
    with pytest.raises(IngestError, match="has no rows, so 't' keeps its 1 earlier rows"):
        load({"t.csv": "n\n"}, "table")
    assert numbers(warehouse) == [1]

    load({"desc2024.xml": mesh()})
    with pytest.raises(IngestError, match="part of this version cannot be read"):
        load({"desc2024.xml": mesh().replace("Bacillus</String>", "Bacillus</Strong>")})
    assert column(warehouse, "SELECT count(*) FROM mesh_descriptors") == [len(DESCRIPTORS)]


def test_members_of_one_name_are_both_kept_and_a_broken_archive_claims_nothing(warehouse, load):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for content in (b"n\n1\n", b"n\n2\n"):
            entry = tarfile.TarInfo("t.csv")
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    for _ in range(2):
        load({"twice.tar": packed.getvalue()}, "table", name="t")
        assert numbers(warehouse) == [1, 2]

    with pytest.raises(IngestError, match="1 failed"):
        load({"cut.tar": tar({"u.csv": "n\n1\n"}, "w")[:1024], "u.csv": "n\n2\n"}, "table")
    assert numbers(warehouse, "u") == [2]


def test_other_files_picked_from_a_folder_do_not_replace_the_first_ones(warehouse, tmp_path):
    for name in "abc":
        write(tmp_path, f"set/{name}.txt", "Spores form.")
        write(tmp_path, f"set/{name}.ann", "T1\tGO:1 0 6\tSpores\n")
    warehouse.ingest([tmp_path / "set/a.ann", tmp_path / "set/c.ann"])
    with pytest.raises(IngestError, match="already holds"):
        warehouse.ingest([tmp_path / "set/a.ann", tmp_path / "set/b.ann"])
    assert column(warehouse, "SELECT doc_id FROM set ORDER BY 1") == ["set:a", "set:c"]


def test_pipes_give_all_their_rows_and_do_not_replace_one_another(warehouse, tmp_path):
    many = "n\n" + "".join(f"{n}\n" for n in range(100_000))
    cli(warehouse, "ingest", "/dev/stdin", "--as", "table", "--name", "t", "--workers", 1, input=many)
    os.mkfifo(pipe := tmp_path / "pipe")

    def ingest_piped(content, *arguments, **options):
        writer = threading.Thread(target=pipe.write_bytes, args=(content,))
        writer.start()
        warehouse.ingest(pipe, *arguments, workers=1, **options)
        writer.join()

    for content in (b"n\n-1\n", b"n\n-2\n", b"n\n-1\n"):
        ingest_piped(gzip.compress(content, mtime=0), "table", name="t")
    assert numbers(warehouse) == list(range(-2, 100_000))
    ingest_piped(article().encode())
    assert column(warehouse, "SELECT doc_id FROM articles") == ["pmc:PMC1"]
    with pytest.raises(WarehouseError, match="not a file, a folder or a pipe"):
        warehouse.ingest(os.devnull)


def test_a_row_that_was_left_out_can_be_asked_for(warehouse, load):
    counts = {"t.csv": "site,n\nsoil,1\nlake,2\ngut,4\nTotal,7\n"}
    assert "--set rows=all" in str(load(counts, "table"))
    assert "with other options; it now gives 4" in str(load(counts, "table", rows="all"))
