"""Grids of runs, their tables, and the statistics that compare runs."""

import shutil
import signal
import subprocess
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from biowarehouse import Model, Warehouse, WarehouseError, register_model, setting
from biowarehouse.models import registry
from biowarehouse.progress import Reporter
from biowarehouse.store.folder import Folder
from biowarehouse.store.snapshot import Snapshot
from biowarehouse.studies import grid, results
from biowarehouse.studies.statistics import run_test
from tests.samples import COMMAND, TOPICS, cli, column, rows, write

GROUPS = "group\tword\n" + "".join(
    f"{name}{i // 3}\t{word}\n" for name, words in zip("ab", TOPICS, strict=True) for i, word in enumerate(words)
)
GRID = """
question = "Does size matter?"
[values]
size = [4, 8]
topic = [{ name = "it's odd", where = "pmid % 2 = 1" }, { name = "all", where = "" }]
view = "all_corpus"
[quick]
topic = ["all"]
[inputs.base]
model = "word2vec"
view = "${view}"
where = "${topic.where}"
settings = { dim = "${size}", threads = 1 }
[cells.vectors]
like = "base"
evaluate = true
[tables.auc]
sql = "SELECT topic, size, value AS auc FROM figures WHERE metric = 'group_auc' ORDER BY ALL"
chart = "line"
x = "size"
y = "auc"
[tables.best]
sql = "SELECT max(auc) AS auc FROM auc"
"""


@pytest.fixture
def sizes(corpus, load, tmp_path):
    load({"groups.tsv": GROUPS})
    return write(tmp_path, "my-sizes.toml", GRID)


def test_a_study_reuses_runs_and_leaves_its_tables_as_views(corpus, sizes):
    mine = corpus.train("all_corpus", name="mine", dim=4, threads=1)
    plan = corpus.plan(sizes, quick=True)
    assert (len(plan.cells), list(plan.done.values()), len(plan.waiting)) == (2, [mine], 1)
    assert plan.seconds > 0

    assert corpus.study(sizes, quick=True) == ["study_my_sizes_auc", "study_my_sizes_best"]
    measured = "SELECT value FROM metrics JOIN runs USING (run) WHERE metric = 'group_auc' ORDER BY started"
    aucs = column(corpus, measured)
    assert rows(corpus, "FROM study_my_sizes_auc") == [("all", 4, aucs[0]), ("all", 8, aucs[1])]
    assert column(corpus, "FROM study_my_sizes_best") == [max(aucs)]
    assert rows(corpus, "SELECT run, factors FROM study_runs")[0] == (mine, {"topic": "all", "size": "4"})

    printed = cli(corpus, "study", sizes, "--set", "size=8")
    assert "1 to reuse, 1 to make" in printed.stderr
    assert "it's odd" in printed.stdout
    assert rows(corpus, "SELECT topic, size FROM study_my_sizes_auc") == [("all", 8), ("it's odd", 8)]

    other = column(corpus, "SELECT run FROM study_runs WHERE factors['topic'] = 'all'")[0]
    units = [
        column(corpus, "SELECT value FROM unit_metrics WHERE run = ? AND metric = 'group_auc' ORDER BY unit", run)
        for run in (other, mine)
    ]
    compared = corpus.compare(mine, other, metric="group_auc").select("n, difference").fetchall()
    assert compared == [(4, pytest.approx(np.mean(units[0]) - np.mean(units[1])))]

    assert corpus.drop("my-sizes") == "study:my-sizes"
    assert not rows(corpus, "FROM study_tables")
    assert corpus.sql("CREATE TABLE study_my_sizes_auc (mine INTEGER)") is None
    with pytest.raises(WarehouseError, match=r"study_my_sizes_auc.* exists"):
        corpus.study(sizes)
    assert corpus.check() == []


def test_an_interrupted_study_resumes(corpus, sizes):
    with subprocess.Popen([*COMMAND, "-w", corpus.path, "study", sizes], stderr=subprocess.PIPE, text=True) as running:
        next(line for line in running.stderr if "runs made" in line)
        running.send_signal(signal.SIGKILL)
    made = rows(corpus, "SELECT run, started FROM runs WHERE status = 'done'")
    corpus.study(sizes)
    done = rows(corpus, "SELECT run, started FROM runs WHERE status = 'done'")
    assert 0 < len(made) < len(done) == 4
    assert set(made) < set(done)


def test_a_file_that_extends_another_replaces_its_blocks_and_may_average_over_seeds(corpus, sizes, tmp_path):
    extension = """
        extends = "my-sizes.toml"
        values = { seed = [1, 2], size = 4, topic = "all" }
        inputs.base = { model = "word2vec", view = "${view}", settings = { dim = "${size}", seed = "${seed}" } }
        tables.auc = { test = "mean", sql = "SELECT unit, value AS y FROM units WHERE metric = 'group_auc'" }
        tables.best.sql = "SELECT count(*) AS n FROM units WHERE metric = 'group_auc'"
    """
    corpus.study(write(tmp_path, "seeds.toml", extension))
    expected = rows(corpus, "SELECT count(DISTINCT run), avg(value) FROM unit_metrics WHERE metric = 'group_auc'")
    assert expected == [(2, pytest.approx(column(corpus, "SELECT mean FROM study_seeds_auc")[0]))]
    assert column(corpus, "FROM study_seeds_best") == [4]


def test_a_failed_cell_loses_only_itself(corpus, sizes):
    topics = [{"name": "none", "where": "false"}, "all"]
    with pytest.raises(WarehouseError, match=r"(?s)1 of the study's 2 cells failed.*none of its rows meets"):
        corpus.study(sizes, size=4, topic=topics)
    assert column(corpus, "SELECT topic FROM study_my_sizes_auc") == ["all"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[4, 8]", "[4, 8", "my.toml is not TOML"),
        ("[4, 8]", "[4, -8]", "Setting dim must be"),
        ("[4, 8]", "[]", "has no cell"),
        ("[4, 8]", '"${size}"', "defined by itself"),
        ("[4, 8]", '{ each = "DROP VIEW articles" }', "value size fails"),
        ('"all_corpus"', '"al_corpus"', "Did you mean 'all_corpus'"),
        ("${size}", "${sise}", "Did you mean 'size'"),
        ("topic.where", "topic.were", "has no were"),
        ("evaluate", "evalute", "Did you mean 'evaluate'"),
        ('like = "base"', 'like = "vectors"', "Unknown block"),
        ('"line"', '"pie"', "Unknown chart"),
        ('question = "Does size matter?"', 'extends = "my.toml"', "extends itself"),
    ],
)
def test_a_faulty_grid_is_refused_before_any_work(warehouse, tmp_path, old, new, message):
    with pytest.raises(WarehouseError, match=message):
        warehouse.study(write(tmp_path, "my.toml", GRID.replace(old, new)))
    assert not rows(warehouse, "FROM runs")


@dataclass(frozen=True)
class Borrowing:
    """Like rnn-tagger's encoding, it names a run whose vectors training copies, so that run may be dropped."""

    vectors: str = setting("micro", "A run", names_run=True)


@pytest.mark.xdist_group("demo")
def test_a_run_on_replaced_vectors_is_not_reused(demo, tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})
    with Warehouse(shutil.copytree(demo, tmp_path / "w"), progress=False) as warehouse:
        register_model(Model("borrower", settings=Borrowing, train=lambda job, settings: None))
        first = warehouse.train("all_corpus", "borrower")
        assert warehouse.train("all_corpus", "borrower") == first
        warehouse.drop("micro")
        warehouse.train("specific_corpus", name="micro", dim=8, epochs=1)
        assert warehouse.train("all_corpus", "borrower") != first


@pytest.mark.xdist_group("demo")
def test_complementarity_counts_what_a_model_adds(demo, tmp_path):
    with Warehouse(shutil.copytree(demo, tmp_path / "w"), progress=False) as warehouse:
        warehouse.study("complementarity", quick=True, corpus="specific", algorithm="word2vec", pooling="sif", size=16)
        runs = dict(rows(warehouse, "SELECT role, run FROM study_runs"))
        confident = "SELECT trait, tax_id FROM phenotype_predictions WHERE run = ? AND precision > 0.8"
        before, found = (set(rows(warehouse, confident, runs[role])) for role in ("baseline", "ours"))
        counted = "SELECT sum(before), sum(added) FROM study_complementarity_traits WHERE model = 'phenotype'"
        assert before
        assert rows(warehouse, counted) == [(len(before), len(found - before))]
        with pytest.raises(WarehouseError, match="Evaluate it first"):
            warehouse.compare("micro", runs["ours"])


@pytest.mark.xdist_group("demo")
def test_every_shipped_grid_expands_and_its_queries_bind(demo, tmp_path):
    cells = {"embedding-size": 30, "go-encodings": 16, "go-hierarchy": 5}
    with Warehouse(shutil.copytree(demo, tmp_path / "w"), progress=False) as warehouse:
        warehouse.ingest(write(tmp_path, "groups.tsv", GROUPS))
        for name in grid.shipped():
            plan = warehouse.plan(name)
            assert len(plan.cells) == cells.get(name, len(plan.cells))
            with Snapshot(Folder(warehouse.path)) as snapshot:
                plan.done = {cell.recipe: "none" for cell in plan.cells}
                assert results.store(plan, snapshot, Reporter(False)) == []
    assert len(grid.shipped()) == 7


@given(st.integers(0, 10**6), st.integers(3, 30))
def test_paired_figures_are_scipys(seed, n):
    a, b = np.random.default_rng(seed).normal(size=(2, 2, n))
    pairs = pa.table({"key": ["p"] * n + ["q"] * n, "unit": [*range(n)] * 2, "a": a.ravel(), "b": b.ravel()})
    found, expected = run_test("paired", pairs).to_pydict(), stats.ttest_rel(a, b, axis=1)
    np.testing.assert_allclose([found["low"], found["high"]], expected.confidence_interval())
    np.testing.assert_allclose(found["effect"], expected.statistic / np.sqrt(n))
    np.testing.assert_allclose(found["p_adjusted"], stats.false_discovery_control(expected.pvalue))


def test_a_trend_within_units_is_found_where_their_differences_hide_it():
    random = np.random.default_rng(1)
    x, units = np.tile([1, 2, 3], 12), np.repeat(range(12), 3)
    y = random.normal(size=12)[units] + 0.05 * x + random.normal(0, 0.01, 36)
    (found,) = run_test("trend", pa.table({"unit": units, "x": x, "y": y})).to_pylist()
    assert found["p_paired"] < 0.001
    assert found["p"] == pytest.approx(stats.pearsonr(x, y).pvalue, abs=0.05)
    assert found["low"] < 0.05 < found["high"] < 0.06


def test_one_unit_gives_no_test_and_equal_runs_no_difference():
    pairs = pa.table({"key": [1, 2, 2], "unit": [1, 1, 2], "a": [1.0, 2, 3], "b": [0.0, 2, 3]})
    assert run_test("paired", pairs).select(["difference", "p"]).to_pydict() == {"difference": [1, 0], "p": [None, 1]}
