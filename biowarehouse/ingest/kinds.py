"""The kinds of file that ingest reads, and how each is recognised. A new format is one more line here."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from biowarehouse.formats import id_lists, jats, mesh, pubmed, tables, vectors, word_sets
from biowarehouse.ingest import literature, user_data, words
from biowarehouse.ingest.load import Load
from biowarehouse.ingest.tasks import Piece


@dataclass(frozen=True)
class Kind:
    read: Callable[[Load], Iterator[Piece]]
    """Writes through the load, or yields pieces for the workers."""
    recognises: Callable[[Load], bool] = lambda _: False
    named: bool = False
    """Whether its rows belong to a name, and replace those of the file's earlier version."""
    options: tuple[str, ...] = ()


def _is_mesh(load: Load) -> bool:
    return load.root in mesh.TAGS or (not load.root and mesh.is_text_release(tables.decode(load.member.head)))


KINDS = {
    "pubmed": Kind(literature.read_pubmed, lambda load: load.root in pubmed.TAGS),
    "jats": Kind(literature.read_jats, lambda load: jats.is_jats(load.root, load.head)),
    "mesh": Kind(literature.read_mesh, _is_mesh),
    "pmc-ids": Kind(literature.read_id_list, lambda load: id_lists.is_id_list(load.header)),
    "word-groups": Kind(words.read_groups, lambda load: word_sets.is_groups(load.header), named=True),
    "word-pairs": Kind(words.read_pairs, lambda load: word_sets.is_pairs(load.first_rows), named=True),
    "vectors": Kind(words.read_vectors, lambda load: vectors.is_vectors(load.member.head), named=True),
    "table": Kind(user_data.read_table, named=True),
    "documents": Kind(user_data.read_documents, named=True, options=("id", "text", "title")),
}
