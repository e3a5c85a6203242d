"""What every reader of text produces, and its form as the `records` and `passages` tables."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_intdigest

from biowarehouse.text.sentences import split_sentences
from biowarehouse.text.words import utf8_buffers

Passage = tuple[str, str | None, str | None, str]
"""Kind, section, section type and text."""

MAX_PASSAGE_CHARS = 20_000  # Longer paragraphs of plain text are cut, after a sentence if possible.
PASSAGE_GAP = 2  # A document's text is its passages with a blank line between them.

_PASSAGE = pa.struct([(name, pa.string()) for name in ("kind", "section", "section_type", "text")])


@dataclass(slots=True)
class Record:
    """One description of a document, or a deletion. `schemas/records.sql` says what each field means."""

    doc_id: str = ""
    source: str = ""
    kind: str = ""
    pmid: int | None = None
    pmcid: str | None = None
    doi: str | None = None
    version: int = 1
    sequence: int = 0
    revised: str | None = None
    title: str | None = None
    abstract: str | None = None
    other_abstracts: Sequence[str] = ()
    journal: str | None = None
    year: int | None = None
    published: str | None = None
    language: str | None = None
    license: str | None = None
    copyright: str | None = None
    authors: Sequence[str] = ()
    publication_types: Sequence[str] = ()
    keywords: Sequence[str] = ()
    headings: Sequence[tuple[str | None, str, bool, Sequence[str]]] = ()
    supplements: Sequence[str] = ()
    retracted: bool = False
    retracts: Sequence[str] = ()
    has_full_text: bool = False
    origin: str = ""
    position: int = 0
    reader_version: int | None = None
    passages: Sequence[Passage] = ()
    starts: Sequence[int] = ()  # Given only for text that is kept verbatim, where the gaps vary.


def verbatim(doc_id: str, text: str, title: str | None = None, *, breaks: str = r"\n\s*\n") -> Record:
    """A document whose offsets are those of `text`, after its title and a blank line if it has a title."""
    passages: list[Passage] = [("title", None, "title", title)] if title else []
    starts = [0] * len(passages)
    text_start = len(title) + PASSAGE_GAP if title else 0
    cuts = [0, *(match.end() for match in re.finditer(breaks, text)), len(text)]
    for start, end in pairwise(cuts):
        while start < end:
            stop = end if end - start <= MAX_PASSAGE_CHARS else _last_break(text, start)
            if piece := text[start:stop].rstrip("\n"):
                passages.append(("paragraph", None, "other", piece))
                starts.append(text_start + start)
            start = stop
    return Record(doc_id, doc_id.partition(":")[0], "text", title=title, passages=passages, starts=starts)


def _last_break(text: str, start: int) -> int:
    limit = start + MAX_PASSAGE_CHARS
    ends = (at + len(gap) for gap in (".\n", ". ", "\n", " ") if (at := text.rfind(gap, start, limit)) > start)
    return next(ends, limit)


def to_tables(records: Sequence[Record], record_schema: pa.Schema) -> dict[str, pa.Table]:
    """Tokenise the records, and return the tables `records` and `passages`, both sorted by `doc_id`."""
    records = sorted(records, key=attrgetter("doc_id"))
    columns = {
        column.name: pa.array(list(map(attrgetter(column.name), records)), column.type)
        for column in record_schema
        if column.name in Record.__dataclass_fields__
    }
    columns["record"] = pa.array(np.arange(len(records)) + secrets.randbits(62))
    counts = np.array([len(record.passages) for record in records], np.intp)
    bounds = np.concatenate([[0], np.cumsum(counts)])
    record_of_passage = np.repeat(np.arange(len(records)), counts)
    rows = [passage for record in records for passage in record.passages]
    kinds, sections, types, texts = pa.array(rows, _PASSAGE).flatten()
    sentences = split_sentences(texts)

    def sum_before(sizes: Any) -> Any:
        """For each passage, the sum of `sizes` over the passages before it in its document."""
        total = np.concatenate([[0], np.cumsum(sizes)])
        return (total[:-1] - total[bounds[record_of_passage]]).astype(np.int32)

    starts = sum_before(pc.utf8_length(texts).to_numpy() + PASSAGE_GAP)
    for record, first in zip(records, bounds, strict=False):
        if record.starts:
            starts[first : first + len(record.starts)] = record.starts
    first_words = sentences.words.values.offsets.to_numpy()[sentences.words.offsets.to_numpy()]
    passages = {
        "record": columns["record"].take(record_of_passage),
        "doc_id": columns["doc_id"].take(record_of_passage),
        "passage": sum_before(np.ones(len(rows), np.intp)),
        "start_char": starts,
        "kind": kinds,
        "section": sections,
        "section_type": types,
        "text": texts,
        "n_words": np.diff(first_words),
        "first_sentence": sum_before(pc.list_value_length(sentences.words).to_numpy()),
        "sentence_starts": sentences.starts,
        "sentence_ends": sentences.ends,
        "words": sentences.words,
    }
    columns["n_words"] = np.diff(first_words[bounds]).astype(np.int32)
    columns["digest"] = _digests(records, texts, bounds)
    in_schema_order = {name: columns[name] for name in record_schema.names if name in columns}
    return {"records": pa.table(in_schema_order), "passages": pa.table(passages)}


def _digests(records: Sequence[Record], texts: pa.StringArray, bounds: Any) -> pa.Array:
    offsets, data = utf8_buffers(texts)
    edges = offsets[bounds].tolist()
    digests = [
        xxh3_64_intdigest(data.data[start:end], xxh3_64_intdigest(record.doc_id.encode(), len(record.passages)))
        for record, start, end in zip(records, edges, edges[1:], strict=False)
    ]
    return pa.array(digests, pa.uint64())


def labelled_text(parts: Sequence[Passage]) -> str | None:
    """An abstract as one text: a line a paragraph, with each label before its first paragraph."""
    labels = [None, *(label for _, label, _, _ in parts)]
    lines = [
        f"{label.rstrip(':.')}: {text}" if label and label != previous else text
        for previous, (_, label, _, text) in zip(labels, parts, strict=False)
    ]
    return "\n".join(lines) or None
