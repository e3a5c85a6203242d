"""Kills, failed writes, full disks and crowds. Set BIOWAREHOUSE_FAULTS=all for every trial, which takes minutes.

Each trial is a fork of this process, so that it spends its time on the work and none on imports.
"""

import errno
import itertools
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
import traceback
from contextlib import suppress
from functools import cache, partial

import duckdb
import pytest

from biowarehouse import Warehouse, WarehouseError
from biowarehouse.errors import SettingError
from biowarehouse.store.format import FORMAT_VERSION
from tests.samples import article, citation, column, deletion, mesh, pubmed, rows, topical, write
from tests.test_deletion import stored_files
from tests.test_migrations import stored_version, unpack

EVERY_TRIAL = os.environ.get("BIOWAREHOUSE_FAULTS") == "all"
DONE, REFUSED, CRASHED = 0, 1, 2  # How a trial's process ends: REFUSED is with an error that users get a message for.

pytestmark = pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
slow = pytest.mark.skipif(not EVERY_TRIAL, reason="set BIOWAREHOUSE_FAULTS=all")

FIRST_FILES = (
    {"desc2024.xml": mesh(), "pubmed25n0001.xml": topical(range(1, 41), 4)},
    {"pubmed25n0002.xml": pubmed(citation(1, "Revised"), deletion(2)), "x.obo": "[Term]\nid: X:1\nname: apoptosis\n"},
)
LATER_FILES = {
    "later/pubmed25n0003.xml": pubmed(citation(3, "Revised too"), citation(50, mesh=["D001419"]), deletion(4)),
    "later/full.xml": article(pmc="5", pmid="5"),
}
SMALL = {"dim": 4, "epochs": 50, "threads": 1}
TASKS = {
    "ingest": lambda warehouse, inputs: warehouse.ingest(inputs / "later"),
    "word2vec": lambda warehouse, _: warehouse.train("all_corpus", name="new", **SMALL),
    "glove": lambda warehouse, _: warehouse.train("all_corpus", "glove", name="new", **SMALL),
    "dictionary": lambda warehouse, _: warehouse.train("all_corpus", "dictionary", name="new"),
    "predict": lambda warehouse, _: warehouse.predict("terms", "all_corpus", name="new"),
    "compact": lambda warehouse, _: warehouse.compact(),
    "drop": lambda warehouse, _: warehouse.drop("terms"),
    "edit": lambda warehouse, _: warehouse.sql("INSERT OR REPLACE INTO mine VALUES (2)"),
}
KILLS = {
    "ingest": 200,
    "word2vec": 50,
    "glove": 50,
    "dictionary": 100,
    "predict": 100,
    "compact": 150,
    "drop": 150,
    "edit": 100,
}
MIGRATION_KILLS = 100
MODEL_FILES = "SELECT owner, parse_filename(path), n_bytes, format FROM meta.parts WHERE table_name = 'models'"
STATE = (
    "SELECT doc_id, pmid, title FROM articles",
    "SELECT doc_id, text FROM passages",
    "SELECT doc_id, ui FROM mesh_headings",
    "SELECT run, word, vector FROM embeddings",
    "SELECT run, doc_id, spans::VARCHAR FROM mentions",
    "SELECT run, doc_id FROM run_inputs",
    "SELECT run, status, stale FROM runs WHERE status NOT IN ('failed', 'interrupted')",
    "FROM mine",
)


def state(warehouse):
    return [rows(warehouse, f"{query} ORDER BY ALL") for query in STATE]


def files(path):
    """Every file whose name is not random, and how many others each table has."""
    found = (file.relative_to(path) for file in path.rglob("*") if file.is_file())
    return sorted(str(f.parent if f.parts[0] == "data" else f) for f in found if f.parts[:2] != (".work", "retired"))


def start(work):
    if pid := os.fork():
        return pid
    status = CRASHED
    try:
        work()
        status = DONE
    except (OSError, WarehouseError, duckdb.Error) as error:
        status = REFUSED
        print(repr(error), file=sys.stderr, flush=True)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def finish(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


class Trials:
    """One task, done on copies of one warehouse: first undisturbed, and then under faults."""

    def __init__(self, inputs, task):
        self.inputs, self.task = inputs, lambda warehouse: TASKS[task](warehouse, inputs)
        with Warehouse(self.copy(), progress=False) as warehouse:
            self.before, started = state(warehouse), time.process_time()
            self.task(warehouse)
            self.seconds, self.after = time.process_time() - started, state(warehouse)
        self.files = self.tidy_files(warehouse.path)

    def copy(self, folder=None):
        shutil.rmtree(path := (folder or self.inputs) / "trial", ignore_errors=True)
        return shutil.copytree(self.inputs / "warehouse", path)

    def start(self, path, fault):
        def work():
            warehouse = Warehouse(path, progress=False)
            fault()
            self.task(warehouse)

        return start(work)

    def run(self, fault):
        status = finish(self.start(path := self.copy(), fault))
        self.verify(path, status)
        return status

    def verify(self, path, status):
        assert status != CRASHED
        with Warehouse(path, progress=False) as warehouse:
            assert warehouse.check() == []
            found = state(warehouse)
            assert found in ([self.after] if status == DONE else [self.before, self.after])
            with suppress(*[SettingError] * (found == self.after)):  # The run exists by now, or has gone.
                self.task(warehouse)
            assert state(warehouse) == self.after
        assert self.tidy_files(path) == self.files

    def tidy_files(self, path):
        with Warehouse(path) as warehouse:
            warehouse.sql("CREATE TABLE another_commit (n INT)")
        return files(path)


@pytest.fixture(scope="module")
def trials(tmp_path_factory, blank):
    inputs = tmp_path_factory.mktemp("faults")
    with Warehouse(shutil.copytree(blank, inputs / "warehouse"), progress=False) as warehouse:
        for batch in FIRST_FILES:
            warehouse.ingest([write(inputs, *file) for file in batch.items()])
        warehouse.train("all_corpus", "dictionary", name="terms")
        warehouse.sql("CREATE TABLE mine (n INT PRIMARY KEY); INSERT INTO mine VALUES (1)")
    for file in LATER_FILES.items():
        write(inputs, *file)
    return cache(partial(Trials, inputs))


@pytest.mark.parametrize("task", KILLS if EVERY_TRIAL else ["ingest", "dictionary", "compact"])
def test_kills_at_random_moments(trials, task):
    """The system ends the process, as kill -9 does, once it has used so much CPU time: load cannot shift that."""
    rng, killed, latest = random.Random(task), 0, trials(task).seconds * 1.5
    while killed < (KILLS[task] if EVERY_TRIAL else 1):
        moment = rng.uniform(0.001, latest)
        status = finish(trials(task).start(path := trials(task).copy(), partial(die_after, moment)))
        assert status in (DONE, -signal.SIGPROF)
        if status == DONE:
            latest = min(latest, moment * 1.2)
        else:
            trials(task).verify(path, status)
            killed += 1


def test_kills_during_a_migration(tmp_path):
    def opened(path, fault):
        return finish(start(lambda: (fault(), Warehouse(path))))

    def outcome(path):
        with Warehouse(path, progress=False) as warehouse:
            assert warehouse.check() == []
            warehouse.compact()
            assert stored_files(path) == {*column(warehouse, "SELECT path FROM meta.parts"), "data/catalog.spare"}
            return [rows(warehouse, f"{query} ORDER BY ALL") for query in (*STATE[:-1], "FROM noted", MODEL_FILES)]

    started = time.process_time()
    Warehouse(undisturbed := unpack(tmp_path / "undisturbed")).close()
    rng, killed, latest = random.Random("migration"), 0, (time.process_time() - started) * 1.2
    expected = outcome(undisturbed)
    while killed < (MIGRATION_KILLS if EVERY_TRIAL else 2):
        shutil.rmtree(tmp_path / "trial", ignore_errors=True)
        path, moment = unpack(tmp_path / "trial"), rng.uniform(0.001, latest)
        # Most files are written in its last moments, so every other kill comes at a write.
        fault = partial(at_step, rng.randrange(90), STEP_FAULTS["crash"]) if killed % 2 else partial(die_after, moment)
        status = opened(path, fault)
        assert status in (DONE, 9, -signal.SIGPROF)
        if status != DONE:
            assert stored_version(path) in (1, FORMAT_VERSION)
            assert outcome(path) == expected
            killed += 1


def die_after(seconds):
    signal.setitimer(signal.ITIMER_PROF, seconds)


def at_step(step, fault):
    """Before the given one of the calls that create, sync, rename or delete a file."""
    steps, fsync = itertools.count(), os.fsync

    def watch(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if (writes or event in ("os.rename", "os.link", "os.remove", "os.rmdir", "fsync")) and next(steps) == step:
            fault()

    os.fsync = lambda descriptor: sys.audit("fsync") or fsync(descriptor)
    sys.addaudithook(watch)


def fail():
    raise OSError(errno.EIO, "One write failed")


def fill():
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))  # DuckDB's and Arrow's writes fail as well.


STEP_FAULTS = {"crash": partial(os._exit, 9), "fail": fail, "fill": fill}


@pytest.mark.parametrize("fault", STEP_FAULTS)
@pytest.mark.parametrize("task", ["ingest", "dictionary"] if EVERY_TRIAL else ["ingest"])
def test_a_fault_at_each_step_of_a_commit(trials, tmp_path, task, fault):
    def noted():
        reached.unlink()
        STEP_FAULTS[fault]()

    for step in itertools.count() if EVERY_TRIAL else [random.Random(fault).randrange(10, 30)]:
        (reached := tmp_path / "not reached").touch()
        trials(task).run(partial(at_step, step, noted))
        if reached.exists():
            assert step >= 30
            print(f"{step} steps")
            break


@slow
@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
@pytest.mark.parametrize("call", ["write", "pwrite64", "fsync", "ftruncate"])
def test_each_system_call_that_writes_fails_in_turn(trials, tmp_path, call):
    """This reaches the writes that DuckDB and Arrow make, one by one."""

    def traced(number):
        fault = [f"--trace={call}", f"--inject={call}:error=ENOSPC:when={number}"]
        command = ["strace", "-f", *fault, "-o", log, "-p", str(os.getpid())]
        tracers.append(subprocess.Popen(command, stderr=subprocess.PIPE))
        assert b"attached" in tracers[0].stderr.readline()

    log, tracers = tmp_path / "log", []
    for number in itertools.count(1):
        trials("ingest").run(partial(traced, number))
        if "INJECTED" not in log.read_text():
            print(f"{number - 1} calls of {call} failed")
            break


@pytest.mark.parametrize("task", ["ingest", "glove", "compact", "drop", "edit"] if EVERY_TRIAL else ["dictionary"])
def test_a_full_disk(trials, tmp_path, task):
    """A small file system has ever more room left, until the task succeeds."""
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", tmp_path], capture_output=True).returncode:
        pytest.skip("cannot mount a file system")
    try:
        for room in itertools.count(0, 80_000) if EVERY_TRIAL else itertools.count(400_000, 2_000_000):
            Warehouse(path := trials(task).copy(tmp_path)).close()
            (ballast := tmp_path / "ballast").write_bytes(bytes(shutil.disk_usage(tmp_path).free - room))
            status = finish(trials(task).start(path, lambda: None))
            with Warehouse(path) as full:
                assert column(full, "SELECT count(*) FROM passages")[0] >= 39
            assert shutil.disk_usage(tmp_path).free >= room - 200_000  # It keeps only the finished work.
            ballast.unlink()
            trials(task).verify(path, status)
            if status == DONE:
                break
        assert room
    finally:
        subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_several_writers_and_readers_at_once(trials, tmp_path):
    path, rounds = trials("ingest").copy(tmp_path), range(12 if EVERY_TRIAL else 1)
    updates = [
        write(
            tmp_path,
            f"pubmed25n{n:04}.xml",
            pubmed(citation(100, f"Version {n}"), citation(100 + n), citation(200 + n)),
        )
        for n in range(10, 10 + 2 * len(rounds))
    ]

    def load(warehouse, first):
        for file in updates[first::2]:
            warehouse.ingest(file)

    def train_and_drop(warehouse):
        for _ in rounds:
            warehouse.drop(warehouse.predict("terms", "all_corpus", name="passing"))

    def compact(warehouse):
        for number in rounds:
            warehouse.compact()
            warehouse.sql("INSERT INTO mine VALUES (?)", [2 + number])

    def read(warehouse):
        """Each update adds two articles, and the first a third."""
        query, seen = "SELECT count(*), (SELECT count(*) FROM passages) FROM articles", 39
        while not (tmp_path / "done").exists() and os.getppid() == parent:
            ((articles, passages),) = rows(warehouse, query)
            assert seen <= articles == passages
            assert articles == 39 or articles % 2 == 0
            assert warehouse.check() == []
            seen = articles
            time.sleep(0.05 if EVERY_TRIAL else 0.5)

    def begin(work):
        return start(lambda: work(Warehouse(path, progress=False)))

    parent = os.getpid()
    readers = [begin(read), begin(read)]
    writers = list(map(begin, [partial(load, first=0), partial(load, first=1), train_and_drop, compact]))
    statuses = list(map(finish, writers))
    (tmp_path / "done").touch()
    assert statuses + list(map(finish, readers)) == [DONE] * 6
    with Warehouse(path) as warehouse:
        assert column(warehouse, "SELECT title FROM articles WHERE pmid = 100") == [f"Version {9 + len(updates)}"]
        assert column(warehouse, "SELECT count(*) FROM articles") == [40 + 2 * len(updates)]
        assert column(warehouse, "SELECT count(*) FROM mine") == [1 + len(rounds)]
        assert (rows(warehouse, "SELECT run, stale FROM runs"), warehouse.check()) == ([("terms", True)], [])
