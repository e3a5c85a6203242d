"""A job's documents as Polars frames of whole texts, for models that do their own tokenising."""

from collections.abc import Iterator, Sequence

import duckdb
import polars as pl

from biowarehouse.errors import SettingError
from biowarehouse.runs.job import Job
from biowarehouse.runs.passages import passage_batches
from biowarehouse.store.quoting import identifier


def document_frames(job: Job, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
    if not job.request.selection:
        raise SettingError("An evaluation has no view to read documents from. Query the run's rows through job.db.")
    wanted = [name for name in columns if name not in ("doc_id", "text")]
    view_rows = _view_rows(job, wanted) if wanted else None
    # Passages lie at their offsets, with line breaks between them, as in document_text.
    end = pl.col("start_char") + pl.col("text").str.len_chars()
    gap = pl.lit("\n").repeat_by(pl.col("start_char") - end.shift(fill_value=0).over("record")).list.join("")
    for batch in passage_batches(job, ["doc_id", "start_char", "text"]):
        passages = pl.DataFrame(batch).with_columns(text=gap + pl.col("text"))
        texts = passages.group_by("doc_id", maintain_order=True).agg(pl.col("text").str.join(""))
        yield texts if view_rows is None else texts.join(view_rows, on="doc_id", maintain_order="left_right")


def _view_rows(job: Job, columns: list[str]) -> pl.DataFrame:
    names = ", ".join(map(identifier, columns))
    query = f"SELECT DISTINCT doc_id::VARCHAR AS doc_id, {names} FROM ({job.request.selection})"
    try:
        job.depends_on(query)
        return job.db.sql("FROM query(?) ORDER BY ALL", params=[query]).pl()
    except duckdb.BinderException as error:
        raise SettingError(
            f"{job.request.view!r} lacks a column that {job.request.model.name} reads: {error}"
        ) from error
