"""A file goes only because a commit retired it, and nothing of the user's is replaced unasked."""

import shutil
import sqlite3
import zipfile

import duckdb
import pytest

from biowarehouse import Warehouse, WarehouseError
from tests.samples import cli, column, rows, topical, write

ONTOLOGY = {"x.obo": "[Term]\nid: X:1\nname: apoptosis\n"}


def stored_files(path):
    return {str(file.relative_to(path)) for name in ("data", "models") for file in (path / name).rglob("*.*")}


@pytest.fixture
def tagged(corpus, load):
    load(ONTOLOGY)
    corpus.train("all_corpus", "dictionary", name="d")
    return corpus


@pytest.fixture
def demo_copy(demo, tmp_path):
    with Warehouse(shutil.copytree(demo, tmp_path / "demo"), progress=False) as opened:
        yield opened


def test_a_users_files_inside_the_warehouse_are_left_alone(tagged, load):
    theirs = [
        "models/NOTES.txt",
        "models/d.bak/dictionary.npz",
        "models/d/NOTES.txt",
        "models/later/NOTES.txt",
        "data/records/0123456789abcdef.parquet",
        "data/mine/readme.txt",
        "cache/mine/readme.txt",
    ]
    for name in theirs:
        write(tagged.path, name, "Keep me.")
    load({"more.xml": topical([81])})
    tagged.drop("d")
    for name in ("d", "later"):
        tagged.train("all_corpus", "dictionary", name=name)
        assert rows(tagged, "FROM mentions WHERE run = ?", tagged.predict(name, "all_corpus"))
    tagged.drop("later")
    tagged.compact()
    assert tagged.check(repair=True) == []
    assert [(tagged.path / name).read_text() for name in theirs] == ["Keep me."] * len(theirs)
    ours = set(column(tagged, "SELECT path FROM meta.parts")) | {"data/catalog.spare", "models/d.bak"}
    assert stored_files(tagged.path) - set(theirs) == ours


def test_a_query_deletes_nothing_even_when_it_has_to_catch_up(tagged, tmp_path):
    with Warehouse(tagged.path) as reader:
        reader.sql("SELECT 1")
        tagged.drop("d")
    tagged.close()
    moved = tagged.path.rename(tmp_path / "moved")
    before = stored_files(moved)
    assert "models/d/dictionary.npz" in before
    for command in (["sql", "SELECT 1"], ["status"], ["check"]):
        cli(moved, *command)
    assert stored_files(moved) == before
    cli(moved, "compact")
    assert not (moved / "models" / "d").exists()


def test_a_reader_keeps_a_model_whose_name_is_used_again(tagged):
    before = (tagged.path / "models/d/dictionary.npz").stat().st_ino
    with Warehouse(tagged.path) as reader:
        reader.sql("SELECT 1")
        tagged.drop("d")
        tagged.train("all_corpus", "dictionary", name="d")
        assert (tagged.path / "models/d/dictionary.npz").stat().st_ino == before
    tagged.compact()
    assert (len(list((tagged.path / "models").rglob("*.npz"))), tagged.check()) == (1, [])
    assert rows(tagged, "FROM mentions WHERE run = ?", tagged.predict("d", "all_corpus"))


def test_someone_elses_catalog_cannot_retire_a_file_outside_the_stored_ones(corpus, tmp_path):
    outside = write(tmp_path, "thesis/chapter.txt", "Keep me.")
    (corpus.path / "data" / "link").symlink_to(outside.parent)
    paths = [str(outside), "../thesis/chapter.txt", "data/../../thesis/chapter.txt", "data/link/chapter.txt"]
    corpus.sql("INSERT INTO meta.retired SELECT unnest(?)", [[*paths, "warehouse.duckdb", "data/catalog.spare"]])
    corpus.compact()
    assert (outside.exists(), (corpus.path / "data/catalog.spare").exists(), corpus.check()) == (True, True, [])


@pytest.mark.xdist_group("demo")
def test_word_vectors_that_a_model_predicts_with_cannot_be_dropped(demo_copy):
    demo_copy.train("species_texts", "pooled", name="pool", where="source = 'demo'", traits="sporulation", trees=10)
    with pytest.raises(WarehouseError, match="run 'pool' cannot predict without it"):
        demo_copy.drop("MICRO")
    assert [demo_copy.drop(name) for name in ("pool", "micro")] == ["run:pool", "run:micro"]


def test_export_replaces_only_its_own_unchanged_database(tagged, tmp_path):
    for _ in range(2):
        tagged.export("d", output := tmp_path / "lab.duckdb")
    edits = ["CREATE TABLE mine (n INT)", "CREATE VIEW v AS SELECT 1", "UPDATE mentions SET score = 0"]
    for edit in [*edits, "CREATE MACRO m() AS 1", "ALTER TABLE mentions ADD COLUMN verdict VARCHAR"]:
        with duckdb.connect(edited := shutil.copy(output, tmp_path / "edited.duckdb")) as db:
            db.execute(edit)
        before = edited.read_bytes()
        for format in (None, "csv"):
            with pytest.raises(WarehouseError, match="would be replaced whole"):
                tagged.export("d", edited, format=format)
        assert edited.read_bytes() == before


@pytest.mark.parametrize("name", ["lab.xlsx", "brat.zip"])
def test_export_replaces_only_its_own_unchanged_workbook_or_archive(tagged, tmp_path, name):
    for _ in range(2):
        tagged.export("d", output := tmp_path / name)
    with zipfile.ZipFile(output, "a") as archive:
        archive.writestr("notes.xml", "<mine/>")
    with pytest.raises(WarehouseError, match="would be replaced whole"):
        tagged.export("d", output)


def test_no_output_goes_over_a_warehouse_a_database_or_a_device(tagged, tmp_path, blank):
    other = shutil.copytree(blank, tmp_path / "other")
    sqlite3.connect(tmp_path / "lab.db").execute("CREATE TABLE mine (n)").connection.close()
    for output in (other / "warehouse.duckdb", other / "data" / "x.csv", tagged.path / "warehouse.duckdb.wal"):
        with pytest.raises(WarehouseError, match="is part of the warehouse"):
            tagged.export("d", output, format="csv")
    with pytest.raises(WarehouseError, match="SQLite database"):
        tagged.report(tmp_path / "lab.db")
    (tmp_path / "null").symlink_to("/dev/null")
    with pytest.raises(WarehouseError, match="not a regular file"):
        tagged.require_outside(tmp_path / "null")


def test_a_job_says_how_many_rows_of_its_view_name_no_document(corpus):
    corpus.sql("CREATE TABLE picked AS SELECT doc_id FROM articles UNION ALL VALUES ('PMC5'), ('17'), (NULL)")
    said = cli(corpus, "train", "--view", "picked", "--set", "dim=4").stderr
    assert "80 documents used. Not used: 2 doc_id values that no stored document has, such as '17'; the rows" in said


def test_a_subset_is_refused_where_a_name_means_something_else_to_this_connection(corpus):
    corpus.sql("CREATE TEMP VIEW articles AS SELECT 'pubmed:1' AS doc_id")
    with pytest.raises(WarehouseError, match="must mean the same"):
        corpus.subset("few", sql="FROM articles")
    assert "few" not in column(corpus, "SHOW TABLES")


def test_a_users_schemas_and_databases_may_have_the_names_of_ours(corpus, load):
    corpus.sql("CREATE SCHEMA warehouse; CREATE SCHEMA memory; CREATE SCHEMA original; ATTACH ':memory:' AS meta")
    corpus.sql("CREATE TABLE mine AS SELECT 1 AS n")
    load({"more.xml": topical([81])})
    assert rows(corpus, "SELECT count(*), max(n) FROM articles, mine") == [(81, 1)]
