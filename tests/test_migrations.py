"""Upgrades of warehouses that the released commit wrote. tests/test_releases.py checks their rows and models."""

import json
import shutil
import subprocess
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa
import pytest

from biowarehouse import Warehouse, WarehouseError
from biowarehouse.demo.sample import write_sample
from biowarehouse.store import connection, declarations, migrations, parts, snapshot, update
from biowarehouse.store.changes import Change
from biowarehouse.store.format import FORMAT_VERSION, MIGRATIONS
from tests.fixtures.make_warehouse import RUNS
from tests.samples import cli, column, python, rows, topical, write
from tests.test_deletion import stored_files

RELEASED = Path(__file__).with_name("fixtures") / "b99193d.tar.xz"


def unpack(folder):
    with tarfile.open(RELEASED) as packed:
        packed.extractall(folder, filter="data")
    return Path(folder, "warehouse")


def stored_version(path):
    with duckdb.connect(path / "warehouse.duckdb", read_only=True) as db:
        return db.sql("SELECT version FROM meta.format").fetchall()[0][0]


@pytest.fixture
def old(tmp_path):
    return unpack(tmp_path / "old")


@pytest.fixture
def next_release(monkeypatch, tmp_path):
    """Make this release the next one, with a migration and changed schemas."""

    def become(migration, suffix, **schemas):
        monkeypatch.setattr("biowarehouse.store.changes.FORMAT_VERSION", FORMAT_VERSION + 1)
        for kind in (Change, parts.Part):
            monkeypatch.setattr(kind.__init__, "__defaults__", (*kind.__init__.__defaults__[:-1], FORMAT_VERSION + 1))
        monkeypatch.setitem(MIGRATIONS, FORMAT_VERSION + 1, write(tmp_path, f"next{suffix}", migration))
        for module in (connection, migrations, snapshot, update):
            monkeypatch.setattr(module, "FORMAT_VERSION", FORMAT_VERSION + 1)
        for table, text in schemas.items():
            monkeypatch.setitem(declarations.read("schemas"), table, text)
        monkeypatch.setattr(declarations, "digest", lambda: "the next release")

    return become


def test_migrations_are_numbered_without_a_gap_and_lead_to_the_catalog_of_a_new_warehouse(old, warehouse):
    assert list(MIGRATIONS) == list(range(2, FORMAT_VERSION + 1))
    assert len(list(MIGRATIONS[2].parent.glob("[0-9]*"))) == len(MIGRATIONS)
    layout = """SELECT schema_name, table_name, column_name, data_type FROM duckdb_columns()
        WHERE database_name = 'warehouse' AND schema_name IN ('meta', 'shape') ORDER BY 1, 2, column_index"""
    with Warehouse(old) as migrated:
        assert rows(migrated, layout) == rows(warehouse, layout)
    assert stored_version(old) == FORMAT_VERSION


def test_no_released_column_has_been_removed_or_retyped(old, warehouse):
    shapes = "SELECT table_name, column_name, data_type FROM duckdb_columns() WHERE schema_name = 'shape'"
    with duckdb.connect(old / "warehouse.duckdb", read_only=True) as db:
        assert set(db.sql(shapes).fetchall()) <= set(rows(warehouse, shapes))


def test_a_migration_deletes_nothing_and_the_next_commit_leaves_no_file_unlisted(old):
    before = stored_files(old)
    with Warehouse(old, progress=False) as warehouse:
        assert stored_files(old) > before
        warehouse.compact()
        assert stored_files(old) == {*column(warehouse, "SELECT path FROM meta.parts"), "data/catalog.spare"}


def test_old_parts_read_a_new_column_as_null_beside_new_parts_that_have_it(corpus, load, next_release, monkeypatch):
    schema = declarations.read("schemas")["passages"].replace(
        "    kind VARCHAR", "    tone VARCHAR[],\n    kind VARCHAR"
    )
    next_release("CREATE TABLE meta.more (n INTEGER)", ".sql", passages=schema)
    tones = "SELECT tone, count(*) FROM stored.passages GROUP BY ALL ORDER BY ALL"
    assert rows(corpus, tones) == [(None, 80)]

    def with_tone(workspace, table, batches):
        if table == "passages":
            batches = [batch.append_column("tone", pa.array([["dry"]] * len(batch))) for batch in batches]
        return parts.write_part(workspace, table, batches)

    monkeypatch.setattr("biowarehouse.ingest.tasks.write_part", with_tone)
    for pmid in (81, 82):
        load({f"{pmid}.xml": topical([pmid])})
    corpus.compact()
    assert rows(corpus, tones) == [(["dry"], 2), (None, 80)]
    assert rows(corpus, "SELECT n_documents FROM runs WHERE run = ?", corpus.train("all_corpus", dim=4)) == [(82,)]


RENAME = """
MODELS = ("dictionary",)

def migrate_model(folder, settings):
    assert "ontology" in settings
    (folder / "added.json").write_text("{}")
"""


def test_a_saved_model_is_migrated_on_a_copy_and_a_damaged_one_once_it_is_restored(corpus, load, next_release):
    load({"x.obo": "[Term]\nid: X:1\nname: apoptosis\n"})
    for name in ("whole", "damaged"):
        corpus.train("all_corpus", "dictionary", name=name)
    saved = (file := corpus.path / "models/damaged/dictionary.npz").read_bytes()
    file.write_bytes(saved[:-1])
    next_release(RENAME, ".py")
    migrated = "SELECT owner FROM meta.parts WHERE path LIKE '%added.json' ORDER BY 1"
    assert "models/damaged/dictionary.npz is damaged" in corpus.check()[0]
    assert column(corpus, migrated) == ["run:whole"]
    file.write_bytes(saved)
    for name in ("whole", "damaged"):
        assert rows(corpus, "FROM mentions WHERE run = ?", corpus.predict(name, "all_corpus"))
    corpus.compact()
    assert (column(corpus, migrated), corpus.check(), file.exists()) == (["run:damaged", "run:whole"], [], False)


def test_a_migration_that_fails_changes_nothing(corpus, next_release):
    corpus.close()
    before = {path: (corpus.path / path).read_bytes() for path in {*stored_files(corpus.path), "warehouse.duckdb"}}
    next_release("DELETE FROM meta.parts; SELECT error('half done')", ".sql")
    with pytest.raises((WarehouseError, duckdb.Error), match="half done"):
        Warehouse(corpus.path).compact()
    assert {
        path: (corpus.path / path).read_bytes() for path in {*stored_files(corpus.path), "warehouse.duckdb"}
    } == before


def test_work_that_the_released_commit_left_waiting_is_published(old):
    """Its record of a finished run, as it leaves one while another client is writing."""
    with duckdb.connect(old / "warehouse.duckdb") as db:
        run = db.sql("DELETE FROM meta.runs WHERE run = 'dictionary' RETURNING *")
        row = dict(zip(run.columns, run.fetchall()[0], strict=True))
        owned = db.sql("DELETE FROM meta.parts WHERE owner = 'run:dictionary' RETURNING *")
        listed = [dict(zip(owned.columns, part, strict=True)) for part in owned.fetchall()]
    change = {"parts": listed, "drop": [], "runs": [row], "drop_runs": [], "replaces": []}
    write(old, ".work/pending/01700000000000000000-0a0b0c0d.json", json.dumps(change, default=str))
    with Warehouse(old, progress=False) as warehouse:
        assert rows(warehouse, "FROM mentions WHERE run = ?", warehouse.predict("dictionary", "demo_gold"))
        assert rows(warehouse, "FROM mentions WHERE run = 'dictionary'")
        assert warehouse.check() == []


READ_ONLY = """
import os, sys
from biowarehouse import Warehouse
def use(path):
    with Warehouse(path, progress=False) as warehouse:
        warehouse.export("phenotype_out", os.path.join(sys.argv[3], f"{os.getuid()}.csv"))
        noted = warehouse.sql("SELECT count(*) FROM noted").fetchall()
        return warehouse.status().sizes["articles"], noted, warehouse.check()
expected = use(sys.argv[2])  # Imports all that is needed.
os.chdir(sys.argv[1])
if os.getuid() == 0:
    os.setuid(65534)
print(use(sys.argv[1]) == expected)
"""


def test_a_read_only_warehouse_still_answers_and_stays_as_it_was(old):
    with TemporaryDirectory() as folder, TemporaryDirectory() as outputs:  # pytest's are closed to other users.
        frozen = unpack(folder)
        subprocess.run(["chmod", "-R", "a=rX", folder], check=True)
        Path(outputs).chmod(0o777)
        assert python(READ_ONLY, frozen, old, outputs).communicate()[0] == "True\n"
        assert stored_version(frozen) == 1


def test_it_answers_while_another_client_writes_to_it(old):
    with duckdb.connect(old / "warehouse.duckdb"):
        assert "with full text" in cli(old, "status").stdout
    assert stored_version(old) == 1


def test_a_damaged_part_or_a_lost_model_does_not_stand_in_the_way(old):
    shutil.rmtree(old / "models" / "tagger")
    with duckdb.connect(old / "warehouse.duckdb", read_only=True) as db:
        ((part,),) = db.sql("SELECT min(path) FROM meta.parts WHERE table_name = 'label_rows'").fetchall()
    (old / part).write_bytes(b"")
    with Warehouse(old, progress=False) as warehouse:
        assert column(warehouse, "SELECT count(*) FROM noted") == [3]
        assert f"{part} is damaged" in warehouse.check()[0]
        assert "models/tagger/model is missing" in warehouse.check(repair=True)[-1]
        assert warehouse.check() == []
    assert stored_version(old) == FORMAT_VERSION


def test_an_unnamed_request_is_not_served_by_a_run_whose_scores_flattered(old):
    with duckdb.connect(old / "warehouse.duckdb") as db:  # As if they had been given no names.
        for run, name in (("taxonomy", "taxonomy_species_texts_000000"), ("glove", "glove_specific_corpus_000000")):
            db.execute("UPDATE meta.runs SET run = ? WHERE run = ?", [name, run])
    with Warehouse(old, progress=False) as warehouse:
        assert warehouse.train(model="glove", **RUNS["glove"]).endswith("_000000")
        assert not warehouse.train(model="taxonomy", **RUNS["taxonomy"]).endswith("_000000")


def test_a_users_macro_may_have_a_parameter_named_as_a_column_of_older_parts(old):
    with Warehouse(old, progress=False) as warehouse:
        warehouse.sql("CREATE MACRO titled(keywords) AS TABLE FROM documents WHERE contains(title, keywords)")
        assert rows(warehouse, "FROM titled('itrogen')")


def test_runs_with_sentence_numbers_turn_stale_when_their_documents_are_read_again(old, tmp_path):
    (inputs := tmp_path / "inputs").mkdir()
    write_sample(inputs)
    with Warehouse(old, progress=False) as warehouse:
        later = warehouse.predict("dictionary", "spores")
        staleness = "SELECT stale FROM runs WHERE run IN ('dictionary_out', ?, 'word2vec_out') ORDER BY run"
        assert column(warehouse, staleness, later) == [False, False, False]
        warehouse.ingest(inputs / "pmc")
        assert column(warehouse, staleness, later) == [True, True, False]


@pytest.mark.parametrize("was_compacted", [False, True])
def test_an_older_catalog_that_was_put_back_before_the_upgrade_is_refused_and_repaired(old, was_compacted):
    """Made by taking the articles' parts out of the catalog; after a compaction, it lists others that have gone."""
    shutil.rmtree(old / ".work")
    articles = "table_name IN ('records', 'passages') AND owner IS NULL"
    with duckdb.connect(old / "warehouse.duckdb") as db:
        expected = db.sql("SELECT doc_id, title FROM articles ORDER BY ALL").fetchall()
        renamed = f"UPDATE meta.parts SET path = path || '.gone' WHERE {articles}"
        db.execute(renamed if was_compacted else f"DELETE FROM meta.parts WHERE {articles}")
    with Warehouse(old, progress=False) as warehouse:
        with pytest.raises(WarehouseError, match="does not fit"):
            warehouse.sql("SELECT 1")
        warehouse.check(repair=True)
        assert (rows(warehouse, "SELECT doc_id, title FROM articles ORDER BY ALL"), warehouse.check()) == (expected, [])


def test_labels_that_a_user_has_replaced_still_train(old):
    with duckdb.connect(old / "warehouse.duckdb") as db:
        db.execute("CREATE TABLE mine AS FROM phenotype_labels; CREATE OR REPLACE VIEW phenotype_labels AS FROM mine")
    with Warehouse(old, progress=False) as warehouse:
        run = warehouse.train(model="taxonomy", **RUNS["taxonomy"])
        assert rows(warehouse, "FROM phenotype_predictions WHERE run = ?", run)
