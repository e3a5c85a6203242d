"""Readers of NLM's files: JATS, PubMed, MeSH and lists of identifiers."""

from collections.abc import Iterator
from functools import partial

from biowarehouse.errors import FormatError
from biowarehouse.formats import jats, mesh, pubmed, tables, xml
from biowarehouse.ingest.load import Load
from biowarehouse.ingest.tasks import (
    Piece,
    parse_article_file,
    parse_articles,
    parse_citations,
    parse_links,
    parse_mesh,
)
from biowarehouse.store.schema import arrow_schema


def read_jats(load: Load) -> Iterator[Piece]:
    is_one_article = load.root == "article"
    if is_one_article and load.member.is_on_disk:  # A worker can read it faster than we could send it.
        yield Piece(partial(parse_article_file, str(load.member.path)), load.member.path.stat().st_size)
        return
    for source in xml.slices(load.member, jats.TAGS):
        yield Piece(partial(parse_articles, source, load.member.filename if is_one_article else ""), len(source.data))


def read_pubmed(load: Load) -> Iterator[Piece]:
    if load.root not in pubmed.TAGS:
        raise FormatError("line 1: not PubMed XML, whose root is <PubmedArticleSet>")
    for source in xml.slices(load.member, pubmed.TAGS[load.root]):
        yield Piece(partial(parse_citations, source, pubmed.file_sequence(load.member.filename)), len(source.data))


def read_mesh(load: Load) -> Iterator[Piece] | None:
    load.claim_set("mesh")
    member, release = load.member, mesh.release_year(load.member.filename, load.head)
    schema = arrow_schema("mesh_records")
    if load.root in mesh.TAGS:
        sources = xml.slices(member, mesh.TAGS[load.root])
        return (Piece(partial(parse_mesh, source, release, schema), len(source.data)) for source in sources)
    entries = mesh.read_ascii(tables.lines(member)) if mesh.is_ascii(load.head) else mesh.read_tree(tables.rows(member))
    load.write("mesh_records", [mesh.to_table(entries, release, schema)])
    return None


def read_id_list(load: Load) -> Iterator[Piece]:
    for batch in tables.read_batches(load.member, load.notes):
        yield Piece(partial(parse_links, batch, arrow_schema("id_links")), 4 * batch.nbytes)
