import io
import json
import os
import pty
import signal
import subprocess
import sys
import time

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from biowarehouse import WarehouseError
from biowarehouse.errors import SettingError
from tests.samples import COMMAND, cli, column, rows, topical

GRID = """SELECT train(corpus, 'glove', {'dim': dim, 'epochs': 2})
    FROM (VALUES ('specific_corpus'), ('all_corpus'), ('all_corpus')) c(corpus), (VALUES (4), (8)) d(dim)"""


def test_a_grid_runs_each_job_once(corpus, load):
    result = corpus.sql(GRID)
    started = rows(corpus, "SELECT run, started FROM runs ORDER BY run")
    assert str(result)
    assert sorted(set(result.fetchall())) == sorted(set(corpus.sql(GRID).fetchall())) == [(run,) for run, _ in started]
    assert result.columns[0].startswith("train(corpus")
    assert rows(corpus, "SELECT run, started FROM runs ORDER BY run") == started
    assert column(corpus, "SELECT DISTINCT len(vector) FROM embeddings ORDER BY 1") == [4, 8]
    assert corpus.train("all_corpus", "glove", dim=4, epochs=2) in dict(started)

    load({"more.xml": topical([82])})
    corpus.sql(GRID)
    assert rows(corpus, "SELECT stale, count(*) FROM runs GROUP BY 1 ORDER BY 1") == [(False, 4), (True, 2)]


def test_jobs_chain_and_the_next_statement_sees_them(corpus, load):
    load({"pairs.txt": "p53\tIL-6\t9\np53\tdormancy\t1\nSpo0A\tdormancy\t8\n"})
    script = """
        CREATE TABLE made AS SELECT evaluate(TRAIN('all_corpus', settings := {'name': 'v', 'dim': 4})) AS run;
        SELECT predict(run, 'all_corpus', {'where': 'pmid < 4', 'name': 'docs'}) FROM made;
        SELECT (SELECT count(*) FROM document_embeddings), count(*) FROM metrics WHERE subject = ?"""
    assert rows(corpus, script, "pairs") == [(3, 2)]


def test_explain_and_views_start_nothing(corpus):
    for statement in ("EXPLAIN", "EXPLAIN ANALYZE", "CREATE VIEW v AS", "DESCRIBE"):
        corpus.sql(f"{statement} {GRID}")
    assert rows(corpus, "WITH train(n) AS (SELECT 'train(x)') FROM train -- train(y)") == [("train(x)",)]
    assert rows(corpus, "FROM runs") == []


def test_a_misspelt_setting_stops_the_whole_grid_before_any_work(corpus):
    with pytest.raises(SettingError, match=r"Unknown setting 'x_max'.*Valid: dim"):
        corpus.sql("SELECT train('all_corpus', m, {'x_max': 10}) FROM (VALUES ('glove'), ('word2vec')) t(m)")
    assert rows(corpus, "FROM runs") == []


def test_a_failed_job_is_recorded_and_the_others_finish(corpus):
    with pytest.raises(WarehouseError, match="1 of 2 jobs failed"):
        corpus.sql(
            "SELECT train('all_corpus', 'word2vec', {'min_count': n, 'name': 'n' || n}) FROM (VALUES (99999), (1)) t(n)"
        )
    failed, done = rows(corpus, "SELECT status, reason FROM runs ORDER BY started")
    assert (failed[0], "Lower min_count" in failed[1], done) == ("failed", True, ("done", None))
    assert column(corpus, "SELECT run FROM run_inputs UNION SELECT run FROM embeddings") == ["n1"]


def test_parameters_relations_frames_and_transactions(corpus):
    relation = corpus.sql("FROM articles WHERE pmid <= $most AND doc_id <> $text", {"most": 3, "text": "'; --"})
    assert isinstance(relation, duckdb.DuckDBPyRelation)
    assert relation.filter("pmid > 1").sum("pmid").fetchall() == [(5,)]
    corpus.register("frame", pa.table({"n": [1, 2]}))
    assert corpus.sql("CREATE TABLE kept AS FROM frame") is None
    with pytest.raises(duckdb.ConversionException):
        corpus.sql("BEGIN; DELETE FROM kept; INSERT INTO kept VALUES ('x'); COMMIT")
    corpus.sql("BEGIN; INSERT INTO kept VALUES (3); COMMIT")
    assert cli(corpus, "sql", "SELECT sum(n) AS n FROM kept", "--format", "tsv").stdout == "n\n6\n"


def test_output_formats(warehouse, tmp_path):
    query = "FROM (VALUES ('=SUM(A1)', 1.23456789::DOUBLE), ('a,' || chr(27) || 'b', NULL)) t(text, n)"
    table = ["text           n", "────────  ──────", "=SUM(A1)  1.2346", "a, b        NULL"]
    assert cli(warehouse, "sql", query).stdout.splitlines() == table
    assert cli(warehouse, "sql", query, "--format", "csv").stdout == 'text,n\n\'=SUM(A1),1.23456789\n"a,\x1bb",\n'
    exact = [{"text": "=SUM(A1)", "n": 1.23456789}, {"text": "a,\x1bb", "n": None}]
    assert json.loads(cli(warehouse, "sql", "--format", "json", input=query).stdout) == exact
    cli(warehouse, "sql", query, "--output", tmp_path / "out.parquet")
    cli(warehouse, "sql", "SELECT error('no')", "--output", tmp_path / "out.parquet", status=1)
    assert pq.read_table(io.BytesIO((tmp_path / "out.parquet").read_bytes())).to_pylist() == exact


@pytest.mark.parametrize("format", ["table", "csv"])
def test_an_endless_result_streams(warehouse, format):
    command = [*COMMAND, "-w", warehouse.path, "sql", "FROM range(1000000000000)", "--format", format]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().strip() == b"range"
        process.stdout.close()
        assert (process.wait(30), process.stderr.read()) == (0, b"")


def test_ctrl_c_stops_a_long_query(warehouse):
    command = [*COMMAND, "-w", warehouse.path, "sql", "SELECT sum(hash(range)) FROM range(1000000000000)"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        time.sleep(4)
        process.send_signal(signal.SIGINT)
        try:
            assert (process.wait(20), process.stderr.read()) == (130, "Interrupted.\n")
        finally:
            process.kill()


def test_the_prompt_survives_an_error(warehouse):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"SELEC 1;\nSELECT 'a;\nb' AS text,\n6 * 7 AS n;\n\x04")
    done = cli(warehouse, "sql", "--format", "csv", stdin=terminal, timeout=60)
    assert "Parser Error" in done.stderr
    assert '"a;\nb",42' in done.stdout


def test_commands(corpus, tmp_path):
    assert (
        cli(corpus, "subset", "few", "--mesh", "Plants", "Eubacteria", "--sample", 30).stdout == "few: 30 documents\n"
    )
    assert cli(corpus, "train", "--view", "few", "--name", "v", "--set", "dim=4").stdout == "v\n"
    status = [line.split() for line in cli(corpus, "status").stdout.splitlines()]
    assert all(line in status for line in (["articles", "80"], ["MeSH", "coverage", "100.0%"], ["few", "30"]))
    assert status[-1][:5] == ["v", "word2vec", "few", "done", "False"]
    assert cli(corpus, "drop", "v", "few").stdout == "Dropped run:v\nDropped view:few\n"
    assert "built in" in cli(corpus, "drop", "articles", status=1).stderr
    assert "x_max" in cli(tmp_path / "none", "models").stdout
    assert "no warehouse" in cli(tmp_path / "none", "status", status=1).stderr


def test_help_and_queries_load_no_heavy_library(corpus):
    script = (
        "import sys; from biowarehouse.cli import main; main(sys.argv[1:], standalone_mode=False); "
        "print(sorted({'duckdb', 'pyarrow', 'numpy', 'numba', 'rich'} & sys.modules.keys()))"
    )
    for arguments, loaded in ((["--help"], "[]"), (["-w", corpus.path, "sql", "FROM specific_corpus"], "['duckdb']")):
        assert subprocess.check_output([sys.executable, "-c", script, *arguments], text=True).splitlines()[-1] == loaded


def test_an_edit_makes_stale_just_the_runs_that_read_what_it_changed(corpus):
    corpus.sql('''
        CREATE TABLE picked AS SELECT doc_id FROM articles;
        CREATE MACRO is_kept(pmid) AS pmid > 0;
        CREATE VIEW "?" AS FROM articles WHERE is_kept(pmid);
        CREATE VIEW kept AS FROM "?"''')
    for view in ("picked", "kept"):
        corpus.train(view, name=f"on_{view}", dim=4, epochs=1)
    for edit, stale in {
        "CREATE OR REPLACE MACRO is_kept(pmid) AS pmid > 9": ["on_kept"],
        'CREATE OR REPLACE VIEW "?" AS FROM articles': [],
        'CREATE OR REPLACE VIEW "?" AS SELECT * EXCLUDE (title, doc_id) FROM articles': ["on_kept"],
        'CREATE OR REPLACE VIEW "?" AS SELECT * EXCLUDE (title, year) FROM articles': [],
        "DELETE FROM picked WHERE doc_id = 'pubmed:1'": ["on_picked"],
        'DROP VIEW "?"': ["on_kept", "on_picked"],
    }.items():
        corpus.sql(edit)
        assert corpus.sql("SELECT run FROM runs WHERE stale ORDER BY 1").fetchall() == [(run,) for run in stale]
