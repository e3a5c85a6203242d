"""A real dask scheduler and two worker processes, on loopback. Their tables must be those of a local run."""

import os
import shutil
import signal
import socket
import sys
import threading
import time
from importlib import import_module

import pytest

from biowarehouse import Warehouse, WarehouseError, register_model
from biowarehouse.models import registry
from tests.samples import cli, column, contents, mesh, rows, topical, write
from tests.test_studies import GRID, GROUPS

distributed = pytest.importorskip("distributed", reason="needs the extra cluster")

pytestmark = pytest.mark.xdist_group("demo")

SAME = {
    "mentions": "* EXCLUDE (run)",
    "taxon_mentions": "* EXCLUDE (run)",
    "embeddings": "* EXCLUDE (run)",
    "document_embeddings": "* EXCLUDE (run)",
    "phenotype_predictions": "* EXCLUDE (run)",
    "metrics": "* EXCLUDE (run)",
    "runs": "status, stale, n_documents",
}

OWN_CODE = """
import os
from dataclasses import dataclass

import polars as pl

from biowarehouse import Model, setting

def measured(batch, factor=2):
    return batch.select("doc_id", n=batch["text"].str.len_chars() * factor, pid=pl.lit(os.getpid()))

def lengths(batch):
    return measured(batch)

@dataclass(frozen=True)
class Settings:
    factor: int = setting(1, "Multiplies each length")

def train(job, settings):
    job.write("sizes", (measured(batch, settings.factor) for batch in job.documents()))

TABLES = {"sizes": "doc_id VARCHAR, n BIGINT, pid BIGINT"}
SIZER = Model("sizer", "Lengths", Settings, train, tables=TABLES, by_document=("train",))
"""


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path_factory.mktemp("dask")}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, scheduler_port=0, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


def tasks_done(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def results(warehouse, run):
    return {t: rows(warehouse, f"SELECT {kept} FROM {t} WHERE run = ? ORDER BY ALL", run) for t, kept in SAME.items()}


@pytest.mark.parametrize(
    ("method", "arguments"),
    [
        ("predict", {"run": "bp", "view": "all_corpus"}),
        ("predict", {"run": "micro", "view": "all_corpus"}),
        ("train", {"view": "all_corpus", "model": "dictionary"}),
        ("train", {"view": "all_corpus", "model": "glove", "dim": 8, "epochs": 2, "threads": 1}),
        ("train", {"view": "species_texts", "model": "tfidf-svm", "traits": "sporulation"}),
        ("train", {"view": "all_corpus", "model": "taxon-finder"}),
    ],
    ids=["tagger", "document vectors", "dictionary", "co-occurrences", "folds", "taxa"],
)
def test_a_job_gives_the_local_tables(client, demo, tmp_path, method, arguments):
    found, before = [], tasks_done(client)
    for name, address in (("here", None), ("there", client.scheduler.address)):
        with Warehouse(shutil.copytree(demo, tmp_path / name), progress=False, cluster=address) as warehouse:
            found.append(results(warehouse, getattr(warehouse, method)(name="made", **arguments)))
            assert warehouse.check() == []
    assert found[0] == found[1]
    assert sum(map(len, found[0].values())) > 20
    assert tasks_done(client) - before >= 2 - (arguments.get("model") == "taxon-finder")  # The demo is one batch.


@pytest.fixture
def own_code(client, tmp_path, monkeypatch):
    """A user's module, which this process can import and the workers cannot."""
    monkeypatch.syspath_prepend(write(tmp_path, "code/lab_code.py", OWN_CODE).parent)
    monkeypatch.setattr(registry, "_registered", {})
    yield import_module("lab_code")
    del sys.modules["lab_code"]


def test_a_users_function_runs_on_workers_that_cannot_import_it(client, corpus, own_code):
    with Warehouse(corpus.path, progress=False, cluster=client.scheduler.address) as there:
        there.apply(own_code.lengths, "passages", name="lengths", batch_size=20)
    assert rows(corpus, "SELECT doc_id, n FROM lengths") == rows(
        corpus, "SELECT doc_id, 2 * length(text) FROM passages"
    )
    assert set(column(corpus, "SELECT pid FROM lengths")) <= set(client.run(os.getpid).values())


def test_a_registered_model_is_divided_among_workers_that_cannot_import_it(client, corpus, own_code):
    register_model(own_code.SIZER)
    corpus.train("all_corpus", "sizer", factor=3, name="here")
    before = tasks_done(client)
    with Warehouse(corpus.path, progress=False, cluster=client.scheduler.address) as there:
        there.train("all_corpus", "sizer", factor=3, name="there")
    sizes = "SELECT doc_id, n FROM sizes WHERE run = ? ORDER BY ALL"
    assert len(rows(corpus, sizes, "here")) == 80 and rows(corpus, sizes, "there") == rows(corpus, sizes, "here")
    assert set(column(corpus, "SELECT pid FROM sizes WHERE run = 'there'")) <= set(client.run(os.getpid).values())
    assert tasks_done(client) - before >= 2


def test_ingest_and_a_study_give_the_local_tables_although_workers_are_killed(client, blank, tmp_path):
    files = {f"pubmed{n}.xml": topical(range(40 * n + 1, 40 * n + 41)) for n in range(3)}
    paths = [write(tmp_path, *file) for file in (files | {"desc2024.xml": mesh(), "groups.tsv": GROUPS}).items()]
    study = write(tmp_path, "sizes.toml", GRID)

    with Warehouse(shutil.copytree(blank, tmp_path / "here"), progress=False) as here:
        here.ingest(paths)
        here.study(study, quick=True)
        expected = contents(here, ("articles", "passages", "mesh_headings", "embeddings", "study_sizes_auc"))

    there, killed = shutil.copytree(blank, tmp_path / "there"), []

    def kill_a_worker_at_work():
        pids = client.run(os.getpid)
        while not killed:
            if list(there.glob(".work/staging/run-*/tmp*/*.parquet")):
                killed.extend(pids[worker] for worker, tasks in client.processing().items() if tasks)
            time.sleep(0.005)
        os.kill(killed[0], signal.SIGKILL)

    before = tasks_done(client)
    cli(there, "--cluster", client.scheduler.address, "ingest", *paths)
    assert tasks_done(client) > before
    threading.Thread(target=kill_a_worker_at_work, daemon=True).start()
    with Warehouse(there, progress=False, cluster=client.scheduler.address) as warehouse:
        warehouse.study(study, quick=True)
        assert killed
        assert contents(warehouse, expected) == expected
        assert warehouse.check() == []


def test_an_absent_scheduler_is_named_and_queries_do_without_it(corpus, monkeypatch):
    monkeypatch.setattr("biowarehouse.parallel.cluster._CONNECT_SECONDS", 0.3)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        with Warehouse(corpus.path, cluster=f"tcp://127.0.0.1:{unanswered.getsockname()[1]}") as warehouse:
            assert rows(warehouse, "SELECT count(*) FROM articles") == [(80,)]
            with pytest.raises(WarehouseError, match="No dask scheduler answers at 'tcp://127"):
                warehouse.train("all_corpus", "glove")
