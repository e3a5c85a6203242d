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

_MAX_COPIED_RECORDS = 200_000


@dataclass(frozen=True)
class Hits:
    records: Array
    passages: Array  # Numbers within the documents.
    scores: Array
    wanted: list[Words]  # To mark in snippets.
    part_keys: set[int] = field(default_factory=set)

    @classmethod
    def at(cls, index: Index, passages: Array, scores: Array, wanted: list[Words]) -> "Hits":
        documents = index.documents_at(passages)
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


class Describer:
    """For one state of the catalog. `parts` are the paths of all its parts of passages."""

    def __init__(self, db: Connection, parts: list[str], n_documents: int) -> None:
        self._db, self._parts, self._n_documents = db, parts, n_documents
        self._records, self._n_searches = "stored.records", 0

    def describe(self, hits: Hits, k: int | None, task: str) -> pa.Table:
        """The k best, in order. `text` is a passage's, or a document's snippet. A corpus needs neither."""
        if not len(hits.records):
            return pa.table({})
        if task == "corpus":
            return self._db.sql(sql_files.load(__file__, "doc_ids"), params=[_listed(hits.records)]).to_arrow_table()
        query = sql_files.load(__file__, "described").format(records=self._source_of_records())
        lists = {"records": _listed(hits.records), "passages": _listed(hits.passages), "scores": _listed(hits.scores)}
        table = self._db.sql(query, params=lists | {"k": k}).to_arrow_table()
        lists = {"records": _listed(table["record"].to_numpy()), "passages": _listed(table["passage"].to_numpy())}
        holding = [path for path in self._parts if part_key(path) in hits.part_keys]
        have_been_merged = len(holding) < len(hits.part_keys)
        lists["parts"] = ",".join(self._parts if have_been_merged else holding)
        quoted = self._db.sql(sql_files.load(__file__, "passage_texts"), params=lists).to_arrow_table()
        texts = quoted["text"]
        if task != "passages":
            texts = pa.array(map(Quoter(hits.wanted).snippet, texts.to_pylist()), pa.string())
        return table.append_column("section_type", quoted["section_type"]).append_column("text", texts)

    def _source_of_records(self) -> str:
        """Opening the records' parts takes a third of a search's time, so the second search copies what it needs."""
        self._n_searches += 1
        if self._n_searches == 2 and self._n_documents <= _MAX_COPIED_RECORDS:
            self._records = "temp.described_records"
            columns = "record, doc_id, pmid, year, title"
            self._db.execute(f"CREATE OR REPLACE TEMP TABLE {self._records} AS SELECT {columns} FROM stored.records")
        return self._records


def _listed(values: Array) -> str:
    return ",".join(map(str, values.tolist()))
