"""Readers of ontologies, and of gold annotations in BioC, PubTator and brat."""

from collections.abc import Container, Iterable, Iterator
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq
from xxhash import xxh3_128_hexdigest

from biowarehouse.errors import FormatError
from biowarehouse.formats import bioc, brat, obo, pubtator, tables
from biowarehouse.formats.annotated import Annotated
from biowarehouse.ingest.annotation_counts import AnnotationCounts
from biowarehouse.ingest.brat_files import TEXT, BratDocument, beside, by_document
from biowarehouse.ingest.bundles import SpooledFile
from biowarehouse.ingest.gold import EVERY_LINE, GOLD_TABLES, UNWRAPPED_LINES, parse_gold
from biowarehouse.ingest.load import Load
from biowarehouse.ingest.tasks import Piece
from biowarehouse.store.parts import USER_PREFIX
from biowarehouse.store.schema import arrow_schema


def read_obo(load: Load) -> None:
    ontology = obo.read_terms(tables.lines(load.member), load.claim_set("ontology"), arrow_schema("ontology_terms"))
    load.write("ontology_terms", [ontology.terms])
    load.problems += ontology.problems
    if ontology.unused:
        unused = "; ".join(f"{what} ({count:,})" for what, count in ontology.unused.items())
        load.notes += f"used {len(ontology.terms):,} terms", f"left out {unused}"


def read_bioc(load: Load) -> Iterator[Piece]:
    return _store_as_set(load, bioc.read(load.member), AnnotationCounts(load))


def read_pubtator(load: Load) -> Iterator[Piece]:
    return _store_as_set(load, pubtator.read(tables.lines(load.member)), AnnotationCounts(load))


def is_brat(load: Load) -> bool:
    name = load.member.filename.lower()
    if name.endswith(TEXT):
        return any(beside(load.member.path, suffix) for suffix in brat.SUFFIXES)
    return name.endswith(brat.SUFFIXES)


def may_be_brat(load: Load) -> bool:
    """In an archive, a text may come before its annotations, so it is spooled in case they follow."""
    return bool(load.member.name) and load.member.filename.lower().endswith(TEXT)


def unannotated_texts(files: list[SpooledFile]) -> set[SpooledFile]:
    """An archive's texts that turned out to have no annotations beside them."""
    stems = {file.place.with_suffix("") for file in files if file.place.suffix.lower() in brat.SUFFIXES}
    return {file for file in files if file.name and file.place.with_suffix("") not in stems}


def read_brat(load: Load) -> Iterator[Piece]:
    """A folder of texts, each beside its .ann file, or its .a1 and .a2."""
    documents, others = by_document(load.files)
    if not documents:
        raise FormatError("there is no .ann file among these; give the folder that has both texts and annotations")
    counts = AnnotationCounts(load)
    counts.leave_out("files that belong to no annotated text", others)
    unnamed = [
        path.name
        for document in documents
        if brat.ANSWERS not in document.files and (path := beside(document.place, brat.ANSWERS))
    ]
    counts.leave_out("answers that lie beside these files but were not named", unnamed)
    if unanswered := _unanswered(documents):
        load.notes.append(f"documents with no .a2 file are texts, and not gold annotations ({len(unanswered):,})")

    def read(document: BratDocument) -> Annotated | FormatError:
        try:
            return brat.annotate(document.doc_id, document.text(), document.standoff())
        except FormatError as error:
            return FormatError(f"{document.place.name}, {error}")

    return _store_as_set(load, map(read, documents), counts, unanswered, UNWRAPPED_LINES)


def _unanswered(documents: list[BratDocument]) -> set[str]:
    """The documents whose answers are withheld, as in a shared task's test set. They must not count as negatives.

    Such a document has only an .a1 file, with no mention in it. The exception is a folder that keeps all its mentions
    in .a1 files: there, an empty one means that the document has no mentions.
    """
    given_only = [document for document in documents if document.annotation_suffixes == [brat.GIVEN]]
    empty = {document.doc_id for document in given_only if not document.standoff().mentions}
    return set() if len(empty) < len(given_only) == len(documents) else empty


def _store_as_set(
    load: Load,
    documents: Iterable[Annotated | FormatError],
    counts: AnnotationCounts,
    unanswered: Container[str] = (),
    breaks: str = EVERY_LINE,
) -> Iterator[Piece]:
    """Store documents as an annotation set. Its name is also their source, and that of a view that lists them.

    The set keeps its own copy of each text, so that its offsets hold whatever becomes of the article.
    """
    name = load.claim_collection()
    elsewhere, digests, repeats = _from_other_files(load, name), dict[str, str](), []
    schemas = {table: arrow_schema(table) for table in GOLD_TABLES}
    for document in documents:
        if isinstance(document, FormatError):
            counts.reject("documents that cannot be read", str(document))
            continue
        id_in_file, digest = document.doc_id, _digest(document)
        document.doc_id = doc_id = f"{name}:{id_in_file}"
        if digest in (digests.get(doc_id), elsewhere.get(doc_id)):
            repeats.append(id_in_file)
        elif doc_id in digests or doc_id in elsewhere:
            where = "occurs twice" if doc_id in digests else f"came to {name!r} from another file too"
            counts.reject(
                "documents that differ from an earlier one with their id",
                f"document {id_in_file} {where}, with other text or annotations, and the first is kept; "
                "remove one, or give it another id",
            )
        else:
            digests[doc_id] = digest
            counts.used["documents"] += 1
            counts.add(document, name)
            sets = {} if id_in_file in unanswered else {name: document}
            parse = partial(parse_gold, schemas, doc_id, document.text, sets, {}, breaks=breaks)
            yield Piece(parse, 20 * len(document.text))
    if not digests and not repeats:
        raise FormatError(load.problems[0] if load.problems else "it holds no document")
    counts.leave_out("documents that repeat an earlier one exactly", repeats)
    counts.finish()
    load.write(USER_PREFIX + name, [pa.table({"doc_id": list(digests)})])
    load.write("annotation_digests", [pa.table({"doc_id": list(digests), "digest": list(digests.values())})])


def _digest(document: Annotated) -> str:
    """The same for two copies of a document, in whatever order they list their annotations."""
    annotations = sorted(map(ascii, [*document.typed_mentions(), *document.relations.values()]))
    return xxh3_128_hexdigest(ascii((document.text, annotations)).encode())


def _from_other_files(load: Load, name: str) -> dict[str, str | None]:
    """The documents that other files have given the collection, each with its digest if it has one."""
    known: dict[str, str | None] = {}
    for file in load.parts_from_other_files(USER_PREFIX + name):
        stored = pq.ParquetFile(file).read(["doc_id"])
        known |= dict.fromkeys(stored["doc_id"].to_pylist() if stored.num_columns else ())
    for file in load.parts_from_other_files("annotation_digests") if known else ():
        known |= {row["doc_id"]: row["digest"] for row in pq.ParquetFile(file).read().to_pylist()}
    return known
