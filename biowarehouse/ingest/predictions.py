"""The reader of another system's mentions, which become a run that is scored like ours."""

import json
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import unquote

import pyarrow as pa

from biowarehouse.errors import FormatError
from biowarehouse.formats import bioc, brat, pubtator, tables
from biowarehouse.formats.annotated import Mention
from biowarehouse.ingest.bundles import Gathered
from biowarehouse.ingest.load import Load
from biowarehouse.jobs import runs
from biowarehouse.jobs.annotation_data import load_texts, mention_table
from biowarehouse.store.connection import rows
from biowarehouse.store.quoting import literal

Quoted = tuple[Mention, str | None]

# By its whole doc_id, else by what follows the source; annotated documents come first.
_DOCUMENTS = """
SELECT given, list(doc_id ORDER BY doc_id)
FROM (
    FROM (SELECT doc_id, source, unnest([doc_id, substr(doc_id, length(source) + 2)]) AS given FROM documents)
    WHERE given IN (SELECT unnest($1)) AND source = coalesce($2, source)
    QUALIFY dense_rank() OVER (
        PARTITION BY given ORDER BY doc_id NOT IN (SELECT doc_id FROM annotated_documents), doc_id <> given
    ) = 1
)
GROUP BY given"""


def root_of(load: Load) -> str:
    """A folder of standoff files is one run; so is a BioC or PubTator file."""
    if load.member.filename.lower().endswith(brat.SUFFIXES):
        return load.folder
    return load.source if bioc.is_bioc(load.root, load.head) or pubtator.is_pubtator(load.head) else ""


def read_predictions(load: Load) -> None:
    name = load.claim_run()
    if name is None:
        return
    given = {doc: found for file in load.files for doc, found in _mentions_in(load, file)}
    if not given:
        raise FormatError("it holds no document")
    matches = dict(rows(load.db, _DOCUMENTS, list(given), load.request.options.get("source")))
    for doc in given:
        if doc not in matches:
            raise FormatError(f"document {doc} is not in the warehouse; ingest the texts first")
        if len(matches[doc]) > 1:
            raise FormatError(f"document {doc} could be {' or '.join(matches[doc])}; say which with --set source=NAME")
    listed = ", ".join(literal(matches[doc][0]) for doc in given)
    documents = f"SELECT doc_id, digest FROM stored.current_records WHERE doc_id IN ({listed})"
    texts, found, mismatched = load_texts(load.db, documents), [], 0
    for doc, quoted in given.items():
        text, tokens = texts[matches[doc][0]]
        text.mentions = sorted({mention for mention, _ in quoted})
        if not all(text.matches(mention.spans, None) for mention in text.mentions):
            raise FormatError(f"document {doc}: a mention lies outside the text; check that it was made from this one")
        mismatched += sum(not text.matches(mention.spans, words) for mention, words in quoted)
        found.append(mention_table(name, text, tokens, [None] * len(text.mentions), None))
    if 2 * mismatched > sum(map(len, given.values())):
        raise FormatError("most of its offsets do not match the stored texts; check that it was made from them")
    if mismatched:
        load.notes.append(f"{mismatched:,} mentions quote other text than their offsets cover; the offsets are scored")
    load.write("run_inputs", [load.db.sql(f"SELECT {literal(name)} AS run, * FROM ({documents})").to_arrow_table()])
    load.n_records = 0
    load.write("mentions", [pa.concat_tables(found)])
    settings = json.dumps({"annotations": load.request.options.get("annotations", "")})
    row = {"settings": settings, "status": "done", "n_documents": len(texts)}
    load.change.runs.append(runs.new_row(name, "imported-mentions") | row)


def _mentions_in(load: Load, file: Gathered) -> Iterator[tuple[str, list[Quoted]]]:
    own = replace(load, member=file.member())
    try:
        if file.place.suffix.lower() in brat.SUFFIXES:
            read = brat.read(tables.decode(file.read()))
            yield (
                unquote(file.place.stem),
                [(Mention(concept, tuple(sorted(spans))), words) for concept, spans, words in read],
            )
            return
        for document in (
            pubtator.read(tables.lines(own.member)) if pubtator.is_pubtator(own.head) else bioc.read(own.member)
        ):
            load.problems += [f"document {document.doc_id}: left out {why}" for why in document.mismatches[:1]]
            yield (
                document.doc_id,
                [(mention, document.covered(mention.spans)) for mention in document.mentions],
            )
    except FormatError as error:
        raise FormatError(f"{file.place.name}, {error}") from None
