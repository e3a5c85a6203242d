"""A real dask scheduler and two worker processes, on loopback. Their tables must be those of a local run."""

import os
import shutil
import signal
import socket
import threading
import time

import pytest

from biowarehouse import Warehouse, WarehouseError
from tests.samples import cli, contents, mesh, rows, topical, write
from tests.test_studies import GRID, GROUPS

distributed = pytest.importorskip("distributed", reason="needs the extra cluster")

pytestmark = pytest.mark.xdist_group("demo")

SAME = {
    "mentions": "* EXCLUDE (run)",
    "embeddings": "* EXCLUDE (run)",
    "document_embeddings": "* EXCLUDE (run)",
    "phenotype_predictions": "* EXCLUDE (run)",
    "metrics": "* EXCLUDE (run)",
    "runs": "status, stale, n_documents",
}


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
    ],
    ids=["tagger", "document vectors", "dictionary", "co-occurrences", "folds"],
)
def test_a_job_gives_the_local_tables(client, demo, tmp_path, method, arguments):
    found, before = [], tasks_done(client)
    for name, address in (("here", None), ("there", client.scheduler.address)):
        with Warehouse(shutil.copytree(demo, tmp_path / name), progress=False, cluster=address) as warehouse:
            found.append(results(warehouse, getattr(warehouse, method)(name="made", **arguments)))
            assert warehouse.check() == []
    assert found[0] == found[1]
    assert sum(map(len, found[0].values())) > 20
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
