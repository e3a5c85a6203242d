"""Texts, annotations and ontologies, between the warehouse and the tagging models."""

from bisect import bisect_right
from collections.abc import Container, Iterable, Sequence
from itertools import chain

import pyarrow as pa

from biowarehouse.errors import SettingError, unknown
from biowarehouse.formats.annotated import SPANS, Annotated, Mention
from biowarehouse.settings import listed
from biowarehouse.store.connection import Connection, column, rows
from biowarehouse.tagging.iob import Tokens, tokenise
from biowarehouse.tagging.ontology import Concept, Ontology

_AT_ONCE = 100  # Documents to tokenise.

MENTIONS = pa.schema(
    [(name, pa.string()) for name in ("run", "doc_id", "concept_id", "text")]
    + [("spans", SPANS), ("sentence", pa.int32()), ("score", pa.float32()), ("seen_in_training", pa.bool_())]
)


def annotation_sets(db: Connection, setting: str) -> list[str]:
    """The sets that a setting names, with commas between them. With none named, the only one loaded."""
    known = column(db, "SELECT annotation_set FROM annotation_sets ORDER BY 1")
    names = listed(setting)
    if not names and len(known) != 1:
        raise SettingError(
            f"Say which annotations to use, as in annotations={known[0]}. Loaded: {', '.join(known)}."
            if known
            else "No annotations are loaded. Ingest some: CRAFT, BioC, PubTator or brat."
        )
    for name in names:
        if name not in known:
            raise unknown("annotation set", name, known)
    return names or known


def load_ontology(db: Connection, name: str | None = None) -> Ontology:
    """One loaded file, by its name in `ontologies`; or else every concept in force."""
    source, parameters = ("ontology_terms WHERE ontology = ?", [name]) if name else ("concepts", [])
    query = (
        "SELECT concept_id, coalesce(name, ''), namespace, obsolete, "
        "list_transform(synonyms, lambda s: (s.text, s.scope)), "
        f"parents, genus, alt_ids, replaced_by FROM {source} ORDER BY concept_id"
    )
    return Ontology(Concept(*row) for row in rows(db, query, *parameters))


def load_texts(db: Connection, documents: str) -> dict[str, tuple[Annotated, Tokens]]:
    """The whole texts of a query's documents, as yet without mentions. For sets that fit in memory."""
    query = (
        "SELECT doc_id, list(text ORDER BY passage), list(start_char ORDER BY passage) FROM passages "
        f"WHERE doc_id IN (SELECT doc_id FROM ({documents})) GROUP BY doc_id ORDER BY doc_id"
    )
    texts, found = {}, rows(db, query)
    batches = (tokenise([row[1:] for row in found[at : at + _AT_ONCE]]) for at in range(0, len(found), _AT_ONCE))
    for (doc_id, passages, starts), tokens in zip(found, chain.from_iterable(batches), strict=True):
        ends = [0, *(start + len(text) for text, start in zip(passages, starts, strict=True))]
        whole = "".join("\n" * (start - end) + text for text, start, end in zip(passages, starts, ends, strict=False))
        texts[doc_id] = Annotated(doc_id, whole), tokens
    return texts


def load_mentions(db: Connection, query: str, *parameters: object) -> dict[str, list[Mention]]:
    """By document, from a query over `annotations` or `mentions`."""
    found: dict[str, list[Mention]] = {}
    pairs = "list_transform(spans, lambda s: (s.start_char, s.end_char))"
    for doc_id, concept, spans in rows(
        db, f"SELECT DISTINCT doc_id, concept_id, {pairs} FROM ({query}) ORDER BY 1, 3, 2", *parameters
    ):
        found.setdefault(doc_id, []).append(Mention(concept, tuple(spans)))
    return found


def load_gold(db: Connection, documents: str, sets: Sequence[str]) -> list[tuple[Annotated, Tokens]]:
    """Those of a query's documents that the sets cover, with their annotations. Identifiers are as written."""
    among = f"annotation_set IN (SELECT unnest(?)) AND doc_id IN (SELECT doc_id FROM ({documents}))"
    covered = set(column(db, f"SELECT doc_id FROM annotated_documents WHERE {among}", list(sets)))
    gold = load_mentions(db, f"FROM annotations WHERE {among}", list(sets))
    texts = load_texts(db, f"FROM ({documents}) WHERE doc_id IN (SELECT doc_id FROM annotated_documents)")
    for doc_id, (text, _) in texts.items():
        text.mentions = gold.get(doc_id, [])
    return [found for doc_id, found in texts.items() if doc_id in covered]


def mention_table(
    run: str, text: Annotated, tokens: Tokens, scores: Iterable[float | None], seen: Container[str] | None
) -> pa.Table:
    """Rows of `mentions` for one document. `seen` holds the concepts of the training annotations, if known."""
    sentence_starts = [tokens.starts[first] for first, _ in tokens.sentences()]
    return pa.Table.from_struct_array(
        pa.array(
            [
                (
                    run,
                    text.doc_id,
                    concept,
                    text.covered(spans),
                    spans,
                    max(bisect_right(sentence_starts, spans[0][0]) - 1, 0),
                    score,
                    None if seen is None else concept in seen,
                )
                for (concept, spans), score in zip(text.mentions, scores, strict=True)
            ],
            pa.struct(MENTIONS),
        )
    )
