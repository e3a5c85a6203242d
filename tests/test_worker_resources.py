"""The threads and the GPU that a worker gives to a network. A stand-in takes the place of CUDA."""

import os
import sys
import time
from functools import partial
from types import SimpleNamespace

import pytest

from biowarehouse.parallel import workers
from biowarehouse.parallel.cluster import Cluster
from biowarehouse.parallel.threads import cores, torch_device
from biowarehouse.parallel.workers import Workers, one_per_gpu

STAND_IN = """
import os
from types import SimpleNamespace

def device(kind, index=None):
    return kind if index is None else f"{kind}:{index}"

def set_num_threads(count):
    pass

n_gpus = len(os.environ["CUDA_VISIBLE_DEVICES"].split(",")) if os.environ["CUDA_VISIBLE_DEVICES"] else 0
cuda = SimpleNamespace(is_available=lambda: n_gpus > 0, device_count=lambda: n_gpus, set_device=lambda index: None)
"""


@pytest.fixture
def gpus(tmp_path, monkeypatch):
    """Call it with a value of CUDA_VISIBLE_DEVICES. Processes started after that import the stand-in as torch."""
    (tmp_path / "torch.py").write_text(STAND_IN)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    return partial(monkeypatch.setenv, "CUDA_VISIBLE_DEVICES")


def device_of_worker(meeting, n_workers):
    (meeting / str(os.getpid())).touch()
    while len(list(meeting.iterdir())) < n_workers:  # So that each task lands on its own process.
        time.sleep(0.01)
    return torch_device()


def test_each_gpu_goes_to_one_worker_and_the_others_use_the_cpu(gpus, tmp_path):
    gpus("2,5")
    (meeting := tmp_path / "meeting").mkdir()
    with Workers(None, 3) as pool:
        devices = pool.run([partial(device_of_worker, meeting, 3)] * 3, lambda _: None)
    assert sorted(devices) == ["cpu", "cuda:0", "cuda:1"]
    with Workers(None, 1, is_apart=True) as pool:  # The locks ended with their processes.
        assert pool.start(torch_device).result() == "cuda:0"


@pytest.mark.parametrize(("visible", "expected"), [("0", 1), ("0,1", 2), ("", 8)])
def test_a_pool_for_networks_has_one_process_a_gpu(gpus, monkeypatch, visible, expected):
    gpus(visible)
    monkeypatch.setattr(workers, "shutil", SimpleNamespace(which=lambda _: sys.executable))
    assert one_per_gpu(8, None) == expected


def threads_of_network(wanted=None):
    import torch

    from biowarehouse.models.tagging.arrays.neural.runtime import seeded_torch

    if wanted is None:  # As in a prediction.
        return torch.get_num_threads()
    with seeded_torch(SimpleNamespace(threads=wanted, seed=1)):
        return torch.get_num_threads()


def test_a_network_on_a_dask_worker_uses_the_workers_cores(tmp_path):
    distributed = pytest.importorskip("distributed", reason="needs the extra cluster")
    pytest.importorskip("torch", reason="needs the extra neural")
    if cores() < 2:
        pytest.skip("needs two cores")
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path, "scheduler_port": 0}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **options) as local:
        cluster = Cluster(local.scheduler_address, tmp_path, print)
        with Workers(cluster, 0) as pool:
            assert [pool.start(threads_of_network, wanted).result() for wanted in (None, 0, 1)] == [cores(), cores(), 1]
            assert pool.submit(threads_of_network).result() == cores() // 2  # Two such tasks run side by side.
        cluster.close()
