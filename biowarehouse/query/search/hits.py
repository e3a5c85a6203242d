"""Turn the index's hits into rows, with what the warehouse says of their documents."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from biowarehouse import sql_files
from biowarehouse.query.search.index import Index
from biowarehouse.query.search.segments import Array, part_key
from biowarehouse.query.search.snippets import Quoter
from biowarehouse.query.search.syntax import Words
from biowarehouse.store.connection import Connection


@dataclass(frozen=True)
class Hits:
    records: Array
    passages: Array  # Numbers within the documents.
    scores: Array
    wanted: list[Words]  # To mark in snippets.
    part_keys: set[int] = field(default_factory=set)

    @classmethod
    def at(cls, index: Index, passages: Array, scores: Array, wanted: list[Words]) -> "Hits":
        documents = np.searchsorted(index.first_passages, passages, "right") - 1
        return cls(
            index.records[documents],
            passages - index.first_passages[documents],
            scores,
            wanted,
            set(index.parts[documents].tolist()),
        )

    @classmethod
    def unranked(cls, records: Array) -> "Hits":
        return cls(records, np.zeros(len(records), int), np.zeros(len(records)), [])


def describe(db: Connection, hits: Hits, k: int | None, task: str, parts: list[str]) -> pa.Table:
    """The k best, in order. `text` is a passage's, or a document's snippet. A corpus needs neither.

    `parts` are the paths of all the passages' parts.
    """
    if not len(hits.records):
        return pa.table({})
    lists = {"records": _listed(hits.records), "passages": _listed(hits.passages), "scores": _listed(hits.scores)}
    table = db.sql(sql_files.load(__file__, "described"), params=lists | {"k": k}).to_arrow_table()
    if task == "corpus":
        return table
    lists = {"records": _listed(table["record"].to_numpy()), "passages": _listed(table["passage"].to_numpy())}
    holding = [path for path in parts if part_key(path) in hits.part_keys]
    lists["parts"] = ",".join(holding if len(holding) == len(hits.part_keys) else parts)  # Some have been merged since.
    quoted = db.sql(sql_files.load(__file__, "passage_texts"), params=lists).to_arrow_table()
    texts = quoted["text"]
    if task != "passages":
        texts = pa.array(map(Quoter(hits.wanted).snippet, texts.to_pylist()), pa.string())
    return table.append_column("section_type", quoted["section_type"]).append_column("text", texts)


def _listed(values: Array) -> str:
    return ",".join(map(str, values.tolist()))
