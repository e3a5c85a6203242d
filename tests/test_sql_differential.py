"""Random statements give the same results, errors and stored state through `Warehouse.sql` as in plain DuckDB.

BIOWAREHOUSE_SEEDS=200 runs that many sequences, and BIOWAREHOUSE_SEEDS=50:60 those seeds.
"""

import os
import random
import re
import shutil

import duckdb
import pytest

from tests.samples import python

SEEDS = range(*map(int, os.environ.get("BIOWAREHOUSE_SEEDS", "5").split(":")))
LENGTH = 45

OTHER_PROCESS = """
import sys, duckdb
from biowarehouse import Warehouse
for line in sys.stdin:
    path, _, statement = line.partition("\\t")
    try:
        with Warehouse(path, progress=False) as warehouse:
            warehouse.sql(statement)
        print("done", flush=True)
    except duckdb.Error as error:
        print(type(error).__name__, flush=True)
"""

START = """BEGIN;
    CREATE SCHEMA scratch; CREATE SEQUENCE q; CREATE SEQUENCE ids;
    CREATE TABLE a AS SELECT range::INTEGER AS n FROM range(3);
    CREATE TABLE b (n INTEGER DEFAULT nextval('q'));
    CREATE TABLE scratch.a AS SELECT 10 AS n;
    CREATE TABLE journal (id INTEGER PRIMARY KEY DEFAULT nextval('ids'), n INTEGER);
    CREATE MACRO m(x, y := 1) AS x + y;
    CREATE MACRO f(x) AS nextval('q');
    CREATE VIEW v AS FROM a;
    CREATE VIEW w AS SELECT f(0) AS n;
    COMMIT"""
ATTACH = """ATTACH '{folder}/o.duckdb' AS o; CREATE TABLE o.a AS SELECT 20 AS n; CREATE SEQUENCE o.q START 30;
    PREPARE p1 AS INSERT INTO a VALUES (40); PREPARE p2 AS FROM a; COPY a TO '{folder}/rows.csv'"""

CHOICES = {
    "table": ["a", "a", "a", "b", "b", "A", '"a"', "main.a", "scratch.a", "scratch.b", "o.a", "warehouse.a", "c"],
    "anywhere": ["temp.a", "warehouse.scratch.a", "memory.a", "v", "warehouse.journal"],
    "view": ["v", "v", "w", "w", "scratch.v", "o.v"],
    "sequence": ["q", "q", "r", "scratch.q", "warehouse.q", "o.q"],
    "macro": ["m", "f", "scratch.m"],
    "place": ["warehouse", "warehouse", "scratch", "warehouse.scratch", "o", "memory", "warehouse.main"],
    "temp": ["", "", "TEMP"],
    "prepared": ["p1", "P2"],
    "value": ["{k}", "{k}", "{k}", "nextval('{sequence}')", "{macro}({k})", "getvariable('x')", "'bad'"],
    "source": ["{table}", "{table}", "{view}", "{anywhere}"],
    "query": [
        "SELECT n FROM {source}",
        "SELECT max(n) AS n FROM {source}",
        "SELECT {value} AS n",
        "SELECT n FROM query_table('{view}')",
    ],
    "change": [
        "INSERT INTO {table} VALUES ({value})",
        "INSERT INTO {table} (n) {query}",
        "INSERT INTO {table} DEFAULT VALUES RETURNING n",
        "INSERT INTO warehouse.journal (n) VALUES ({k}) RETURNING id",
        "UPDATE {table} SET n = n + {k} WHERE n % 2 = 0",
        "DELETE FROM {table} WHERE n % 3 = 1 RETURNING *",
        "WITH gone AS (DELETE FROM {table} WHERE n < {k} RETURNING n) SELECT count(*) FROM gone",
        "WITH new AS (SELECT {k} AS n) INSERT INTO {table} (n) FROM new",
        "MERGE INTO {table} AS t USING (SELECT {k} AS n) s ON t.n = s.n WHEN NOT MATCHED THEN INSERT (n) VALUES (s.n)",
    ],
    "definition": [
        "CREATE OR REPLACE {temp} TABLE {table} AS {query}",
        "CREATE {temp} TABLE IF NOT EXISTS {table} (n INTEGER DEFAULT {value})",
        "CREATE OR REPLACE {temp} VIEW {view} AS {query}",
        "CREATE OR REPLACE {temp} MACRO {macro}(x, y := {k}) AS x * y",
        "CREATE OR REPLACE {temp} MACRO {macro}(x) AS nextval('{sequence}')",
        "CREATE {temp} SEQUENCE {sequence} START {k}",
        "CREATE INDEX i{k} ON {table} (n)",
        "CREATE SCHEMA IF NOT EXISTS scratch",
        "CREATE TYPE mood AS ENUM ('up', 'down')",
        "ALTER TABLE {table} ALTER n TYPE BIGINT",
        "ALTER TABLE {table} RENAME TO c",
        "COMMENT ON TABLE {table} IS 'note {k}'",
        "COMMENT ON COLUMN {table}.n IS 'note {k}'",
        "DROP TABLE IF EXISTS {table}",
        "DROP VIEW {view}",
        "DROP MACRO {macro}",
        "DROP SEQUENCE {sequence}",
        "TRUNCATE {table}",
    ],
    "state": [
        "USE {place}",
        "USE {place}",
        "SET search_path = 'scratch,main'",
        "RESET search_path; SELECT current_schema(); USE warehouse",
        "SET VARIABLE x = {k}",
        "SET VARIABLE x = (SELECT nextval('{sequence}'))",
        "SET VARIABLE root = {k}",
        "SET integer_division = true",
        "SET default_order = 'DESC'",
        "ATTACH ':memory:'",
        "DETACH memory",
        "PREPARE {prepared} AS {change}",
        "PREPARE {prepared} AS {query}",
        "DEALLOCATE {prepared}",
    ],
    "other": [
        "EXECUTE {prepared}",
        "EXECUTE {prepared}",
        "COPY {table} TO '{folder}/rows.csv'",
        "COPY {table} FROM '{folder}/rows.csv' (HEADER)",
        "EXPLAIN {change}",
        "EXPLAIN ANALYZE {change}",
        "DESCRIBE {source}",
        "PIVOT {source} ON n % 2 USING count(*)",
        "SELECT currval('{sequence}')",
        "SELECT current_database(), current_schema(), 7 / 2, getvariable('x')",
        "PRAGMA table_info('{view}')",
        "SELEC",
        "{change}; {query}",
    ],
    "ending": ["COMMIT", "COMMIT", "COMMIT", "COMMIT", "ROLLBACK", "BEGIN"],
    "statement": ["{query}", "{change}", "{change}", "{definition}", "{definition}", "{state}", "{other}"],
    # DuckDB reports a conflict at the statement, and we at COMMIT. So these never conflict with a transaction.
    "aside": [
        "INSERT INTO journal (n) VALUES ({k})",
        "CREATE OR REPLACE TABLE theirs AS SELECT {k} AS n",
        "CREATE OR REPLACE VIEW their_view AS SELECT {k} AS n",
    ],
    "meanwhile": ["{aside}", "INSERT INTO a VALUES ({k})", "DELETE FROM scratch.a", "SELECT nextval('q')"],
}

OBJECTS = """FROM (
    SELECT database_name, schema_name, table_name AS name, sql, comment FROM duckdb_tables()
    UNION ALL SELECT database_name, schema_name, view_name, sql, comment FROM duckdb_views()
    UNION ALL SELECT database_name, schema_name, index_name, sql, comment FROM duckdb_indexes()
    UNION ALL SELECT database_name, schema_name, sequence_name, sql, comment FROM duckdb_sequences()
    UNION ALL SELECT database_name, schema_name, function_name, macro_definition, comment FROM duckdb_functions()
    UNION ALL SELECT database_name, schema_name, table_name, column_name, comment FROM duckdb_columns()
        WHERE comment IS NOT NULL
) WHERE database_name = 'warehouse' AND schema_name IN ('main', 'scratch') AND coalesce(comment, 'note') LIKE 'note%'"""


def expand(template, chance):
    def choose(found):
        name = found[1]
        if name == "folder":
            return found[0]
        return str(chance.randrange(1, 9)) if name == "k" else expand(chance.choice(CHOICES[name]), chance)

    return re.sub(r"\{(\w+)\}", choose, template)


def outcome(connection, statement, folder):
    try:
        result = connection.sql(statement.replace("{folder}", str(folder)))
        if result is None or result.columns in (["Count"], ["Success"]):
            return None
        return result.columns, "a plan" if statement.startswith("EXPLAIN") else sorted(result.fetchall(), key=repr)
    except duckdb.Error as error:
        return type(error).__name__


def stored(connection):
    objects = set(connection.sql(OBJECTS).fetchall())
    tables = [f"{schema}.{name}" for _, schema, name, sql, _ in objects if sql.startswith("CREATE TABLE")]
    return objects | {(table, repr(sorted(connection.sql(f"FROM {table}").fetchall(), key=repr))) for table in tables}


@pytest.fixture(scope="module")
def other_process():
    with python(OTHER_PROCESS) as process:

        def run(path, statement):
            print(f"{path}\t{statement}", file=process.stdin, flush=True)
            return process.stdout.readline().strip()

        yield run


@pytest.mark.parametrize("seed", SEEDS)
def test_random_statements_mean_what_they_mean_in_duckdb(seed, warehouse, blank, tmp_path, other_process):
    chance, history, is_open = random.Random(seed), [], False
    folder = shutil.copytree(blank, tmp_path / "plain")
    with duckdb.connect(folder / "warehouse.duckdb", config={"python_enable_replacements": False}) as plain:

        def both(statement):
            history.append(statement)
            expected = outcome(plain, statement, folder)
            assert outcome(warehouse, statement, tmp_path) == expected, "\n".join(history)
            return expected

        plain.execute("USE warehouse")
        assert both(START) is both(ATTACH) is None
        for _ in range(LENGTH):
            if chance.random() < 0.15:
                statement = expand("{aside}" if is_open else "{meanwhile}", chance)
                history.append(f"-- Another process: {statement}")
                expected = outcome(plain.cursor(), statement, folder)
                assert other_process(warehouse.path, statement) == (expected if isinstance(expected, str) else "done")
            is_control = chance.random() < (0.25 if is_open else 0.15)
            statement = expand(("{ending}" if is_open else "BEGIN") if is_control else "{statement}", chance)
            has_failed = isinstance(both(statement), str)
            is_open = statement == "BEGIN" or (is_open and statement not in ("COMMIT", "ROLLBACK"))
            if is_open and has_failed and both("SELECT 1") == "TransactionException":
                both(chance.choice(["COMMIT", "ROLLBACK"]))
                is_open = False
        both("COMMIT")
        warehouse.close()
        with duckdb.connect(warehouse.path / "warehouse.duckdb", read_only=True) as reopened:
            ours, theirs = stored(reopened), stored(plain.cursor())
            assert (ours - theirs, theirs - ours) == (set(), set()), "\n".join(history)
