"""The docs' examples run, and the reference says what the code says."""

import re
import shlex
import shutil
from pathlib import Path

import click
import pytest

from biowarehouse import Warehouse
from biowarehouse.cli import main
from biowarehouse.models import registry
from docs.make_reference import reference
from tests.samples import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
HUB_CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"

pytestmark = pytest.mark.xdist_group("demo")


def tiny_classifier(folder):
    """It stands in for the Hub's, which a test may not download."""
    transformers = pytest.importorskip("transformers")
    vocabulary = {word: number for number, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "spore"])}
    transformers.DistilBertTokenizer(vocabulary, model_max_length=64).save_pretrained(folder)
    sizes = transformers.DistilBertConfig(vocab_size=len(vocabulary), dim=8, hidden_dim=8, n_layers=1, n_heads=1)
    transformers.DistilBertForSequenceClassification(sizes).save_pretrained(folder)
    return folder


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_sql_and_python_examples_run_on_the_demo(page, demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Warehouse(shutil.copytree(demo, tmp_path / "warehouse"), progress=False) as warehouse:
        for query in blocks(page, "sql"):
            if (result := warehouse.sql(query)) is not None:
                result.fetchall()
        code = "\n".join(blocks(page, "python"))
        if HUB_CLASSIFIER in code:
            code = code.replace(HUB_CLASSIFIER, str(tiny_classifier(tmp_path / "classifier")))
        monkeypatch.setattr(registry, "_registered", {})
        exec(code, {})
        assert warehouse.check() == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_shell_examples_name_real_commands_options_and_settings(page):
    settings = {(row["model"], row["setting"]) for row in Warehouse.models()}
    for block in blocks(page, "sh"):
        for line in re.findall(r'^biowarehouse ((?:"[^"]*"|\\\n|[^\n&])*)', block.replace("&& ", "\n"), re.MULTILINE):
            name, *arguments = shlex.split(re.sub(r"^-w \S+ ", "", line.replace("\\\n", " ")), comments=True)
            command = main.commands[name]
            given, extra, _ = command.make_parser(click.Context(command)).parse_args(arguments)
            assert not extra
            if name == "train":
                model = given.get("model") if isinstance(given.get("model"), str) else "word2vec"
                pairs = given.get("settings") if isinstance(given.get("settings"), list) else []
                assert {(model, pair.partition("=")[0]) for pair in pairs} <= settings


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists()


def test_each_recipe_of_the_cookbook_is_one_query_with_an_answer(demo):
    page = ROOT / "docs/cookbook.md"
    queries = blocks(page, "sql")
    assert len(queries) == page.read_text("utf-8").count("\n### ") == 12
    with Warehouse(demo, progress=False) as warehouse:
        for query in queries:
            assert query.count(";") == 1 and warehouse.sql(query).fetchall(), query


def test_the_reference_is_current():
    assert (ROOT / "docs/reference.md").read_text("utf-8") == reference(), "Run: make reference"


def test_every_command_is_a_method():
    assert all(callable(getattr(Warehouse, name)) for name in main.commands)


def test_the_demo_prints_its_queries_and_stays_out_of_real_data(demo, corpus):
    printed = cli(demo, "demo").stdout
    assert all(text in printed for text in ("neighbors(", "Bacillus cereus", "biofilm formation", "invented"))
    assert (
        len(re.findall("(?m)^(endospores|forespore|spo0a|coat|cortex|dormancy|starvation|germination) ", printed)) == 5
    )
    assert printed.endswith(f"{demo / 'report.html'}\n") and "Tagged passages" in (demo / "report.html").read_text(
        "utf-8"
    )
    assert "holds real data" in cli(corpus, "demo", status=1).stderr
