"""Readers of ontologies, and of gold annotations in BioC, PubTator and brat."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path, PurePath
from urllib.parse import unquote

import pyarrow as pa

from biowarehouse.errors import FormatError
from biowarehouse.formats import bioc, brat, obo, pubtator, tables
from biowarehouse.formats.annotated import Annotated
from biowarehouse.formats.streams import Member
from biowarehouse.ingest.bundles import Gathered
from biowarehouse.ingest.gold import parse_gold
from biowarehouse.ingest.load import Load
from biowarehouse.ingest.tasks import Piece
from biowarehouse.store.parts import USER_PREFIX


def read_obo(load: Load) -> None:
    load.write("ontology_terms", [obo.read_terms(tables.lines(load.member), load.claim_set("ontology"))])


def read_bioc(load: Load) -> Iterator[Piece]:
    return _as_set(load, bioc.read(load.member))


def read_pubtator(load: Load) -> Iterator[Piece]:
    return _as_set(load, pubtator.read(tables.lines(load.member)))


def is_brat(load: Load) -> bool:
    name = load.member.filename.lower()
    if name.endswith(".txt"):
        return any(_beside(load.member.path, suffix) for suffix in brat.SUFFIXES)
    return name.endswith(brat.SUFFIXES)


def _beside(place: PurePath, suffix: str) -> Path | None:
    """The file on disk that differs only in its suffix, of either case."""
    return next(filter(os.path.isfile, map(Path(place).with_suffix, (suffix, suffix.upper()))), None)


def may_be_brat(load: Load) -> bool:
    """In an archive, a text may come before its annotations, so it is set aside in case they follow."""
    return bool(load.member.name) and load.member.filename.lower().endswith(".txt")


def stray_texts(files: list[Gathered]) -> set[Gathered]:
    """An archive's texts that turned out to have no annotations beside them."""
    stems = {file.place.with_suffix("") for file in files if file.place.suffix.lower() in brat.SUFFIXES}
    return {file for file in files if file.name and file.place.with_suffix("") not in stems}


def read_brat(load: Load) -> Iterator[Piece]:
    """A folder of .ann files, each beside its .txt."""
    files = sorted(load.files, key=lambda file: file.place)
    texts = {file.place.with_suffix(""): file for file in files if file.place.suffix.lower() == ".txt"}
    annotated = [file for file in files if file.place.suffix.lower() in brat.SUFFIXES]
    if not annotated:
        raise FormatError("there is no .ann file among these; give the folder that has both texts and annotations")

    def read(file: Gathered) -> Annotated:
        try:
            if gathered := texts.get(file.place.with_suffix("")):
                text = gathered.read()
            elif path := _beside(file.place, ".txt"):
                with path.open("rb") as stream:
                    text = Member(path, "", stream).whole()
            else:
                raise FormatError("no .txt file lies beside it; for a system's output, use --as predictions")
            return brat.annotate(unquote(file.place.stem), tables.decode(text), tables.decode(file.read()))
        except FormatError as error:
            raise FormatError(f"{file.place.name}, {error}") from None

    return _as_set(load, map(read, annotated))


def _as_set(load: Load, documents: Iterable[Annotated]) -> Iterator[Piece]:
    """The name is that of the annotation set, of its documents' source, and of a view that lists them.

    The set keeps its own copy of each text, so that its offsets hold whatever becomes of the article.
    """
    name, ids = load.claim_collection(), dict[str, None]()
    for document in documents:
        document.doc_id = f"{name}:{document.doc_id}"
        if document.doc_id in ids:
            raise FormatError(f"document {document.doc_id.partition(':')[2]} occurs twice; keep one")
        ids[document.doc_id] = None
        yield Piece(partial(parse_gold, document.doc_id, document.text, {name: document}, {}), 20 * len(document.text))
    if not ids:
        raise FormatError("it holds no document")
    load.require_new_ids(name, pa.array(ids))
    load.write(USER_PREFIX + name, [pa.table({"doc_id": list(ids)})])
