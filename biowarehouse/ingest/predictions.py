"""The reader of another system's mentions, which become a run that is scored like ours."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

import pyarrow as pa

from biowarehouse import sql_files
from biowarehouse.errors import FormatError
from biowarehouse.formats import bioc, brat, pubtator, tables
from biowarehouse.formats.annotated import Annotated, Mention
from biowarehouse.formats.concept_ids import Spellings, as_word
from biowarehouse.formats.standoff import Standoff
from biowarehouse.ingest.annotation_counts import AnnotationCounts
from biowarehouse.ingest.brat_files import by_document
from biowarehouse.ingest.load import Load
from biowarehouse.models.tagging.annotation_data import load_texts, mention_table
from biowarehouse.models.tagging.scoring import IMPORTED
from biowarehouse.runs import run_table
from biowarehouse.store.connection import rows
from biowarehouse.store.quoting import literal

_RELATIONS = "relations, which a run of mentions does not hold"


@dataclass
class _Predicted:
    """One document's predictions. Their offsets are yet to be checked against the stored text."""

    document: Annotated
    quotes: dict[Mention, str | None] = field(default_factory=dict)  # The text that the file gives for each mention.


def root_of(load: Load) -> str:
    """A folder of standoff files is one run; so is a BioC or PubTator file."""
    if load.member.filename.lower().endswith(brat.SUFFIXES):
        return load.folder
    return load.source if bioc.is_bioc(load.root, load.head) or pubtator.is_pubtator(load.head) else ""


def read_predictions(load: Load) -> None:
    name = load.claim_run()
    if name is None:
        return
    counts = AnnotationCounts(load)
    given = _by_stored_id(load, _read(load, counts), counts)
    texts, mention_tables, inputs, n_misquoted = load_texts(load.db, _digests_query(given)), [], [], 0
    spellings = _GoldSpellings(load, list(given))
    for doc_id, predicted in given.items():
        if doc_id not in texts or not all(texts[doc_id][0].matches(m.spans, None) for m in predicted.quotes):
            counts.reject(
                "documents that do not fit their stored text",
                f"document {predicted.document.doc_id}: a mention lies outside the text; "
                "check that it was made from this one",
            )
            continue
        text, tokens = texts[doc_id]
        text.mentions = sorted({spellings.of(mention, predicted.document) for mention in predicted.quotes})
        n_misquoted += sum(not text.matches(mention.spans, quoted) for mention, quoted in predicted.quotes.items())
        mention_tables.append(mention_table(name, text, tokens, [None] * len(text.mentions), None))
        inputs.append(doc_id)
        counts.add(predicted.document, name)
    if not inputs:
        raise FormatError(load.problems[0])
    if 2 * n_misquoted > sum(len(given[doc_id].quotes) for doc_id in inputs):
        raise FormatError("most of its offsets do not match the stored texts; check that it was made from them")
    counts.used["documents"] = len(inputs)
    if n_relations := counts.used.pop("relations"):
        counts.unused[_RELATIONS] += n_relations
    counts.finish()
    if n_misquoted:
        load.notes.append(f"{n_misquoted:,} mentions quote other text than their offsets cover; the offsets are scored")
    if spellings.changed:
        load.notes.append(f"{len(spellings.changed):,} concepts are stored as the gold annotations spell them")
    documents = _digests_query(inputs)
    load.write("run_inputs", [load.db.sql(f"SELECT {literal(name)} AS run, * FROM ({documents})").to_arrow_table()])
    load.n_records = 0
    load.write("mentions", [pa.concat_tables(mention_tables)])
    settings = json.dumps({"annotations": load.request.options.get("annotations", "")})
    row = {"settings": settings, "status": "done", "n_documents": len(inputs)}
    load.change.runs.append(run_table.new_row(name, IMPORTED.name) | row)


def _digests_query(doc_ids: Iterable[str]) -> str:
    return f"SELECT doc_id, digest FROM stored.current_records WHERE doc_id IN ({', '.join(map(literal, doc_ids))})"


def _read(load: Load, counts: AnnotationCounts) -> dict[str, _Predicted]:
    """The predictions, keyed by the id that the file gives each document."""
    given: dict[str, _Predicted] = {}
    for predicted in _documents(load):
        if isinstance(predicted, FormatError):
            counts.reject("documents that cannot be read", str(predicted))
        elif (first := given.setdefault(doc_id := predicted.document.doc_id, predicted)) is predicted:
            continue
        elif first.quotes == predicted.quotes:
            counts.unused["documents that repeat an earlier one exactly"] += 1
        else:
            counts.reject(
                "documents that differ from an earlier one with their id",
                f"document {doc_id} occurs twice, with other mentions, and the first is kept; remove one",
            )
    if not given:
        raise FormatError(load.problems[0] if load.problems else "it holds no document")
    return given


def _documents(load: Load) -> Iterator[_Predicted | FormatError]:
    for files in by_document(load.files)[0]:
        yield _without_text(files.doc_id, files.standoff())
    for file in load.files:
        if file.place.suffix.lower() in brat.SUFFIXES:
            continue
        own = replace(load, member=file.member())
        try:
            is_pubtator = pubtator.is_pubtator(own.head)
            for document in pubtator.read(tables.lines(own.member)) if is_pubtator else bioc.read(own.member):
                if isinstance(document, FormatError):
                    yield document
                else:
                    yield _Predicted(document, {m: document.covered(m.spans) for m in document.mentions})
        except FormatError as error:
            raise FormatError(f"{file.place.name}, {error}") from None


def _without_text(doc_id: str, standoff: Standoff) -> _Predicted:
    predicted = _Predicted(document := standoff.start(doc_id, ""))
    for stated in standoff.mentions:
        concepts, mention_type, spans = stated.entity
        for mention in (Mention(concept, spans) for concept in concepts):
            document.keep(mention, mention_type)
            predicted.quotes[mention] = stated.quoted
    if standoff.relations:
        document.unused[_RELATIONS] += len(standoff.relations)
    return predicted


def _by_stored_id(load: Load, given: Mapping[str, _Predicted], counts: AnnotationCounts) -> dict[str, _Predicted]:
    query = sql_files.load(__file__, "stored_ids")
    matches = dict(rows(load.db, query, ids=list(given), source=load.request.options.get("source")))
    stored: dict[str, _Predicted] = {}
    for doc, predicted in given.items():
        if doc not in matches:
            problem = f"document {doc} is not in the warehouse; ingest the texts first"
            counts.reject("documents that are not in the warehouse", problem)
        elif len(matches[doc]) > 1:
            raise FormatError(f"document {doc} could be {' or '.join(matches[doc])}; say which with --set source=NAME")
        elif stored.setdefault(matches[doc][0], predicted) is not predicted:
            problem = f"document {doc} is {matches[doc][0]}, which came earlier under another id; remove one"
            counts.reject("documents that came earlier under another id", problem)
    if not stored:
        raise FormatError(load.problems[0])
    return stored


class _GoldSpellings:
    """Gives a predicted concept the id that the gold annotations have for it, as D003920 for MESH:D003920."""

    def __init__(self, load: Load, doc_ids: list[str]) -> None:
        query = "SELECT DISTINCT concept_id, mention_type FROM annotations WHERE doc_id IN (SELECT unnest(?))"
        gold = rows(load.db, query, doc_ids)
        self._spellings = Spellings(concept for concept, _ in gold)
        self._types = {mention_type for _, mention_type in gold}
        self.changed: set[str] = set()

    def of(self, mention: Mention, document: Annotated) -> Mention:
        concept, (mention_type, *_) = mention.concept_id, document.types[mention]
        gold_id = self._spellings.find(concept)
        if not gold_id and mention_type and mention_type not in self._types:
            # A bare number takes its mention's type as a prefix. Ignore that if the gold set has no such type.
            gold_id = self._spellings.find(concept.removeprefix(f"{as_word(mention_type)}:"))
        if gold_id and gold_id != concept:
            self.changed.add(concept)
        return Mention(gold_id or concept, mention.spans)
