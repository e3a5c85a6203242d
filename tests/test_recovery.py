"""The way back from a lost, damaged or outdated catalog, and from damaged files."""

import shutil

import duckdb
import pytest

from biowarehouse import Warehouse, WarehouseError
from biowarehouse.store.storage_rules import storage_rules
from tests.samples import article, cli, column, contents, rows, topical, write
from tests.test_deletion import stored_files


def overwrite_middle(file):
    """Leaves the headers, so that only some queries notice."""
    whole = file.read_bytes()
    at = whole.index(b"a curated row")
    file.write_bytes(whole[:at] + b"X" + whole[at + 1 :])


def make_empty_database(file):
    file.unlink()
    duckdb.connect(file).close()


MISHAPS = {
    "deleted": lambda catalog, _: catalog.unlink(),
    "emptied": lambda catalog, _: catalog.write_bytes(b""),
    "cut short": lambda catalog, _: catalog.write_bytes(catalog.read_bytes()[:20_000]),
    "made anew by a client": lambda catalog, _: make_empty_database(catalog),
    "an older copy": lambda catalog, copies: shutil.copy(copies / "older.duckdb", catalog),
    "another warehouse's": lambda catalog, copies: shutil.copy(copies / "foreign.duckdb", catalog),
}


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """A warehouse that has been compacted since older.duckdb was copied from it."""
    folder = tmp_path_factory.mktemp("history")
    Warehouse(folder / "foreign").close()
    shutil.copy(folder / "foreign/warehouse.duckdb", folder / "foreign.duckdb")
    with Warehouse(folder / "warehouse", progress=False) as warehouse:
        warehouse.ingest(write(folder, "first.xml", topical(range(1, 41))))
        shutil.copy(warehouse.path / "warehouse.duckdb", folder / "older.duckdb")
        more = {"second.xml": topical(range(41, 81)), "x.obo": "[Term]\nid: X:1\nname: apoptosis\n"}
        warehouse.ingest([write(folder, *file) for file in more.items()])
        warehouse.train("all_corpus", "dictionary", name="d")
        warehouse.sql("CREATE TABLE curated AS SELECT 'a curated row' AS note")
        warehouse.compact()
    return folder


@pytest.fixture
def path(history, tmp_path):
    return shutil.copytree(history / "warehouse", tmp_path / "copy")


def everything(path):
    with Warehouse(path) as warehouse:
        return contents(warehouse, ("articles", "passages", "mentions", "runs", "curated"))


@pytest.mark.parametrize("mishap", MISHAPS)
def test_a_catalog_that_does_not_fit_is_refused_and_repair_brings_everything_back(history, path, mishap):
    files = stored_files(path)
    MISHAPS[mishap](path / "warehouse.duckdb", history)
    with Warehouse(path, progress=False) as warehouse:
        for work in (lambda: warehouse.sql("SELECT 1"), warehouse.compact, lambda: warehouse.ingest(history / "x.obo")):
            with pytest.raises(WarehouseError, match="check --repair"):
                work()
        assert (len(warehouse.check()), stored_files(path)) == (1, files)
        assert "back as the last commit left it" in warehouse.check(repair=True)[0]
        assert (warehouse.check(), column(warehouse, "SELECT count(*) FROM articles")) == ([], [80])
    assert everything(path) == everything(history / "warehouse")
    assert len(list(path.glob("damaged/*/warehouse.duckdb"))) == (mishap != "deleted")


def test_damage_that_few_queries_meet_is_found_and_never_copied_over_the_spare(history, path):
    Warehouse(path).close()
    overwrite_middle(path / "warehouse.duckdb")
    assert "check --repair" in cli(path, "sql", "CREATE TABLE more (n INT)", status=1).stderr
    assert "is damaged" in cli(path, "check", status=1).stdout
    cli(path, "check", "--repair")
    assert everything(path) == everything(history / "warehouse")


def test_a_copy_that_differs_only_in_the_users_objects_is_taken(path):
    with Warehouse(path) as warehouse:
        before = (path / "warehouse.duckdb").read_bytes()
        warehouse.sql("DROP TABLE curated")
    (path / "warehouse.duckdb").write_bytes(before)
    with Warehouse(path) as warehouse:
        assert (column(warehouse, "FROM curated"), warehouse.check()) == (["a curated row"], [])
    assert len(list(path.glob("damaged/*/data/catalog.spare"))) == 1


def test_an_older_data_folder_copied_over_does_not_roll_the_catalog_back(history, path, tmp_path):
    with Warehouse(path, progress=False) as warehouse:
        warehouse.ingest(write(tmp_path, "third.xml", topical([81])))
        warehouse.compact()
    shutil.copytree(history / "warehouse/data", path / "data", dirs_exist_ok=True)
    with Warehouse(path.rename(tmp_path / "moved"), progress=False) as warehouse:
        assert (column(warehouse, "SELECT count(*) FROM articles"), warehouse.check()) == ([81], [])


@pytest.mark.parametrize("mishap", ["deleted", "an older copy"])
def test_without_the_spare_the_literature_is_salvaged_and_no_file_goes(history, path, mishap):
    (path / "data/catalog.spare").unlink()
    files = stored_files(path)
    MISHAPS[mishap](path / "warehouse.duckdb", history)
    with Warehouse(path, progress=False) as warehouse, Warehouse(history / "warehouse") as whole:
        with pytest.raises(WarehouseError, match="check --repair"):
            warehouse.sql("SELECT 1")
        warehouse.check(repair=True)
        warehouse.ingest([history / "first.xml", history / "second.xml"])
        warehouse.compact()
        assert contents(warehouse, ("articles", "passages")) == contents(whole, ("articles", "passages"))
        assert warehouse.check() == []
    assert {file.split("/")[1] for file in files - stored_files(path)} <= set(storage_rules().resolved)


@pytest.mark.parametrize("table", ["passages", "records"])
def test_check_says_what_a_repair_removes_and_which_files_restore_it(warehouse, tmp_path, table):
    warehouse.ingest(write(tmp_path, "spared.xml", topical(range(1, 11))))
    lost = [write(tmp_path, "lost.xml.gz", topical(range(11, 31))), write(tmp_path, "é.nxml", article(pmc="5"))]
    warehouse.ingest(lost)
    expected = contents(warehouse, ("articles", "passages"))
    part = column(warehouse, "SELECT path FROM meta.parts WHERE table_name = ? ORDER BY rowid", table)[-1]
    (warehouse.path / part).write_bytes(damaged := (warehouse.path / part).read_bytes()[:-9])

    (warning,) = warehouse.check()
    assert f"removes 21 documents, which come back when you ingest {lost[0]}, {lost[1]} again" in warning
    assert warehouse.check(repair=True) == [warning]
    assert column(warehouse, "SELECT count(*) FROM articles") == [10]
    assert column(warehouse, "SELECT path FROM ingest_log WHERE status = 'failed' ORDER BY 1") == list(map(str, lost))
    assert [file.read_bytes() for file in warehouse.path.glob(f"damaged/*/{part}")] == [damaged]

    assert warehouse.ingest([tmp_path / "spared.xml", *lost]).repeated == 1
    assert (warehouse.check(), contents(warehouse, ("articles", "passages"))) == ([], expected)


def test_a_model_that_has_gone_is_named_and_its_results_are_kept_by_a_repair(path):
    shutil.rmtree(path / "models" / "d")
    with Warehouse(path, progress=False) as warehouse:
        (problem,) = warehouse.check()
        assert problem.startswith("models/d/dictionary.npz is missing")
        with pytest.raises(WarehouseError, match="missing or damaged"):
            warehouse.predict("d", "all_corpus")
        warehouse.check(repair=True)
        assert rows(warehouse, "FROM runs WHERE run = 'd'") == []
    assert len(list(path.glob("damaged/*/data/mentions/*.parquet"))) == 1
