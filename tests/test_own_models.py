"""Models from outside the package, and the settings that any model can have."""

import json
import os
from dataclasses import dataclass, field, make_dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl
import pytest

from biowarehouse import Model, WarehouseError, register_model, setting
from biowarehouse.models import registry
from tests.samples import cli, column, rows, write

PLUGIN = """
import json, os, pathlib
from dataclasses import dataclass
from biowarehouse import Model, setting

pathlib.Path(os.environ["IMPORT_LOG"]).touch()

@dataclass(frozen=True)
class Settings:
    words: tuple[str, ...] = setting(("apoptosis",), "Words to look for")
    any_case: bool = setting(False, "Ignore letter case")

def train(job, settings):
    (job.model_folder() / "words.json").write_text(json.dumps(settings.words))

def predict(job, trained, settings):
    words = json.loads((job.folder_of(trained) / "words.json").read_text())
    job.write("hits", (
        batch.select("doc_id", hit=batch["text"].str.contains_any(words, ascii_case_insensitive=settings.any_case))
        for batch in job.documents()
    ))

def evaluate(job, run, settings):
    share = job.db.execute("SELECT avg(hit::INT) FROM hits WHERE run = ?", [run["run"]]).fetchall()[0][0]
    job.measure([{"metric": "share", "value": share}])

SPOTTER = Model(
    "spotter", "Looks for words", Settings, train, predict, evaluate,
    tables={"hits": "doc_id VARCHAR, hit BOOLEAN"}, by_document=("predict",),
)
"""
STUDY = """
question = "Which word is commoner?"
values.word = ["apoptosis", "absent"]
inputs.trained = { model = "spotter", view = "all_corpus", settings.words = "${word}" }
cells.spotted = { predict = "${trained}", view = "all_corpus", evaluate = true }
tables.shares.sql = "SELECT word, value > 0 AS occurs FROM figures ORDER BY word"
"""


@pytest.fixture(autouse=True)
def no_models_left_behind(monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})


@pytest.fixture
def installed(tmp_path):
    """The environment of a process in which the package is installed, beside one that is broken."""
    site = write(tmp_path, "site/spotter.py", PLUGIN).parent
    write(site, "spotter-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: spotter\nVersion: 1.0\n")
    points = "[biowarehouse.models]\nspotter = spotter:SPOTTER\nbroken = no_such_module:MODEL\n"
    write(site, "spotter-1.0.dist-info/entry_points.txt", points)
    path = os.pathsep.join([str(site), os.environ.get("PYTHONPATH", "")])
    return os.environ | {"PYTHONPATH": path, "IMPORT_LOG": str(tmp_path / "imported")}


def test_an_installed_model_works_everywhere_and_its_runs_outlast_it(corpus, installed, tmp_path):
    listed = cli(corpus, "models", env=installed)
    assert "any_case" in listed.stdout and "Cannot import the model broken" in listed.stderr
    trained = "train('all_corpus', 'spotter', {words: ['APOPTOSIS', 'x y'], any_case: true, name: 's'})"
    jobs = f"SELECT evaluate(predict({trained}, 'all_corpus', {{name: 'spotted'}}))"
    cli(corpus, "sql", jobs, env=installed)
    cli(corpus, "study", write(tmp_path, "words.toml", STUDY), env=installed)
    assert rows(corpus, "FROM study_words_shares") == [("absent", False), ("apoptosis", True)]

    (tmp_path / "imported").unlink()
    for command in (["status"], ["report", "-o", tmp_path / "r.html"], ["export", "spotted", "-o", tmp_path / "s.csv"]):
        cli(corpus, *command, env=installed)
    assert not (tmp_path / "imported").exists()

    expected = column(corpus, "SELECT doc_id FROM passages WHERE contains(text, 'apoptosis') ORDER BY 1")
    assert column(corpus, "SELECT doc_id FROM hits WHERE run = 'spotted' AND hit ORDER BY 1") == expected
    assert column(corpus, "SELECT value FROM metrics WHERE run = 'spotted'") == [len(expected) / 80]
    assert len(pl.read_csv(tmp_path / "s.csv")) == 80
    with pytest.raises(WarehouseError, match=r"Unknown model 'spotter'.*install that"):
        corpus.predict("s", "all_corpus")
    with pytest.raises(WarehouseError, match="shows the rows of"):
        corpus.drop("hits")
    assert ([corpus.drop(run) for run in ("spotted", "s")], corpus.check()) == (["run:spotted", "run:s"], [])


def test_a_run_records_its_packages_version_and_does_not_serve_a_later_one(corpus, installed, tmp_path):
    train = ("train", "--view", "all_corpus", "--model", "spotter")
    assert cli(corpus, *train, env=installed).stdout == cli(corpus, *train, env=installed).stdout
    write(tmp_path, "site/spotter-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: spotter\nVersion: 1.1\n")

    cli(corpus, *train, env=installed)

    assert column(corpus, "SELECT versions ->> 'model_package' FROM runs ORDER BY 1") == ["spotter 1.0", "spotter 1.1"]


def test_a_model_reads_whole_texts_and_the_views_columns_and_may_write_built_in_tables(corpus):
    def train(job, settings):
        for batch in job.documents("year"):
            job.write("copies", batch)
            job.write("mentions", batch.select("doc_id", concept_id=pl.lit("X:1"), score=1))

    register_model(Model("copier", train=train, tables={"copies": "doc_id VARCHAR, text VARCHAR, year INTEGER"}))
    corpus.sql("CREATE TABLE picked AS SELECT doc_id, 2000 + pmid AS year FROM articles WHERE pmid <= 3")
    run = corpus.train("picked", "copier")
    expected = rows(corpus, "SELECT ?, doc_id, document_text(doc_id), year FROM picked ORDER BY 2", run)
    assert rows(corpus, "FROM copies ORDER BY 2") == expected
    assert rows(corpus, "SELECT DISTINCT run, concept_id, score, spans FROM mentions") == [(run, "X:1", 1, None)]
    corpus.sql("UPDATE picked SET year = 1999")
    assert column(corpus, "SELECT stale FROM runs") == [True]


def test_a_model_cannot_take_a_name_that_is_in_use_or_write_what_it_has_not_declared(corpus, load):
    load({"strains.csv": "n\n1\n"}, "table")
    frame = pl.DataFrame({"n": ["one"]})
    mistakes = {
        "'strains' exists": ({"strains": "n INTEGER"}, "strains"),
        "'articles' exists": ({"articles": "n INTEGER"}, "articles"),
        "Unknown table of results 'records'": ({}, "records"),
        "has no column 'n'": ({"t": "m INTEGER"}, "t"),
        "do not fit its types": ({"t": "n INTEGER"}, "t"),
        "must declare the columns": ({"t": "n NUMBERS"}, "t"),
    }
    for message, (tables, written) in mistakes.items():
        register_model(Model("careless", train=lambda job, _, table=written: job.write(table, frame), tables=tables))
        with pytest.raises(WarehouseError, match=message):
            corpus.train("all_corpus", "careless")
    with pytest.raises(WarehouseError, match="built-in model"):
        register_model(Model("glove"))


@dataclass(frozen=True)
class Mixed:
    flag: bool = setting(False, "A switch")
    entries: tuple[str, ...] = setting((), "A list")
    offset: float = -1.5


@pytest.mark.parametrize(
    "spelled",
    [
        {"flag": True, "entries": ["a", "b"]},
        {"flag": "yes", "entries": "a, b"},
        {"flag": "True", "entries": ("a", "b")},
    ],
)
def test_settings_have_real_booleans_and_lists_however_they_are_spelled(corpus, spelled):
    given = []
    register_model(Model("mixed", settings=Mixed, train=lambda _, settings: given.append(settings)))
    run = corpus.train("all_corpus", "mixed", spelled, offset="-2")
    assert given == [Mixed(True, ("a", "b"), -2)]
    assert json.loads(column(corpus, "SELECT settings FROM runs")[0]) == {
        "flag": True,
        "entries": ["a", "b"],
        "offset": -2,
    }
    corpus.sql("""UPDATE meta.runs SET settings = '{"flag": "yes", "entries": "a,b", "offset": -2}'""")
    assert corpus.train("all_corpus", "mixed", flag="on", entries=["a", "b"], offset=-2) == run
    with pytest.raises(WarehouseError, match="true or false"):
        corpus.train("all_corpus", "mixed", flag="perhaps")


@dataclass(frozen=True)
class Annotated:
    ngrams: tuple[int, int] = (1, 2)
    weights: "list[float]" = field(default_factory=lambda: [0.5])
    penalty: float = 1
    depth: int | None = 5
    label: str | None = None
    seed: int = 1
    solver: Literal["exact", "quick"] = "exact"


def test_a_setting_has_the_type_of_its_annotation_in_training_and_in_prediction(corpus):
    given = []

    def keep(*arguments):
        given.append(arguments[-1])

    register_model(Model("typed", settings=Annotated, train=keep, predict=keep))
    spelled = {"ngrams": "1,3", "penalty": "0.5", "depth": None, "seed": 2**53 + 1}
    corpus.predict(run := corpus.train("all_corpus", "typed", spelled), "all_corpus")
    assert given == [Annotated((1, 3), [0.5], 0.5, None, None, 2**53 + 1)] * 2
    assert corpus.train("all_corpus", "typed", spelled, ngrams=[1, 3], depth="") == run
    for message, wrong in {"exact, quick": {"solver": "slow"}, "cannot be None": {"seed": None}}.items():
        with pytest.raises(WarehouseError, match=message):
            corpus.train("all_corpus", "typed", wrong)


@pytest.mark.parametrize(
    ("message", "declared"),
    [
        ("file cannot have the type", {"settings": make_dataclass("S", [("file", Path, Path("a"))])}),
        ("shift must be a number from 0", {"settings": make_dataclass("S", [("shift", float, setting(-1.0, ""))])}),
        ("must be a dataclass", {"settings": Mixed()}),
        ("as train=", {"summary": print}),
        (r"such as \('doc_id',\)", {"needs": "doc_id"}),
    ],
)
def test_a_mistaken_declaration_is_refused_before_any_training(message, declared):
    with pytest.raises(WarehouseError, match=message):
        register_model(Model("mistaken", **declared))


def test_a_model_that_is_registered_again_is_trained_again(corpus):
    names = []
    for value in (1, 2):
        register_model(
            Model("edited", train=lambda job, _, value=value: job.measure([{"metric": "m", "value": value}]))
        )
        names += [corpus.train("all_corpus", "edited") for _ in range(2)]
    assert (len(set(names)), column(corpus, "SELECT value FROM metrics ORDER BY 1")) == (2, [1, 2])


def test_figures_and_constants_may_be_numpy_values_and_none_is_dropped_silently(corpus):
    def train(job, settings):
        job.measure([{"metric": "auc", "unit": 1423, "value": np.float32(0.5)}])
        job.record_constants({"cut": np.float32(0.25), "sizes": np.arange(2)})

    register_model(Model("measurer", train=train))
    corpus.train("all_corpus", "measurer")
    assert rows(corpus, "SELECT unit, value, constants FROM unit_metrics JOIN runs USING (run)") == [
        ("1423", 0.5, '{"cut": 0.25, "sizes": [0, 1]}')
    ]
    mistakes = {"metrics 'trait'": [{"metric": "auc", "value": 1, "trait": "motile"}], "takes dicts": {"auc": 1}}
    for message, metrics in mistakes.items():
        register_model(Model("measurer", train=lambda job, _, metrics=metrics: job.measure(metrics)))
        with pytest.raises(WarehouseError, match=message):
            corpus.train("all_corpus", "measurer")


def test_a_table_may_be_declared_anew_only_with_types_that_fit_its_earlier_rows(corpus):
    def train(name, columns, **values):
        frame = pl.LazyFrame([values])
        register_model(Model("edited", train=lambda job, _: job.write("scores", frame), tables={"scores": columns}))
        corpus.train("all_corpus", "edited", name=name)

    train("first", "score INTEGER, pair FLOAT[2]", score=1, pair=[1, 2])
    train("second", "score DOUBLE, pair FLOAT[2], note VARCHAR", score=1.5, pair=[3, 4], note="new")
    with pytest.raises(WarehouseError, match=r"declared as DOUBLE\[\], but earlier runs stored it as DOUBLE"):
        train("third", "score DOUBLE[]", score=[1.5])
    assert rows(corpus, "FROM scores ORDER BY run") == [("first", 1, [1, 2], None), ("second", 1.5, [3, 4], "new")]


def test_the_declared_results_are_exported_even_without_the_model(corpus, tmp_path):
    def train(job, settings):
        for table in ("notes", "answers"):
            job.write(table, pl.DataFrame({"source": [table]}))

    tables = dict.fromkeys(("notes", "answers"), "source VARCHAR")
    register_model(Model("two-tables", train=train, tables=tables, results=("answers",)))
    cli(corpus, "export", corpus.train("all_corpus", "two-tables"), "-o", tmp_path / "run.csv")
    assert pl.read_csv(tmp_path / "run.csv")["source"].to_list() == ["answers"]


def test_a_model_that_raises_costs_a_grid_only_that_run(corpus, tmp_path):
    settings = make_dataclass("Settings", [("key", str, "")])
    register_model(Model("fussy", settings=settings, train=lambda _, given: {"b": 1, "d": 2}[given.key]))
    with pytest.raises(WarehouseError, match=r"(?s)1 of 2 jobs failed.*KeyError: 'a'"):
        corpus.sql("SELECT train('all_corpus', 'fussy', {key: letter}) FROM unnest(['a', 'b']) AS t(letter)")
    grid = """question = "Which keys work?"
        values.key = ["c", "d"]
        cells.tried = { model = "fussy", view = "all_corpus", settings.key = "${key}" }
        tables.keys.sql = "SELECT key FROM cells"
    """
    with pytest.raises(WarehouseError, match="KeyError: 'c'"):
        corpus.study(write(tmp_path, "keys.toml", grid))
    assert column(corpus, "SELECT status FROM runs ORDER BY settings") == ["failed", "done", "failed", "done"]
