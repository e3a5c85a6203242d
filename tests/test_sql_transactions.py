"""Transactions that span calls: they block nobody, and COMMIT loses nothing of what others committed meanwhile."""

import os
import pty

import duckdb
import pytest

from biowarehouse import Warehouse
from biowarehouse.errors import SettingError
from tests.samples import cli, column, rows, topical

TABLES = """BEGIN;
    CREATE SEQUENCE ids;
    CREATE TABLE taxon (id INTEGER PRIMARY KEY, parent INTEGER REFERENCES taxon (id), name VARCHAR COLLATE nocase);
    CREATE TABLE note (id INTEGER PRIMARY KEY DEFAULT nextval('ids'), taxon INTEGER REFERENCES taxon (id));
    CREATE TABLE tally (name VARCHAR COLLATE nocase, n INTEGER, twice AS (2 * n));
    CREATE INDEX by_name ON tally (name);
    COMMENT ON COLUMN tally.n IS 'How many';
    INSERT INTO taxon VALUES (1, NULL, 'root'); INSERT INTO taxon VALUES (2, 1, 'Bacillus');
    INSERT INTO tally VALUES ('a', 1), ('b', 1), ('b', 1);
    CREATE VIEW bare AS SELECT * EXCLUDE (name, n, twice) FROM tally, range(1);
    CREATE MACRO scaled(x, factor := 2) AS x * factor;
    COMMIT"""


@pytest.fixture
def other(warehouse):
    warehouse.sql(TABLES)
    with Warehouse(warehouse.path, progress=False) as opened:
        yield opened


def test_a_transaction_is_private_until_commit_and_blocks_no_job(corpus, load):
    corpus.sql("CREATE TABLE t (n INTEGER); BEGIN")
    assert rows(corpus, "INSERT INTO t VALUES (?) RETURNING n", 1) == [(1,)]
    assert cli(corpus, "sql", "SELECT count(*) AS n FROM t", "--format", "tsv").stdout == "n\n0\n"
    load({"more.xml": topical([82])})
    corpus.train("all_corpus", "glove", name="v", dim=4, epochs=1)
    corpus.compact()
    assert column(corpus, "SELECT count(*) FROM articles") == [80]
    with pytest.raises(SettingError, match="COMMIT first"):
        corpus.sql("SELECT train('all_corpus')")
    corpus.sql("CREATE OR REPLACE VIEW all_corpus AS FROM articles WHERE pmid IN (FROM t); COMMIT")
    state = "SELECT (SELECT count(*) FROM articles), pmid, run, stale FROM all_corpus, runs"
    assert rows(corpus, state) == [(81, 1, "v", True)]
    assert corpus.check() == []


def test_only_what_is_committed_stays(warehouse, capsys):
    warehouse.sql("""CREATE TABLE t AS SELECT 1 AS n;
        BEGIN; INSERT INTO t VALUES (2); ROLLBACK; BEGIN; INSERT INTO t VALUES (3); COMMIT""")
    assert rows(warehouse, "BEGIN; INSERT INTO t VALUES (?) RETURNING n; COMMIT", 4) == [(4,)]
    with pytest.raises(duckdb.ConversionException):
        warehouse.sql("INSERT INTO t VALUES (5); BEGIN; DELETE FROM t; SELECT 'x'::INTEGER; COMMIT")
    warehouse.sql("ROLLBACK; BEGIN; DELETE FROM t")
    with pytest.raises(duckdb.ConversionException):
        warehouse.sql("INSERT INTO t VALUES ('x')")
    with pytest.raises(duckdb.TransactionException, match="aborted"):
        rows(warehouse, "FROM t")
    warehouse.sql("COMMIT; BEGIN")
    warehouse.sql("SELECT 6").insert_into("t")
    warehouse.sql("COMMIT")
    assert "rolled back" in cli(warehouse, "sql", "BEGIN; DELETE FROM t").stderr
    assert column(warehouse, "FROM t") == [1, 3, 4, 5, 6]


def test_the_prompt_keeps_a_transaction_open(warehouse):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"BEGIN;\nCREATE TABLE t AS SELECT 41 AS n;\nFROM nothing;\nSELECT n + 1 FROM t;\nCOMMIT;\n\x04")
    assert "42" in cli(warehouse, "sql", stdin=terminal, timeout=120).stdout
    assert column(warehouse, "FROM t") == [41]


def test_changes_that_do_not_clash_are_merged(warehouse, other):
    warehouse.sql("""BEGIN;
        INSERT INTO taxon VALUES (3, 2, 'B. cereus'); INSERT INTO note (taxon) VALUES (2);
        UPDATE tally SET name = 'A' WHERE name = 'a'; INSERT INTO tally VALUES ('b', 1);
        CREATE OR REPLACE MACRO scaled(x, factor := 3) AS x * factor;
        CREATE SCHEMA "My own"; CREATE TYPE "My own".shape AS ENUM ('rod');
        CREATE TABLE "My own".t AS SELECT 'rod'::"My own".shape AS shape; CREATE INDEX i ON "My own".t (shape);
        CREATE TEMP TABLE mine AS SELECT 1; CREATE VIEW over_mine AS FROM mine; COMMENT ON VIEW over_mine IS 'Mine';
        CREATE MACRO listed() AS TABLE FROM tally""")
    other.sql("""BEGIN;
        INSERT INTO taxon VALUES (4, 2, 'B. subtilis'); INSERT INTO note (taxon) VALUES (4);
        INSERT INTO tally VALUES ('b', 1); COMMENT ON TABLE tally IS 'Theirs'; DROP VIEW bare; COMMIT""")
    warehouse.sql("INSERT INTO note (taxon) VALUES (3); COMMIT")
    assert column(other, "SELECT id FROM taxon ORDER BY id") == [1, 2, 3, 4]
    assert rows(other, "FROM note ORDER BY id") == [(1, 2), (2, 4), (3, 3)]
    assert rows(other, "FROM listed() ORDER BY name") == [("A", 1, 2)] + [("b", 1, 2)] * 4
    assert rows(other, 'SELECT scaled(1), shape FROM "My own".t') == [(3, "rod")]
    assert rows(warehouse, "FROM over_mine") == [(1,)]
    assert column(other, "SELECT index_name FROM duckdb_indexes() ORDER BY 1") == ["by_name", "i"]
    comments = " UNION ".join(f"SELECT comment FROM duckdb_{kind}()" for kind in ("tables", "views", "columns"))
    assert {"Mine", "Theirs", "How many"} <= set(column(other, comments))


def test_merged_objects_stay_in_their_schemas(warehouse, other):
    objects = """
        CREATE SEQUENCE "the ids" START {0}; CREATE TYPE "a kind" AS ENUM ('{0}'); CREATE MACRO "a sum"(x) AS x + {0};
        CREATE TABLE "a list" (n INTEGER DEFAULT nextval('"the ids"')); CREATE INDEX "an index" ON "a list" (n);
        INSERT INTO "a list" DEFAULT VALUES; CREATE VIEW "a view" AS FROM "a list";"""
    warehouse.sql(f'BEGIN; {objects.format(10)} CREATE SCHEMA "My own"; USE "My own"; {objects.format(20)}')
    other.sql("DELETE FROM tally")
    warehouse.sql("COMMIT")
    found = """SELECT n, nextval('"the ids"'), enum_first(NULL::"a kind"), "a sum"(1) FROM "a view" """
    assert rows(other, found) == [(10, 11, "10", 11)]
    assert rows(other, f'USE "My own"; {found}') == [(20, 21, "20", 21)]
    indexed = column(other, "SELECT schema_name FROM duckdb_indexes() WHERE index_name = 'an index'")
    assert sorted(indexed) == ["My own", "main"]


@pytest.mark.parametrize(
    ("mine", "theirs", "cause"),
    [
        ("UPDATE tally SET n = n + 1", "UPDATE tally SET n = n + 1 WHERE name = 'b'", "same rows of table tally"),
        ("DROP TABLE tally", "INSERT INTO tally VALUES ('c', 1)", "table tally"),
        ("INSERT INTO tally VALUES ('c', 1)", "ALTER TABLE tally ADD COLUMN more INTEGER", "table tally"),
        ("INSERT INTO taxon VALUES (3, 1, 'mine')", "INSERT INTO taxon VALUES (3, 1, 'theirs')", "uplicate key"),
        ("DELETE FROM taxon WHERE id = 2", "INSERT INTO note VALUES (9, 2)", "foreign key"),
        ("CREATE VIEW new AS SELECT 1", "CREATE TABLE new AS SELECT 2", "already exists"),
        ("DROP MACRO scaled", "CREATE OR REPLACE MACRO scaled(x, factor := 5) AS x * factor", "macro scaled"),
    ],
)
def test_a_clash_is_a_conflict_that_costs_the_other_writer_nothing(warehouse, other, mine, theirs, cause):
    warehouse.sql(f"BEGIN; CREATE TABLE also (n INTEGER); {mine}")
    other.sql(theirs)
    committed = (warehouse.path / "warehouse.duckdb").read_bytes()
    with pytest.raises(duckdb.TransactionException, match=f"Conflict.*{cause}"):
        warehouse.sql("COMMIT")
    assert (warehouse.path / "warehouse.duckdb").read_bytes() == committed
    assert rows(warehouse, "BEGIN; FROM duckdb_tables() WHERE table_name = 'also'; ROLLBACK") == []
