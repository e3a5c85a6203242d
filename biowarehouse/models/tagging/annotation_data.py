"""Texts and annotations, between the warehouse and the tagging models."""

from bisect import bisect_right
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import chain

import pyarrow as pa

from biowarehouse.errors import SettingError, unknown
from biowarehouse.formats.annotated import SPANS, Annotated, Mention
from biowarehouse.models.tagging.arrays.iob import Tokens, tokenise
from biowarehouse.runs.job import DOCUMENTS, Job
from biowarehouse.store.connection import Connection, column, rows, value
from biowarehouse.store.quoting import literal

_AT_ONCE = 100  # Documents to tokenise.

MENTIONS = pa.schema(
    [(name, pa.string()) for name in ("run", "doc_id", "concept_id", "text")]
    + [("spans", SPANS), ("sentence", pa.int32()), ("score", pa.float32()), ("seen_in_training", pa.bool_())]
)


def annotation_sets(db: Connection, names: Sequence[str]) -> list[str]:
    """The sets that a setting names. With none named, the only one loaded."""
    known = column(db, "SELECT annotation_set FROM annotation_sets ORDER BY 1")
    if not names and len(known) != 1:
        raise SettingError(
            f"Say which annotations to use, as in annotations={known[0]}. Loaded: {', '.join(known)}."
            if known
            else "No annotations are loaded. Ingest some: CRAFT, BioC, PubTator or brat."
        )
    for name in names:
        if name not in known:
            raise unknown("annotation set", name, known)
    return list(names or known)


def annotated_inputs(run: str, sets: Sequence[str] = ()) -> str:
    """A query for the documents that a run read and that these sets, or any, annotate."""
    among = f" WHERE annotation_set IN ({', '.join(map(literal, sets))})" if sets else ""
    annotated = f"SELECT doc_id FROM annotated_documents{among}"
    return f"SELECT doc_id FROM run_inputs WHERE run = {literal(run)} AND doc_id IN ({annotated})"


def counted(reasons: Mapping[str, int | None]) -> str:
    """The clauses that follow a note's total: each reason that applies, after its count."""
    return "".join(f"; {count:,} {reason}" for reason, count in reasons.items() if count)


def note_coverage(job: Job, sets: Sequence[str], documents: str = f"FROM {DOCUMENTS}") -> None:
    """Say, for each set, how many of a query's documents it annotates, and how many of its documents are left out."""
    n_documents = value(job.db, f"SELECT count(*) FROM ({documents})")
    query = (
        f"SELECT count(DISTINCT doc_id) FILTER (doc_id IN (SELECT doc_id FROM ({documents}))), count(DISTINCT doc_id) "
        "FROM annotated_documents WHERE annotation_set = ?"
    )
    for name in sets:
        ((n_covered, n_annotated),) = rows(job.db, query, name)
        left_out = {
            "are not, and are left out": n_documents - n_covered,
            "more of the set's documents are outside the run": n_annotated - n_covered,
        }
        covered = f"{n_covered:,} of the run's {n_documents:,} documents are annotated"
        job.reporter.note(f"{name}: {covered}{counted(left_out)}.")


def text_digests(db: Connection, documents: str) -> dict[str, str]:
    """By doc_id, in order. Copies of one text have one digest, whatever their identifiers and white space."""
    query = (
        r"SELECT doc_id, md5(string_agg(regexp_replace(text, '\s+', '', 'g'), '' ORDER BY passage)) FROM passages "
        f"WHERE doc_id IN (SELECT doc_id FROM ({documents})) GROUP BY doc_id ORDER BY doc_id"
    )
    return dict(rows(db, query))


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
