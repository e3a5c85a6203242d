"""The report and notebooks show what `apply` and a user's own model have made."""

import re
from dataclasses import dataclass

import polars as pl

from biowarehouse import Model, register_model, setting
from biowarehouse.models import registry


@dataclass(frozen=True)
class Settings:
    words: tuple[str, ...] = setting(("apoptosis",), "Words to look for")
    any_case: bool = setting(False, "Ignore letter case")


def train(job, _):
    for batch in job.documents():
        job.write("hits", batch.select("doc_id"))
        job.write("mentions", batch.select("doc_id", concept_id=pl.lit("X:1")))
    job.measure([{"metric": "share", "value": 0.25}])


def visible(html):
    return " ".join(re.sub(r"(?s)<(style|script|pre).*?</\1>|<[^>]*>", " ", html).split())


def test_own_runs_show_their_results_figures_and_settings_without_their_code(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})
    register_model(Model("spotter", settings=Settings, train=train, tables={"hits": "doc_id VARCHAR"}))
    spotted = corpus.train("all_corpus", "spotter", words=["a", "b c"], any_case=True)
    corpus.train("all_corpus", "spotter")
    applied = corpus.apply(lambda batch: batch.select("doc_id").head(3), "all_corpus", name="firsts", workers=1)
    registry._registered.clear()

    page = visible(corpus.report(tmp_path / "report.html").read_text())
    for shown in (page, visible(spotted._repr_html_())):
        assert "Wrote 80 rows to hits" in shown and "share 0.250" in shown
        assert "words=a,b c" in shown and "any_case=true" in shown
    for shown in (page, visible(applied._repr_html_())):
        assert "Wrote 3 rows to firsts" in shown
    for shown in (page, visible(corpus._repr_html_())):
        assert "all_corpus 3 rows" in shown and "all_corpus 0.250 share" in shown
    assert "spotter any_case=true, a,b c" in page
    assert "Error:" not in page
