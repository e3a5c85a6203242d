"""Ingested rows never join a view that holds the results of a run or a study."""

import polars as pl
import pytest

from biowarehouse import IngestError, Model, register_model
from biowarehouse.models import registry
from tests.samples import rows, write

STUDY = """
question = "How many?"
cells.counted = { model = "counter", view = "all_corpus" }
tables.total.sql = "SELECT 1 AS n"
"""


def test_a_table_cannot_be_ingested_into_a_view_of_results(corpus, load, tmp_path, monkeypatch):
    def train(job, _):
        job.write("counts", pl.DataFrame({"n": [1]}))

    monkeypatch.setattr(registry, "_registered", {})
    register_model(Model("counter", train=train, tables={"counts": "n BIGINT"}))
    corpus.apply(lambda batch: batch.select(n=pl.len()), "all_corpus", name="applied", workers=1)
    corpus.study(write(tmp_path, "sizes.toml", STUDY))
    for name in ("applied", "Applied", "counts", "study_sizes_total"):
        before = rows(corpus, f"FROM {name}")
        for kind in ("table", "documents"):
            with pytest.raises(IngestError, match=f"view named '{name}' exists"):
                load({"more.csv": "n,text\n7,seven\n"}, kind, name=name)
        assert rows(corpus, f"FROM {name}") == before


def test_a_note_on_an_ambiguous_column_quotes_one_of_its_cells(load):
    report = load({"dates.csv": "strain,isolated\na,01/02/2020\nb,03/04/2021\n"}, "table")
    assert "values like '01/02/2020' can be read in two ways" in str(report)
