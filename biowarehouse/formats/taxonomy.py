"""NCBI's taxonomy dump, and GTDB's taxonomy files."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from biowarehouse.errors import FormatError
from biowarehouse.formats.streams import Member

RANKS = ("domain", "phylum", "class", "order", "family", "genus", "species")

_GTDB = re.compile(";\\s*".join(f'{rank[0]}__([^;\t"]*)' for rank in RANKS))
_NOT_NAMES = pa.array(["type material", "in-part", "blast name"])
_MAX_DEPTH = 200


def read_dump(member: Member, *kinds: pa.DataType | None) -> list[pa.Array]:
    """Some leading fields of a .dmp file; None skips one. Fields lie between tab, bar, tab; quotes are literal."""
    wanted = {f"f{2 * i}": kind for i, kind in enumerate(kinds) if kind}
    if not member.head.strip():
        return [pa.array([], kind) for kind in wanted.values()]
    try:
        table = csv.read_csv(
            member.buffered(),
            csv.ReadOptions(autogenerate_column_names=True, use_threads=False),  # One thread can name the row.
            csv.ParseOptions(delimiter="\t", quote_char=False),
            csv.ConvertOptions(column_types=wanted, include_columns=list(wanted), null_values=[]),
        )
    except (pa.ArrowInvalid, pa.ArrowKeyError) as error:
        raise FormatError(f"{member.filename}: {error}; fetch the dump again") from error
    return [column.combine_chunks() for column in table.columns]


def read_taxdump(
    nodes: Member, names: Member, merged: Member | None, deleted: Member | None
) -> tuple[pa.Table, pa.Table]:
    """The tables `taxon_nodes` and `taxon_labels`."""
    ids, parent_ids, ranks = read_dump(nodes, pa.int64(), pa.int64(), pa.string())
    named, labels, classes = read_dump(names, pa.int64(), pa.string(), None, pa.string())
    if not len(ids):
        raise FormatError("nodes.dmp is empty; fetch the dump again")
    scientific = pc.equal(classes, "scientific name")
    own_names = labels.filter(scientific).take(pc.index_in(ids, named.filter(scientific)))
    if own_names.null_count:
        lacking = ids.filter(own_names.is_null())[0]
        raise FormatError(f"names.dmp has no scientific name for tax id {lacking}; fetch the dump again")
    ranks = pc.if_else(pc.equal(ranks, "superkingdom"), "domain", ranks)
    above = _ancestors(ids, parent_ids, ranks)
    release = pc.max(ids)
    columns = {"release": pa.repeat(release, len(ids)), "tax_id": ids, "name": own_names, "rank": ranks}
    columns["parent_id"] = pc.if_else(pc.equal(ids, parent_ids), None, parent_ids)
    columns |= {rank: own_names.take(above[rank]) for rank in RANKS}
    columns |= {f"{rank}_id": ids.take(above[rank]) for rank in ("genus", "species")}

    found = pa.table({"label": labels, "tax_id": named, "name_class": classes}).filter(
        pc.invert(pc.is_in(classes, _NOT_NAMES))
    )
    is_species = pc.is_in(found["tax_id"], ids.filter(pc.equal(ranks, "species")))
    parts = [found, _binomials(found.filter(pc.and_(pc.equal(found["name_class"], "authority"), is_species)))]
    if merged:
        old, new = read_dump(merged, pa.int64(), pa.int64())
        parts.append(_retired(old, new, "merged"))
    if deleted:
        (old,) = read_dump(deleted, pa.int64())
        parts.append(_retired(old, pa.nulls(len(old), pa.int64()), "deleted"))
    joined = pa.concat_tables(parts)
    return pa.table(columns), joined.add_column(0, "release", pa.repeat(release, len(joined)))


def _retired(old: pa.Array, new: pa.Array, kind: str) -> pa.Table:
    return pa.table({"label": old.cast(pa.string()), "tax_id": new, "name_class": pa.repeat(kind, len(old))})


def _binomials(authorities: pa.Table) -> pa.Table:
    """Many former names survive only with their authors: "Bacillus coli" Migula 1895."""
    found = pc.extract_regex(authorities["label"], r"""^["']?(?P<name>[A-Z][a-z]+ [a-z]{3,})["']? [(A-Z]""")
    return authorities.set_column(0, "label", pc.struct_field(found, "name")).drop_null()


def _ancestors(ids: pa.Array, parent_ids: pa.Array, ranks: pa.Array) -> dict[str, pa.Array]:
    """For each rank, the row of every node's ancestor there, by doubling the reach of each step."""
    rows = np.arange(len(ids), dtype=np.int32)
    parents = pc.coalesce(pc.index_in(parent_ids, ids), pa.array(rows)).to_numpy()  # The root is its own parent.
    above = {}
    for rank in RANKS:
        has_rank = pc.equal(ranks, rank).to_numpy(zero_copy_only=False)
        reach = np.where(has_rank, rows, parents)
        for _ in range(_MAX_DEPTH.bit_length()):
            reach = reach[reach]
        above[rank] = pa.array(reach, mask=~has_rank[reach])
    return above


def is_gtdb(head: str) -> bool:
    return any(re.search(f'(^|[\t,;"]){_GTDB.pattern}', line) for line in head.splitlines()[:5])


def read_gtdb(lines: Iterable[str], filename: str) -> pa.Table:
    """One row a species, from a file with one row a genome. GTDB's lineage is the first on each line."""
    genomes: Counter[tuple[str, ...]] = Counter()
    for number, line in enumerate(lines, 1):
        if found := _GTDB.search(line):
            genomes[tuple(name.strip() for name in found.groups())] += 1
        elif genomes and line.strip(" \t\r\n,;"):
            raise FormatError(f"line {number}: no lineage of the form d__...;s__...; repair or remove the line")
    release = re.search(r"(?i)(?<![a-z])r(\d{2,4})", filename)
    listed = [(lineage, count) for lineage, count in genomes.items() if lineage[-1]]
    columns: dict[str, Any] = {"release": pa.array([int(release[1]) if release else 0] * len(listed), pa.int32())}
    columns |= {
        rank: pa.array([lineage[i] or None for lineage, _ in listed], pa.string()) for i, rank in enumerate(RANKS)
    }
    return pa.table(columns | {"n_genomes": pa.array([count for _, count in listed], pa.int64())})
