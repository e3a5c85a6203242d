"""Give a table of OTUs or ASVs the lineages of a taxonomy that lies in another file."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePath

from biowarehouse.errors import FormatError
from biowarehouse.formats.profiles.matrix import FeatureTaxonomy, Matrix, Taxon

_LEADING_ZEROS = re.compile(r"(?i)^(otu|phylo)0+")


def classify(
    matrix: Matrix, place: PurePath, taxonomies: Mapping[PurePath, FeatureTaxonomy], notes: list[str]
) -> tuple[Matrix, PurePath]:
    """The table by taxa, and the taxonomy that was used. Every study has an Otu001, so the nearest file is taken."""
    fits = []
    for other, taxonomy in taxonomies.items():
        lineages = {_key(feature): lineage for feature, lineage in taxonomy.lineages.items()}
        for table in (matrix, matrix.transposed()):
            found = [lineages.get(_key(feature.written)) for feature in table.taxa]
            if n_found := len(found) - found.count(None):
                folder = len(os.path.commonpath([place, other]))
                closeness = (folder, n_found, len(os.path.commonprefix([_stem(place), _stem(other)])))  # noqa: RUF071
                fits.append((closeness, other, table, found))
                break
    if not fits:
        remedy = "none of the taxonomies given has them" if taxonomies else "give their taxonomy in the same command"
        raise FormatError(f"its rows, such as {matrix.taxa[0].written[:40]!r}, are features and not taxa; {remedy}")
    closeness, chosen, table, found = max(fits, key=lambda fit: fit[0])
    if rivals := [other for rank, other, _, lineages in fits if rank == closeness and lineages != found]:
        raise FormatError(f"both {chosen} and {rivals[0]} classify its features; give the table with one of them")
    if n_missing := found.count(None):
        missing = table.taxa[found.index(None)].written
        notes.append(f"{n_missing:,} features that {chosen.name} lacks, such as {missing[:40]!r}, count as unassigned")
    taxa = [Taxon.plain(lineage or "Unassigned") for lineage in found]
    return replace(table, taxa=taxa, may_be_features=False, is_doubtful=False), chosen


def _key(feature: str) -> str:
    """mothur pads its OTUs' numbers to a width that may differ between files."""
    return _LEADING_ZEROS.sub(r"\1", feature).lower()


def _stem(place: PurePath) -> str:
    """The file's name, or that of the QIIME artifact that holds it."""
    return next((part for part in place.parts if part.lower().endswith(".qza")), place.name)
