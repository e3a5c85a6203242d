"""Tables in which a clade's row includes the rows of the clades within it, as MetaPhlAn's do."""

import re
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from biowarehouse.formats.profiles.matrix import row_sums

_SEPARATOR = re.compile(r"\s*[;|]\s*|[.,] ?(?=[a-z]?__)")
_ROUNDING = 1e-3  # Of a clade's amount.


def parent_rows(lineages: Sequence[str]) -> list[int]:
    """For each lineage, the row of the longest other that it begins with; or -1."""
    steps = [tuple(_SEPARATOR.split(lineage.rstrip(";| "))) for lineage in lineages]
    rows = {path: row for row, path in enumerate(steps)}
    return [next((rows[path[:n]] for n in range(len(path) - 1, 0, -1) if path[:n] in rows), -1) for path in steps]


def is_nested(parents: Sequence[int], amounts: csr_array, *, is_likely: bool) -> bool:
    """Whether clades hold what lies within them. If not, "d__Bacteria" is the reads that went no further.

    `is_likely` says that it looks like the file of a tool that nests. Otherwise half the clades must add up exactly.
    """
    within = row_sums(parents, len(parents), amounts).tocoo()
    if not within.nnz:
        return False
    ratios = amounts[within.row, within.col] / within.data
    holds = np.mean(ratios > 1 - 10 * _ROUNDING) >= 0.9
    return bool(holds and (is_likely or np.mean(abs(ratios - 1) < 10 * _ROUNDING) >= 0.5))


def own_amounts(parents: Sequence[int], amounts: csr_array) -> csr_array:
    """What each clade has beyond the clades within it, unless that is only a rounding error."""
    own = (amounts - row_sums(parents, len(parents), amounts)).tocoo()
    if own.nnz:
        are_counts = not np.any(amounts.data % 1)
        rounding = 0 if are_counts else _ROUNDING * amounts[own.row, own.col] + 2e-7 * amounts.max()
        own.data[(own.data <= rounding) & (own.data != amounts[own.row, own.col])] = 0
    own.eliminate_zeros()
    return csr_array(own)
