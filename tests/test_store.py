"""The storage guarantees, each with real processes."""

import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import duckdb
import pytest

from biowarehouse import Warehouse, WarehouseError
from biowarehouse.store import declarations
from tests.samples import COMMAND, cli, column, contents, python, rows, topical, write

PLAIN = """
import duckdb, sys
db = duckdb.connect(sys.argv[1], read_only=sys.argv[2] == "read")
db.execute("SET autoload_known_extensions = false")
for line in sys.stdin:
    print(db.execute(line).fetchall(), flush=True)
"""
ENDLESS = ["train", "--view", "all_corpus", "--name", "long", "--set", "epochs=100000000"]


class Client:
    """A plain DuckDB client in another process."""

    def __init__(self, path, mode="read"):
        self.process = python(PLAIN, path / "warehouse.duckdb", mode, cwd="/")
        self("SELECT 1")

    def __call__(self, query):
        print(query, file=self.process.stdin, flush=True)
        return self.process.stdout.readline().strip()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()


def start(warehouse, *arguments):
    command = [*COMMAND, "-w", warehouse.path, *arguments]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def parts_on_disk(warehouse):
    return {str(path.relative_to(warehouse.path)) for path in warehouse.path.glob("data/*/*")}


def test_open_a_plain_client_queries_every_view_and_macro(corpus):
    corpus.train("all_corpus", name="v", dim=8)
    with Client(corpus.path) as client:
        for name in column(corpus, "SHOW TABLES"):
            assert client(f"SELECT count(*) FROM (FROM {name})") == str(rows(corpus, f"SELECT count(*) FROM {name}"))
        for query in ("FROM neighbors('v', 'P53', 2)", "SELECT doc_id FROM search('p53')", "FROM mesh_lookup('B03')"):
            assert client(query) == str(rows(corpus, query))


def test_every_column_has_a_comment_and_the_type_that_its_schema_says(corpus):
    corpus.predict(corpus.train("all_corpus", dim=8), "all_corpus")
    query = "SELECT table_name || '.' || column_name FROM duckdb_columns() WHERE database_name = 'warehouse'"
    assert (
        column(corpus, f"{query} AND schema_name = 'main' AND comment IS NULL AND table_name NOT LIKE '%corpus'") == []
    )
    for table in declarations.stored_tables():
        assert rows(corpus, f"DESCRIBE FROM stored.{table}") == rows(corpus, f"DESCRIBE FROM shape.{table}")


def test_concurrent_readers_keep_their_snapshot_and_never_stop_a_writer(corpus, tmp_path):
    corpus.train("all_corpus", name="v", dim=8)
    count = "SELECT count(*), (SELECT count(*) FROM embeddings) FROM passages"
    in_process = duckdb.connect(corpus.path / "warehouse.duckdb", read_only=True)
    before = in_process.sql(count).fetchall()
    with Client(corpus.path) as client:
        cli(corpus, "ingest", write(tmp_path, "more.xml", topical([81])))
        corpus.drop("v")
        corpus.compact()
        assert in_process.sql(count).fetchall() == before
        in_process.close()
        corpus.compact()
        assert client(count) == str(before)
        assert rows(corpus, count) == [(81, 0)]
    corpus.compact()
    assert parts_on_disk(corpus) == set(column(corpus, "SELECT path FROM meta.parts"))


def test_concurrent_jobs_run_side_by_side_and_queries_do_not_wait(corpus, tmp_path):
    endless = start(corpus, *ENDLESS, "--set", "threads=1")
    try:
        wait_until(lambda: column(corpus, "SELECT status FROM runs") == ["running"])
        files = [write(tmp_path, f"{pmid}.xml", topical([pmid])) for pmid in (101, 102)]
        jobs = [start(corpus, "ingest", file) for file in [*files, files[0]]]
        jobs.append(start(corpus, "train", "--view", "all_corpus", "--name", "short", "--set", "dim=8"))
        assert [job.wait() for job in jobs] == [0] * 4
        assert rows(corpus, "SELECT count(*), count(DISTINCT doc_id) FROM passages") == [(82, 82)]
        assert "exists" in cli(corpus, *ENDLESS, status=1).stderr
        os.killpg(endless.pid, signal.SIGINT)
        assert endless.wait(20) == 130
    finally:
        endless.kill()
    assert rows(corpus, "SELECT run, status FROM runs ORDER BY run") == [("long", "interrupted"), ("short", "done")]
    assert column(corpus, "SELECT DISTINCT run FROM run_inputs") == ["short"]


def test_work_is_kept_while_another_client_writes(corpus, tmp_path):
    corpus.close()
    with Client(corpus.path, "write") as client:
        client("CREATE TABLE mine AS SELECT 7 AS n")
        message = cli(corpus, "ingest", write(tmp_path, "more.xml", topical([81])), status=1).stderr
        assert f"PID {client.process.pid}" in message
        assert "read_only=True" in message
        assert cli(corpus, "sql", "FROM mine", "--format", "csv").stdout == "n\n7\n"
    assert (
        cli(corpus, "sql", "SELECT count(*) + max(n) AS n FROM articles, mine", "--format", "csv").stdout == "n\n88\n"
    )


def test_atomic_a_killed_run_is_recorded_and_its_name_is_free(corpus):
    endless = start(corpus, *ENDLESS)
    wait_until(lambda: column(corpus, "SELECT status FROM runs") == ["running"])
    endless.kill()
    endless.wait()
    assert rows(corpus, "SELECT status, (SELECT count(*) FROM run_inputs) FROM runs") == [("interrupted", 0)]
    corpus.train("all_corpus", name="long", dim=8)
    assert column(corpus, "SELECT status FROM runs") == ["done"]


def test_atomic_ingest_killed_at_random_moments_leaves_whole_files_and_no_process(warehouse, tmp_path):
    files = [write(tmp_path, f"{n}.xml", topical(range(n * 1000, n * 1000 + 800), 20)) for n in (1, 2, 3)]
    with Warehouse(tmp_path / "undisturbed") as undisturbed:
        began = time.monotonic()
        cli(undisturbed, "ingest", *files, "--workers", 2)
        seconds, expected = time.monotonic() - began, contents(undisturbed, ("articles", "passages"))
    for fraction in sorted(random.Random(1).uniform(0.3, 1) for _ in range(4)):
        job = start(warehouse, "ingest", *files, "--workers", "2")
        time.sleep(seconds * fraction)
        job.kill()
        job.communicate(timeout=30)  # Ends only when no worker holds the pipe.
        assert warehouse.check() == []
        assert set(column(warehouse, "SELECT count(*) FROM articles GROUP BY pmid // 1000")) <= {800}
    warehouse.ingest(files)
    assert contents(warehouse, ("articles", "passages")) == expected


def test_yours_objects_survive_commits_a_crashed_client_and_an_upgrade(corpus, load, monkeypatch, tmp_path):
    corpus.sql("CREATE TABLE ours AS SELECT ? AS n", [1])
    corpus.close()
    client = Client(corpus.path, "write")
    client("CREATE TYPE mood AS ENUM ('ok'); CREATE SEQUENCE s; CREATE MACRO twice(x) AS 2 * x")
    client("CREATE TABLE mine (id INT PRIMARY KEY DEFAULT nextval('s'), m mood); INSERT INTO mine (m) VALUES ('ok')")
    client("CREATE OR REPLACE VIEW nitrogen_corpus AS FROM articles WHERE pmid < 3; CREATE VIEW novelty AS SELECT 5")
    client("CREATE OR REPLACE VIEW taxa AS SELECT 1 AS mine; CREATE OR REPLACE VIEW ontologies AS SELECT 2 AS mine")
    client("CREATE TABLE gone (n INT); CREATE VIEW broken AS FROM gone; DROP TABLE gone")
    client.process.kill()
    client.process.wait()
    assert Path(corpus.path, "warehouse.duckdb.wal").exists()
    cli(corpus, "ingest", write(tmp_path, "more.xml", topical([81])))

    monkeypatch.setattr(declarations, "digest", lambda: "a later release")
    for name in ("novelty", "invention"):
        view = f"CREATE OR REPLACE VIEW {name} AS SELECT 0;\nCOMMENT ON VIEW {name} IS 'New.';"
        monkeypatch.setitem(declarations.read("sql/views"), name, view)
    with Warehouse(corpus.path) as upgraded:
        query = "SELECT twice(id), m, n, (SELECT count(*) FROM nitrogen_corpus), (FROM novelty), (FROM invention)"
        assert rows(upgraded, f"{query} FROM mine, ours") == [(2, "ok", 1, 2, 5, 0)]


def test_movable_a_copy_reads_its_own_files(corpus, tmp_path):
    corpus.close()
    copy = shutil.copytree(corpus.path, tmp_path / "it's [a] cöpy *")
    shutil.rmtree(corpus.path)
    with Client(copy) as client:
        assert client("SELECT count(*) FROM specific_corpus") == "[(40,)]"
    cli(copy, "train", "--view", "specific_corpus", "--set", "dim=8")
    cli(copy, "compact")


READ_ONLY = """
import os, sys
from biowarehouse import Warehouse
Warehouse(sys.argv[2]).sql("FROM specific_corpus LIMIT 1").fetchall()  # Imports all that is needed.
os.chdir(sys.argv[1])
if os.getuid() == 0:
    os.setuid(65534)
print(Warehouse(sys.argv[1]).sql("SELECT count(*) FROM specific_corpus").fetchall())
"""


def test_movable_without_write_access(corpus):
    from tempfile import TemporaryDirectory

    with TemporaryDirectory() as folder:  # pytest's own folders are closed to other users.
        copy = shutil.copytree(corpus.path, Path(folder, "copy"))
        subprocess.run(["chmod", "-R", "a=rX", folder], check=True)
        assert python(READ_ONLY, copy, corpus.path).communicate()[0] == "[(40,)]\n"


def test_inert_no_job_starts_from_a_view_or_macro(corpus):
    corpus.close()
    with Client(corpus.path, "write") as client:
        client("CREATE VIEW trap AS SELECT doc_id, train('all_corpus') AS run FROM articles")
        client("CREATE MACRO snare() AS train('all_corpus')")
    for query in ("FROM trap", "SELECT snare()", "SELECT train('specific_corpus'), max(run) FROM trap"):
        assert "only when your own statement calls it" in cli(corpus, "sql", query, status=1).stderr
    assert cli(corpus, "sql", "SELECT count(*) AS n FROM runs", "--format", "csv").stdout == "n\n0\n"


def test_a_newer_format_is_refused_untouched(corpus, tmp_path):
    corpus.close()
    with Client(corpus.path, "write") as client:
        client("UPDATE meta.format SET version = version + 1")

    def files():
        return {path: path.read_bytes() for path in corpus.path.rglob("*") if path.is_file()}

    before = files()
    for command in (["status"], ["ingest", tmp_path / "topics.xml"], ["compact"]):
        assert "from a newer release" in cli(corpus, *command, status=1).stderr
    assert files() == before


def test_a_folder_with_other_data_is_not_taken_over(tmp_path):
    write(tmp_path, "models/mine.txt", "Keep me.")
    with pytest.raises(WarehouseError, match="choose an empty folder"):
        Warehouse(tmp_path)


@pytest.mark.parametrize("table", ["passages", "records", "mesh", "embeddings"])
def test_check_finds_a_damaged_part_and_repair_lets_it_be_made_again(corpus, tmp_path, table):
    corpus.train("all_corpus", name="v", dim=8)
    expected = contents(corpus)
    (path,) = column(corpus, "SELECT path FROM meta.parts WHERE table_name = ?", table)
    (corpus.path / path).write_bytes((corpus.path / path).read_bytes()[:-9])
    assert f"{path} is damaged" in cli(corpus, "check", status=1).stdout
    corpus.check(repair=True)
    corpus.ingest([tmp_path / "desc2024.xml", tmp_path / "topics.xml"])
    assert (corpus.check(), contents(corpus)) == ([], expected)
    assert column(corpus, "SELECT count(*) FROM runs") == [int(table != "embeddings")]


def test_check_covers_models_and_compact_copies_no_damaged_part(corpus, load):
    load({"more.xml": topical([81]), "x.obo": "[Term]\nid: X:1\nname: apoptosis\n"})
    corpus.train("all_corpus", "dictionary", name="d")
    (path,) = column(corpus, "SELECT min(path) FROM meta.parts WHERE table_name = 'passages'")
    for file in (path, "models/d/dictionary.npz"):
        (corpus.path / file).write_bytes(b"X" + (corpus.path / file).read_bytes()[1:])
    with pytest.raises(WarehouseError, match="Run `check`"):
        corpus.compact()
    model, part = sorted(corpus.check(repair=True), reverse=True)
    assert (path in part, "make run 'd' again" in model, rows(corpus, "FROM runs")) == (True, True, [])


def test_yours_a_replaced_view_is_kept_and_blocks_nothing_else(warehouse, load):
    load({"s.csv": "n\n1\n"}, "table")
    warehouse.sql("CREATE OR REPLACE VIEW s AS SELECT 42; CREATE OR REPLACE VIEW ontologies AS SELECT 1 AS mine")
    with pytest.raises(WarehouseError, match="'s' exists"):
        load({"s.csv": "n\n2\n"}, "table")
    ontology = {"x.obo": "format-version: 1.2\n[Term]\nid: X:1\n"}
    with pytest.raises(WarehouseError, match="Nothing was stored"):
        load(ontology)
    warehouse.sql("DROP VIEW ontologies")
    load(ontology)
    assert rows(warehouse, "SELECT s.*, n_concepts FROM s, ontologies") == [(42, 1)]


def test_concurrent_ingests_into_one_source_lose_no_text(warehouse, tmp_path):
    files = [write(tmp_path, f"{key}/wiki/A b ({key}).txt", "Text.") for key in (562, 1423)]
    assert [job.wait() for job in [start(warehouse, "ingest", file) for file in files]] == [0, 0]
    assert column(warehouse, "SELECT tax_id FROM species_texts ORDER BY 1") == [562, 1423]
