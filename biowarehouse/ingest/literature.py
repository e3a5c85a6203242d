"""Readers of NLM's files: JATS, PubMed, MeSH and lists of identifiers."""

from collections.abc import Iterator
from functools import partial

from biowarehouse.errors import FormatError
from biowarehouse.formats import jats, mesh, pubmed, tables, xml
from biowarehouse.ingest.load import Load
from biowarehouse.ingest.tasks import Piece, parse_file, parse_links, parse_mesh, parse_records


def read_jats(load: Load) -> Iterator[Piece]:
    read = partial(jats.read_record, filename=load.member.filename if load.root == "article" else "")
    if load.member.is_on_disk and load.root == "article":  # A worker can read it faster than we could send it.
        yield Piece(partial(parse_file, str(load.member.path), jats.TAGS, read), load.member.path.stat().st_size)
        return
    for source in xml.slices(load.member, jats.TAGS):
        yield Piece(partial(parse_records, source, read), len(source.data))


def read_pubmed(load: Load) -> Iterator[Piece]:
    read = partial(pubmed.read_records, sequence=pubmed.file_sequence(load.member.filename))
    if load.root not in pubmed.TAGS:
        raise FormatError("line 1: not PubMed XML, whose root is <PubmedArticleSet>")
    for source in xml.slices(load.member, pubmed.TAGS[load.root]):
        yield Piece(partial(parse_records, source, read), len(source.data))


def read_mesh(load: Load) -> Iterator[Piece]:
    load.claim_set("mesh")
    release = mesh.release_year(load.member.filename, load.head)
    if load.root in mesh.TAGS:
        for source in xml.slices(load.member, mesh.TAGS[load.root]):
            yield Piece(partial(parse_mesh, source, release), len(source.data))
    elif mesh.is_ascii(load.head):
        load.write("mesh_records", [mesh.to_table(mesh.read_ascii(tables.lines(load.member)), release)])
    else:
        load.write("mesh_records", [mesh.to_table(mesh.read_tree(tables.rows(load.member)), release)])


def read_id_list(load: Load) -> Iterator[Piece]:
    for batch in tables.read_batches(load.member, load.notes):
        yield Piece(partial(parse_links, batch), 4 * batch.nbytes)
