"""A statement runs once, commits only if it writes to the warehouse, and leaves the connection's state alone."""

import os
import threading
from contextlib import contextmanager

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from biowarehouse import Warehouse
from biowarehouse.errors import CatalogBusyError, SettingError
from tests.samples import cli, column, python, rows, topical

PIPED = 600_000
NUMBERS = "n\n" + "".join(f"{n}\n" for n in range(PIPED))


def catalog_state(warehouse):
    stat = (warehouse.path / "warehouse.duckdb").stat()
    return stat.st_ino, stat.st_mtime_ns


@contextmanager
def outside_writer(warehouse):
    script = "import duckdb, sys; db = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    with python(script, warehouse.path / "warehouse.duckdb") as process:
        assert process.stdout.readline()
        yield


@pytest.fixture
def fifo(tmp_path):
    """A named pipe with more rows than DuckDB reads to guess their types."""
    os.mkfifo(path := tmp_path / "numbers.csv")
    threading.Thread(target=path.write_text, args=[NUMBERS], daemon=True).start()
    return path


def test_a_write_goes_to_the_schema_in_use(warehouse):
    warehouse.sql("CREATE SCHEMA scratch; CREATE TABLE curated AS SELECT 1; CREATE TABLE scratch.curated AS SELECT 2")
    warehouse.sql("USE scratch; DELETE FROM curated")
    assert (rows(warehouse, "FROM main.curated"), rows(warehouse, "FROM curated")) == ([(1,)], [])


def test_state_survives_every_kind_of_commit(corpus, load, tmp_path):
    corpus.register("frame", pa.table({"n": [1]}))
    corpus.sql(f"""
        CREATE SEQUENCE s; SELECT nextval('s'); SET VARIABLE root = 2; SET default_order = 'DESC';
        CREATE TEMP TABLE kept AS SELECT 3 AS n; CREATE TEMP MACRO lower(x) AS 4; CREATE TEMP MACRO to_json(x) AS 0;
        PREPARE counted AS SELECT count(*) FROM warehouse.main.articles;
        ATTACH ':memory:'; CREATE TABLE memory.five AS SELECT 5 AS n;
        ATTACH '{tmp_path}/o.duckdb' AS o; USE o; CREATE TABLE six AS SELECT 6 AS n""")
    lazy = corpus.sql("SELECT count(*) FROM warehouse.main.articles")
    state = """FROM frame UNION SELECT getvariable('root') UNION FROM kept UNION SELECT lower(0) UNION FROM memory.five
        UNION FROM six UNION SELECT 6 + currval('warehouse.main.s') ORDER BY 1"""

    def fail():
        with pytest.raises(duckdb.ConversionException):
            corpus.sql("INSERT INTO warehouse.main.t VALUES ('x')")

    for commit in (
        lambda: load({"more.xml": topical([82])}),
        lambda: corpus.sql("CREATE TABLE warehouse.main.t (n INTEGER)"),
        lambda: cli(corpus, "sql", "INSERT INTO t VALUES (1)"),
        lambda: corpus.sql("SELECT train('all_corpus', 'glove', {'name': 'v', 'dim': 4, 'profile': 'thesis'})"),
        lambda: corpus.drop("v"),
        corpus.compact,
        fail,
    ):
        commit()
        assert column(corpus, state) == [7, 6, 5, 4, 3, 2, 1]
        assert lazy.fetchall() == rows(corpus, "EXECUTE counted") == [(81,)]


def test_the_warehouse_stays_attached_and_is_the_default(warehouse):
    for statement in ("DETACH warehouse", "ATTACH OR REPLACE ':memory:' AS warehouse"):
        with pytest.raises(duckdb.BinderException, match="Cannot detach"):
            warehouse.sql(f"ATTACH IF NOT EXISTS ':memory:'; USE memory; {statement}")
    warehouse.sql("RESET search_path; SET enable_external_access = false; SET lock_configuration = true")
    warehouse.sql("BEGIN")
    warehouse.sql("CREATE TABLE t AS SELECT 1 AS n; COMMIT; INSERT INTO t VALUES (2)")
    assert cli(warehouse, "sql", "SELECT sum(n) AS n FROM t", "--format", "tsv").stdout == "n\n3\n"


def test_each_way_of_writing_is_stored_once(warehouse, tmp_path):
    warehouse.sql(f"""BEGIN;
        CREATE SEQUENCE s; CREATE MACRO draw() AS nextval('s'); CREATE VIEW drawn AS SELECT draw() AS n;
        CREATE TABLE t (n INTEGER); COMMIT; CREATE TEMP TABLE numbered (n INTEGER DEFAULT draw());
        ATTACH ':memory:'; CREATE TABLE memory.copied AS SELECT 1 AS n;
        USE memory; EXPORT DATABASE memory TO '{tmp_path}/dump'; ALTER TABLE copied RENAME TO other; USE warehouse""")
    draws = ["FROM drawn", "FROM query('FROM drawn')", "INSERT INTO numbered DEFAULT VALUES RETURNING n", "EXECUTE p"]
    warehouse.sql("PREPARE p AS SELECT draw(); DESCRIBE drawn; EXPLAIN FROM drawn; EXPLAIN INSERT INTO t VALUES (0)")
    assert [column(warehouse, statement) for statement in draws] == [[1], [2], [3], [4]]
    warehouse.sql(f"""
        EXPLAIN (ANALYZE, FORMAT json) INSERT INTO t VALUES (1);
        CREATE TABLE wide AS PIVOT t ON n USING count(*);
        COPY FROM DATABASE memory TO warehouse; IMPORT DATABASE '{tmp_path}/dump'""")
    assert rows(warehouse, 'INSERT INTO t VALUES (?) RETURNING n AS "Count"', 2) == [(2,)]
    with Warehouse(warehouse.path) as reopened:
        stored = "SELECT (SELECT list(n) FROM t), nextval('s'), * FROM wide, other, copied"
        assert rows(reopened, stored) == [([1, 2], 5, 1, 1, 1)]


def test_what_does_not_write_to_the_warehouse_works_beside_an_outside_writer(warehouse, tmp_path):
    with Warehouse(warehouse.path) as first:
        first.sql("BEGIN; CREATE SEQUENCE s; CREATE TABLE t (n INTEGER DEFAULT nextval('s')); COMMIT")
    with outside_writer(warehouse):
        before = catalog_state(warehouse)
        warehouse.sql(f"""
            FROM t; COPY t TO '{tmp_path}/t.csv'; EXPLAIN DELETE FROM t; PREPARE p AS DELETE FROM t; CHECKPOINT;
            PIVOT (FROM range(2)) ON range; CALL range(1); PRAGMA version;
            SELECT 'DELETE FROM t' AS update, (1) AS truncate FROM t;
            BEGIN; CREATE TEMP TABLE t (n INTEGER); INSERT INTO t VALUES (1); COMMIT; UPDATE t SET n = 2;
            CREATE TEMP SEQUENCE s; SELECT nextval('s'); COMMENT ON TABLE t IS 'mine'; DROP TABLE t;
            ATTACH '{tmp_path}/o.duckdb' AS o; CREATE TABLE o.t (n INTEGER); USE o; INSERT INTO t VALUES (1);
            CREATE SCHEMA more; CREATE VIEW more.v AS FROM t; CREATE INDEX i ON t (n); USE warehouse""")
        with pytest.raises(CatalogBusyError):
            warehouse.sql("DELETE FROM t")
        warehouse.sql("BEGIN; INSERT INTO o.t VALUES (2); COMMIT; BEGIN; CREATE TABLE late AS FROM o.t")
        with pytest.raises(CatalogBusyError):
            warehouse.sql("COMMIT")
        assert catalog_state(warehouse) == before
    warehouse.sql("COMMIT")
    assert column(warehouse, "FROM late") == [1, 2]


@pytest.mark.parametrize(
    "query",
    [
        "CREATE TABLE p AS FROM read_csv('{fifo}'); SELECT count(*) FROM p",
        "CREATE TABLE p (n INTEGER); COPY p FROM '{fifo}'; SELECT count(*) FROM p",
        "CREATE TABLE p (n INTEGER); WITH new AS (INSERT INTO p FROM '{fifo}' RETURNING n) SELECT count(*) FROM new",
        "SELECT count(*) FROM '{fifo}'",
        "SELECT count(*) FROM read_csv(?)",
        "SET VARIABLE folder = '{fifo.parent}'; SELECT count(*) FROM read_csv(getvariable('folder') || '/numbers.csv')",
        "CREATE TEMP MACRO load(path) AS TABLE FROM read_csv(path); SELECT count(*) FROM load('{fifo}')",
    ],
)
def test_a_named_pipe_gives_every_row(warehouse, fifo, query):
    result = warehouse.sql(query.format(fifo=fifo), [str(fifo)] if "?" in query else None)
    assert result.fetchall() == result.fetchall() == [(PIPED,)]


def test_what_would_read_a_pipe_twice_is_refused_before_it_reads(warehouse, fifo):
    for statement in ("CREATE TEMP VIEW v AS FROM '{}'", "PIVOT (FROM '{}') ON n % 2", "PREPARE p AS FROM '{}'"):
        with pytest.raises(SettingError, match="only once"):
            warehouse.sql(statement.format(fifo))
    assert column(warehouse, f"SELECT count(*) FROM '{fifo}'") == [PIPED]


@pytest.mark.parametrize("format", ["table", "csv", "json", "parquet"])
def test_standard_input_gives_every_row_in_every_format(warehouse, tmp_path, format):
    query = "SELECT count(*) AS n, 'x' AS text FROM read_csv('/dev/stdin')"
    cli(warehouse, "sql", query, "--format", format, "--output", output := tmp_path / "out", input=NUMBERS)
    assert str(PIPED) in (str(pq.read_table(output)) if format == "parquet" else output.read_text())


def test_output_is_the_result_whatever_the_script_has_defined(warehouse):
    script = """CREATE TEMP MACRO round(x, n) AS 0; CREATE TEMP MACRO regexp_matches(x, y) AS true;
        CREATE TEMP TABLE result_to_write AS SELECT 0; CREATE TEMP SEQUENCE s; SELECT nextval('s') * 1.5::DOUBLE, 'x'"""
    assert cli(warehouse, "sql", script).stdout.split()[-2:] == ["1.5", "x"]
    assert cli(warehouse, "sql", script, "--format", "csv", "--output", "/dev/stdout").stdout.endswith("\n1.5,x\n")


def test_a_refused_output_stops_the_query_too(warehouse):
    cli(
        warehouse,
        "sql",
        "CREATE TABLE t (n INT)",
        "--format",
        "csv",
        "-o",
        warehouse.path / "warehouse.duckdb",
        status=1,
    )
    assert rows(warehouse, "FROM duckdb_tables() WHERE table_name = 't'") == []


def test_a_users_own_macro_or_table_named_like_a_job_starts_none(warehouse):
    warehouse.sql("CREATE TEMP MACRO predict(x) AS x + 1; CREATE TEMP TABLE train (n INT); CREATE INDEX i ON train (n)")
    assert column(warehouse, "WITH a AS (SELECT 1), evaluate(n) AS (FROM a) SELECT predict(n) FROM evaluate") == [2]


def test_a_subset_that_would_not_last_is_refused_and_leaves_nothing(corpus, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ids.csv").write_text("doc_id\npubmed:1\n")
    corpus.register("frame", pa.table({"doc_id": ["pubmed:1"]}))
    corpus.sql("""
        CREATE TEMP TABLE picked AS FROM frame; CREATE TEMP MACRO is_kept(n) AS n < 3; SET VARIABLE most = 3;
        ATTACH ':memory:'; CREATE TABLE memory.t AS FROM frame;
        BEGIN; CREATE MACRO most() AS getvariable('most'); CREATE VIEW listed AS FROM 'ids.csv'; COMMIT""")
    before = catalog_state(corpus)
    for query, remedy in {
        "FROM picked": "CREATE TABLE",
        "FROM frame": "CREATE TABLE",
        "FROM memory.t": "CREATE TABLE",
        "FROM articles WHERE is_kept(pmid)": "CREATE TABLE",
        "FROM articles WHERE pmid < most()": "Write the value",
        "FROM articles, ids.csv": "ingest --as table",
        "FROM read_csv(['ids' || '.csv'])": "ingest --as table",
        "FROM sample_corpus('listed', 1)": "ingest --as table",
        "FROM articles ORDER BY random() LIMIT 3": "--sample",
        "FROM articles USING SAMPLE 3": "--sample",
    }.items():
        with pytest.raises(SettingError, match=remedy):
            corpus.subset("s", sql=query)
    with pytest.raises(duckdb.ConversionException):
        corpus.subset("s", sql="FROM articles WHERE doc_id::INTEGER > 0")
    assert catalog_state(corpus) == before
    assert corpus.subset("s", sql=f"FROM '{tmp_path}/ids.csv'") == 1
