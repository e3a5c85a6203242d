"""The kinds of file that ingest reads, and how each is recognised. A new format is one more line here.

The version of each kind's reader is in sql/views/stored.reader_changes.sql, where any client can see it.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from biowarehouse.errors import FormatError
from biowarehouse.formats import (
    bioc,
    id_lists,
    jats,
    labels,
    mesh,
    obo,
    pubmed,
    pubtator,
    taxonomy,
    vectors,
    word_sets,
)
from biowarehouse.ingest import annotations, craft, literature, predictions, profiles, species, user_data, words
from biowarehouse.ingest.bundles import SpooledFile
from biowarehouse.ingest.load import Load
from biowarehouse.ingest.tasks import Piece


@dataclass(frozen=True)
class Kind:
    """One kind of file, by its reader."""

    read: Callable[[Load], Iterator[Piece] | None]
    """Writes rows with `load.write`. It may also yield pieces for the workers, which then count the records."""
    recognises: Callable[[Load], bool] = lambda _: False
    named: bool = False
    """Whether its rows belong to a name, and replace those of the file's earlier version."""
    options: tuple[str, ...] = ()
    bundle: Callable[[Load], str] | None = None
    """For files that are read together: the root that this one shares with the rest, or empty to skip it."""
    unbundled: Callable[[list[SpooledFile]], set[SpooledFile]] = lambda _: set()
    """Given the files that were spooled from one archive, returns those that belong to no bundle after all."""
    may_be: Callable[[Load], bool] = lambda _: False
    """A weaker test than `recognises`, which is tried only if no kind recognises a file."""
    rebuilds: bool = False
    """Whether it writes a name's earlier rows again beside the new, so that replacing them loses nothing."""


_LABEL_OPTIONS = ("recipe", "taxon", "trait", "value", "columns", "yes", "no", "unknown", "sheet", "rows")


def _is_mesh(load: Load) -> bool:
    return load.root in mesh.TAGS or mesh.is_ascii(load.head) or mesh.is_tree(load.member.filename, load.first_rows)


# The first that recognises a file reads it.
KINDS = {
    "craft": Kind(craft.read_craft, lambda load: bool(craft.root_of(load)), named=True, bundle=craft.root_of),
    "taxdump": Kind(species.read_taxdump, species.is_dump, named=True, bundle=lambda load: load.folder),
    "pubmed": Kind(literature.read_pubmed, lambda load: load.root in pubmed.TAGS),
    "jats": Kind(literature.read_jats, lambda load: jats.is_jats(load.root, load.member.head)),
    "species-texts": Kind(
        species.read_species_texts,
        species.is_species_text,
        named=True,
        bundle=lambda _: "/",
        may_be=species.is_named_for_species,
        rebuilds=True,
    ),
    "brat": Kind(
        annotations.read_brat,
        annotations.is_brat,
        named=True,
        bundle=lambda load: load.folder,
        unbundled=annotations.unannotated_texts,
        may_be=annotations.may_be_brat,
    ),
    "bioc": Kind(annotations.read_bioc, lambda load: bioc.is_bioc(load.root, load.head), named=True),
    "pubtator": Kind(annotations.read_pubtator, lambda load: pubtator.is_pubtator(load.head), named=True),
    "obo": Kind(annotations.read_obo, lambda load: obo.is_obo(load.head), named=True),
    "profile": Kind(profiles.read_profiles, profiles.is_profile, True, ("sheet",), profiles.root_of, rebuilds=True),
    "gtdb": Kind(species.read_gtdb, lambda load: taxonomy.is_gtdb(load.head), named=True),
    "mesh": Kind(literature.read_mesh, _is_mesh, named=True),
    "pmc-ids": Kind(literature.read_id_list, lambda load: id_lists.is_id_list(load.header)),
    "labels": Kind(species.read_labels, lambda load: labels.is_labels(load.header), True, _LABEL_OPTIONS),
    "word-groups": Kind(words.read_groups, lambda load: word_sets.is_groups(load.header), named=True),
    "word-pairs": Kind(words.read_pairs, lambda load: word_sets.is_pairs(load.first_rows), named=True),
    "vectors": Kind(words.read_vectors, lambda load: vectors.is_vectors(load.member.head), named=True),
    "predictions": Kind(
        predictions.read_predictions,
        named=True,
        options=("annotations", "source"),
        bundle=predictions.root_of,
    ),
    "table": Kind(user_data.read_table, named=True, options=("sheet", "rows")),
    "documents": Kind(user_data.read_documents, named=True, options=("id", "text", "title", "sheet")),
}


def recognise(load: Load, was_named: bool) -> str | None:
    """The kind to read a file as, or None to skip it. `was_named` is whether the user gave this very file."""
    filename = load.member.filename.lower()
    if not was_named and filename.startswith((".", "~$")):
        return None  # What macOS and Office leave beside the real files.
    if load.request.kind:
        return load.request.kind
    if not was_named and re.search(r"/PMC\d+(\.\d+)?$", load.folder) and not filename.endswith(".nxml"):
        return "jats" if KINDS["jats"].recognises(load) else None  # An article's supplements may look like anything.
    kind = next((name for name, kind in KINDS.items() if kind.recognises(load)), None)
    kind = kind or next((name for name, kind in KINDS.items() if kind.may_be(load)), None)
    if kind is None and filename.endswith((".xml", ".nxml")):
        holds = f"its root is <{load.root}>" if load.root else "not XML" if load.member.head else "empty"
        raise FormatError(f"line 1: {holds}, where an article or NLM's records were expected; fetch it again")
    return kind
