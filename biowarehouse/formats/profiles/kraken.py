"""Reports of Kraken 1 and 2, of KrakenUniq and of Bracken, and those that KrakenTools has combined."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from biowarehouse.errors import FormatError
from biowarehouse.formats.lineages import with_id
from biowarehouse.formats.odd_rows import statistic_named
from biowarehouse.formats.profiles.amounts import Amounts, is_number
from biowarehouse.formats.profiles.matrix import UNNAMED, Matrix, Taxon
from biowarehouse.formats.profiles.nesting import own_amounts
from biowarehouse.formats.profiles.recognition import is_kraken_row
from biowarehouse.formats.tables import Row, column_key

_CODES = "dkpcofgs"
_RANK_WORDS = {"superkingdom": "d"} | {
    rank: rank[0] for rank in ("domain", "kingdom", "phylum", "class", "order", "family", "genus", "species")
}


class _Clade(NamedTuple):
    name: str
    tax_id: str
    rank: str  # Its code, in lower case: g for a genus, g1 for a clade just within one.


@dataclass
class _Ancestor:
    row: int
    level: tuple[int, int]
    unplaced: float  # Its reads that belong to narrower clades which have not been met yet.
    steps: tuple[str, ...]


def read_report(rows: Iterable[Row], notes: list[str]) -> Matrix:
    samples = [UNNAMED]
    clades, totals, amounts = [], Amounts(["reads of the clade", "reads of the taxon"]), None
    for line, clade, counts, by_sample in _clades(rows, samples):
        amounts = amounts or Amounts(samples)
        clades.append(clade)
        totals.add_row(line, counts)
        amounts.add_row(line, by_sample)
    if not amounts:
        raise FormatError("the report has no rows; check that the tool finished")
    inclusive, direct = totals.matrix().toarray().T
    parents, taxa = _tree(clades, inclusive, direct)
    own = amounts.matrix()
    whole = inclusive[np.array(parents) < 0].sum()
    has_root = any(clade.name.lower() == "root" for clade in clades)
    if samples == [UNNAMED] and (direct.sum() < 0.99 * whole or not has_root) and inclusive.sum() > direct.sum():
        own = own_amounts(parents, csr_array(inclusive[:, None]))
        notes.append("rows are missing from the report, so their reads count for the nearest clade that is there")
    return Matrix("kraken", taxa, samples, own)


def _clades(rows: Iterable[Row], samples: list[str]) -> Iterator[tuple[int, _Clade, list[str], list[str]]]:
    """Each row's line, clade, two counts and reads by sample. A header that names samples replaces `samples`."""
    named: list[int] = []  # The columns of the name, the tax id and the rank, if a header gives them.
    by_sample, has_begun = [2], False
    for line, cells in rows:
        keys = [] if has_begun else list(map(column_key, cells))
        if {"taxname", "taxid", "rank"} <= set(keys):
            named = [keys.index(key) for key in ("taxname", "taxid", "rank")]
        elif {"name", "taxid", "lvltype"} <= set(keys):
            named = [keys.index(key) for key in ("name", "taxid", "lvltype")]
            by_sample = [i for i, key in enumerate(keys) if key.endswith("lvl") and key != "totlvl"] or [2]
            samples[:] = [UNNAMED if i == 2 else cells[i][:-4] for i in by_sample]
        elif (len(cells) > max(named) and cells[1][:1].isdigit()) if named else is_kraken_row(cells):
            code = 5 if cells[3][:1].isdigit() else 3
            name, tax_id, rank = (cells[i] for i in named or (code + 2, code + 1, code))
            has_begun = True
            clade = _Clade(name, tax_id, _RANK_WORDS.get(rank.lower(), rank.lower()))
            yield line, clade, cells[1:3], [cells[i] for i in by_sample]
        elif any(statistic_named(cell) == "sum" for cell in cells) or cells[0].startswith("#"):
            continue
        elif has_begun or sum(map(is_number, cells)) > 2:
            raise FormatError(f"line {line}: not a row of a Kraken report; correct or remove it")


def _tree(clades: list[_Clade], inclusive: np.ndarray, direct: np.ndarray) -> tuple[list[int], list[Taxon]]:
    """Each clade's parent and lineage. They follow from ranks and counts, since a spreadsheet loses the indents."""
    parents, taxa = [], []
    path: list[_Ancestor] = []
    for row, (name, tax_id, rank) in enumerate(clades):
        is_coded = bool(rank) and rank[0] in _CODES and (len(rank) == 1 or rank[1:].isdigit())
        level = (_CODES.index(rank[0]), int(rank[1:] or 0)) if is_coded else (-1, 0)
        # Bracken's counts are rounded, so a clade need not fit exactly.
        while path and ((is_coded and path[-1].level >= level) or 2 * path[-1].unplaced < inclusive[row]):
            path.pop()
        if not inclusive[row]:
            parents.append(-1)
            taxa.append(Taxon.plain(name))
            continue
        is_major = is_coded and len(rank) == 1
        step = with_id(f"{rank}__" * is_major + name.replace(";", ",").replace("|", " "), tax_id)
        above = path[-1].steps if path else ()
        parents.append(path[-1].row if path else -1)
        taxa.append(Taxon(name, "|".join((*above, step))))
        if path:
            path[-1].unplaced -= inclusive[row]
        path.append(_Ancestor(row, level, inclusive[row] - direct[row], (*above, step) if is_major else above))
    return parents, taxa
