"""NCBI's taxonomy dump, and GTDB's taxonomy files."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from biowarehouse.errors import FormatError
from biowarehouse.formats import tables
from biowarehouse.formats.accounts import Account
from biowarehouse.formats.arrow_rows import table_from_tuples
from biowarehouse.formats.streams import Member

RANKS = ("domain", "phylum", "class", "order", "family", "genus", "species")

_GTDB = re.compile(";\\s*".join(f'{rank[0]}__([^;\t"]{{0,200}})' for rank in RANKS))
_NOT_NAMES = pa.array(["type material", "in-part", "blast name"])
_MAX_DEPTH = 200
_BLOCK_BYTES = 1 << 24
_ROWS_PER_GROUP = 1 << 18


def _batches(member: Member, *kinds: pa.DataType | None) -> Iterator[list[pa.Array]]:
    """The first fields of a .dmp file, with these types; None skips a field. The separator is tab, bar, tab."""
    wanted = {f"f{2 * i}": kind for i, kind in enumerate(kinds) if kind}
    stream, first_line, rest = tables.as_utf8(member), 1, b""
    try:
        while (block := stream.read(_BLOCK_BYTES)) or rest:
            data = rest + (block or b"\n")
            cut = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
            lines, rest = data[:cut].lstrip(), data[cut:]
            if len(rest) > _BLOCK_BYTES:
                raise ValueError(f"a line exceeds the limit of {_BLOCK_BYTES >> 20} MB")
            if lines:
                table = csv.read_csv(
                    pa.BufferReader(lines),
                    csv.ReadOptions(autogenerate_column_names=True, use_threads=False, block_size=len(lines)),
                    csv.ParseOptions(delimiter="\t", quote_char=False, invalid_row_handler=_skip_if_blank),
                    csv.ConvertOptions(column_types=wanted, include_columns=list(wanted), null_values=[]),
                )
                yield [column.combine_chunks() for column in table.columns]
            first_line += data.count(b"\n")
    except (ValueError, pa.ArrowKeyError) as error:
        raise FormatError(f"{member.filename}, from line {first_line}: {error}; fetch the dump again") from error


def _skip_if_blank(row: Any) -> str:
    return "skip" if row.text.isspace() else "error"


class Taxdump:
    """NCBI's dump, a row group at a time. Only the tree and the scientific names are held."""

    def __init__(self, nodes: Member) -> None:
        batches = list(_batches(nodes, pa.int64(), pa.int64(), pa.string()))
        if not batches:
            raise FormatError("nodes.dmp is empty; fetch the dump again")
        self._ids, self._parent_ids, ranks = map(pa.concat_arrays, zip(*batches, strict=True))
        self._ranks = pc.if_else(pc.equal(ranks, "superkingdom"), "domain", ranks)
        self._order = np.argsort(self._ids.to_numpy())
        self._sorted = self._ids.to_numpy()[self._order]
        for repeated in self._sorted[1:][np.diff(self._sorted) == 0]:
            raise FormatError(f"nodes.dmp has tax id {repeated} twice; fetch the dump again")
        self._scientific: list[tuple[pa.Array, pa.Array]] = []
        self.release: int = int(self._sorted[-1])
        self.size = len(self._ids)

    def labels(self, names: Member, merged: Member | None, deleted: Member | None) -> Iterator[pa.Table]:
        """Rows of `taxon_labels`. Read them before `nodes`, which needs the names."""
        for table in self._labels(names, merged, deleted):
            yield table.add_column(0, "release", pa.repeat(self.release, len(table)))

    def _labels(self, names: Member, merged: Member | None, deleted: Member | None) -> Iterator[pa.Table]:
        for named, labels, classes in _batches(names, pa.int64(), pa.string(), None, pa.string()):
            rows, scientific = self._rows(named), pc.equal(classes, "scientific name")
            self._scientific.append((rows.filter(scientific), labels.filter(scientific)))
            all_names = pa.table({"label": labels, "tax_id": named, "name_class": classes})
            cited = all_names.filter(
                pc.and_(pc.equal(classes, "authority"), pc.equal(self._ranks.take(rows), "species"))
            )
            yield pa.concat_tables([all_names.filter(pc.invert(pc.is_in(classes, _NOT_NAMES))), _binomials(cited)])
        for old, new in _batches(merged, pa.int64(), pa.int64()) if merged else ():
            yield _retired(old, new, "merged")
        for (old,) in _batches(deleted, pa.int64()) if deleted else ():
            yield _retired(old, pa.nulls(len(old), pa.int64()), "deleted")

    def nodes(self) -> Iterator[pa.Table]:
        """Rows of `taxon_nodes`."""
        names = self._scientific_names()
        ancestors = _ancestors(self._rows(self._parent_ids), self._ranks)
        for at in range(0, self.size, _ROWS_PER_GROUP):
            group = slice(at, at + _ROWS_PER_GROUP)
            ids, parent_ids = self._ids[group], self._parent_ids[group]
            columns = {"release": pa.repeat(self.release, len(ids)), "tax_id": ids, "name": names[group]}
            columns |= {
                "rank": self._ranks[group],
                "parent_id": pc.if_else(pc.equal(ids, parent_ids), None, parent_ids),
            }
            columns |= {rank: names.take(ancestors[rank][group]) for rank in RANKS}
            yield pa.table(
                columns | {f"{rank}_id": self._ids.take(ancestors[rank][group]) for rank in ("genus", "species")}
            )

    def _scientific_names(self) -> pa.Array:
        """Each node's first scientific name."""
        if not self._scientific:
            raise FormatError("names.dmp is empty; fetch the dump again")
        rows, labels = map(pa.concat_arrays, zip(*self._scientific, strict=True))
        self._scientific.clear()
        first = np.full(self.size + 1, len(labels))  # The last entry takes the names of unknown nodes.
        np.minimum.at(first, rows.fill_null(self.size).to_numpy(), np.arange(len(labels)))
        for row in np.flatnonzero(first[:-1] == len(labels)):
            raise FormatError(f"names.dmp has no scientific name for tax id {self._ids[row]}; fetch the dump again")
        return labels.take(first[:-1])

    def _rows(self, ids: pa.Array) -> pa.Array:
        """The row of each tax id among the nodes, or null if no node has it."""
        at = np.searchsorted(self._sorted, ids.to_numpy()).clip(max=self.size - 1)
        return pa.array(self._order[at].astype(np.int32), mask=self._sorted[at] != ids.to_numpy())


def _retired(old: pa.Array, new: pa.Array, kind: str) -> pa.Table:
    return pa.table({"label": old.cast(pa.string()), "tax_id": new, "name_class": pa.repeat(kind, len(old))})


def _binomials(authorities: pa.Table) -> pa.Table:
    """Many former names survive only with their authors: "Bacillus coli" Migula 1895."""
    matches = pc.extract_regex(authorities["label"], r"""^["']?(?P<name>[A-Z][a-z]+ [a-z]{3,})["']? [(A-Z]""")
    return authorities.set_column(0, "label", pc.struct_field(matches, "name")).drop_null()


def _ancestors(parent_rows: pa.Array, ranks: pa.Array) -> dict[str, pa.Array]:
    """For each rank, the row of every node's ancestor there, found by pointer jumping."""
    rows = np.arange(len(ranks), dtype=np.int32)
    parents = pc.coalesce(parent_rows, pa.array(rows)).to_numpy()  # The root is its own parent.
    ancestors = {}
    for rank in RANKS:
        has_rank = pc.equal(ranks, rank).to_numpy(zero_copy_only=False)
        ancestor = np.where(has_rank, rows, parents)
        for _ in range(_MAX_DEPTH.bit_length()):
            ancestor = ancestor[ancestor]
        ancestors[rank] = pa.array(ancestor, mask=~has_rank[ancestor])
    return ancestors


def is_gtdb(head: str) -> bool:
    return any(re.search(f'(^|[\t,;"]){_GTDB.pattern}', line) for line in head.splitlines()[:5])


def read_gtdb(lines: Iterable[str], filename: str, account: Account, schema: pa.Schema) -> pa.Table:
    """One row a species, from a file with one row a genome. GTDB's lineage is the first on each line."""
    genomes: Counter[tuple[str, ...]] = Counter()
    for number, line in enumerate(lines, 1):
        if match := _GTDB.search(line):
            genomes[tuple(" ".join(name.split()) for name in match.groups())] += 1
        elif line.strip(" \t\r\n,;"):
            if genomes:
                raise FormatError(f"line {number}: no lineage of the form d__...;s__...; repair or remove the line")
            account.leave_out("above the first lineage", example=f"line {number}")
    if not genomes:
        raise FormatError("no line has a lineage of the form d__...;s__...; give a taxonomy or metadata file of GTDB")
    release = re.search(r"(?i)(?<![a-z])r(\d{2,4})", filename)
    account.n_used = genomes.total()
    account.mark_unused("without a species", sum(count for lineage, count in genomes.items() if not lineage[-1]))
    release_number = int(release[1]) if release else 0
    species = [
        (release_number, *(name or None for name in lineage), count)
        for lineage, count in genomes.items()
        if lineage[-1]
    ]
    return table_from_tuples(species, schema)
