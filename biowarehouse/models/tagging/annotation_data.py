"""Read texts and annotations from the warehouse for the tagging models, and turn their mentions into rows.

A `documents` parameter is a query with a `doc_id` column.
"""

from bisect import bisect_right
from collections.abc import Container, Iterable, Sequence
from itertools import chain

import pyarrow as pa

from biowarehouse import sql_files
from biowarehouse.formats.annotated import Annotated, Mention
from biowarehouse.models.annotation_sets import is_in_sets
from biowarehouse.models.tagging.arrays.iob import Tokens, tokenise
from biowarehouse.store.connection import Connection, column, rows
from biowarehouse.store.schema import arrow_schema

_TOKENISED_AT_ONCE = 100  # Documents.


def text_digests(db: Connection, documents: str) -> dict[str, str]:
    """A digest of each text, in order of doc_id. Copies of a text share it, even if their white space differs."""
    return dict(rows(db, sql_files.load(__file__, "text_digests"), documents=documents))


def load_texts(db: Connection, documents: str) -> dict[str, tuple[Annotated, Tokens]]:
    """Each document's whole text and its tokens, without mentions. All of them are held in memory."""
    stored = rows(db, sql_files.load(__file__, "document_passages"), documents=documents)
    batches = (stored[at : at + _TOKENISED_AT_ONCE] for at in range(0, len(stored), _TOKENISED_AT_ONCE))
    all_tokens = chain.from_iterable(tokenise([row[1:] for row in batch]) for batch in batches)
    texts = {}
    for (doc_id, passages, starts), tokens in zip(stored, all_tokens, strict=True):
        # Line feeds fill the gaps between passages, so that the stored offsets hold in the whole text.
        ends = [0, *(start + len(text) for text, start in zip(passages, starts, strict=True))]
        whole = "".join("\n" * (start - end) + text for text, start, end in zip(passages, starts, ends, strict=False))
        texts[doc_id] = Annotated(doc_id, whole), tokens
    return texts


def covered_documents(db: Connection, documents: str, sets: Sequence[str]) -> set[str]:
    """Those of the documents that any of the sets covers, with or without a mention."""
    return set(column(db, sql_files.load(__file__, "covered_documents"), documents=documents, sets=list(sets)))


def mentions_by_document(mention_rows: Iterable[tuple[str, str, list[tuple[int, int]]]]) -> dict[str, list[Mention]]:
    """Group rows of doc_id, concept_id and spans, keeping their order."""
    mentions: dict[str, list[Mention]] = {}
    for doc_id, concept_id, spans in mention_rows:
        mentions.setdefault(doc_id, []).append(Mention(concept_id, tuple(spans)))
    return mentions


def load_annotations(db: Connection, documents: str, sets: Sequence[str]) -> dict[str, list[Mention]]:
    """The sets' mentions in the documents, by doc_id. Concept identifiers are as the annotators wrote them."""
    query = sql_files.load(__file__, "gold_mentions")
    return mentions_by_document(rows(db, query, documents=documents, sets=list(sets)))


def load_gold(db: Connection, documents: str, sets: Sequence[str]) -> list[tuple[Annotated, Tokens]]:
    """The texts of those documents that the sets cover, each with its annotations."""
    annotations = load_annotations(db, documents, sets)
    in_sets = f"doc_id IN (SELECT doc_id FROM annotated_documents WHERE {is_in_sets(sets)})"
    texts = load_texts(db, f"FROM ({documents}) WHERE {in_sets}")
    for doc_id, (text, _) in texts.items():
        text.mentions = annotations.get(doc_id, [])
    return list(texts.values())


def mention_table(
    run: str, text: Annotated, tokens: Tokens, scores: Iterable[float | None], seen: Container[str] | None
) -> pa.Table:
    """Rows of `mentions` for one document. `seen` holds the concepts of the training annotations, if known."""
    sentence_starts = [tokens.starts[first] for first, _ in tokens.sentences()]
    mentions = [
        {
            "run": run,
            "doc_id": text.doc_id,
            "concept_id": concept_id,
            "text": text.covered(spans),
            "spans": spans,
            "sentence": max(bisect_right(sentence_starts, spans[0][0]) - 1, 0),
            "score": score,
            "seen_in_training": None if seen is None else concept_id in seen,
        }
        for (concept_id, spans), score in zip(text.mentions, scores, strict=True)
    ]
    return pa.Table.from_pylist(mentions, arrow_schema("mentions"))
