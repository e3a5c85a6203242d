"""What the readers of profiles return."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

UNNAMED = ""
"""The one sample of a file that does not name it."""


class Taxon(NamedTuple):
    written: str
    lineage: str  # With whatever else the file says of it: its ancestors, and tax ids.

    @classmethod
    def plain(cls, written: str) -> "Taxon":
        return cls(written, written)


@dataclass(frozen=True)
class Matrix:
    """Amounts by taxon and sample. No read is in two rows."""

    format: str
    taxa: list[Taxon]
    samples: list[str]
    amounts: csr_array
    may_be_features: bool = False  # Whether its rows may be OTUs or ASVs, which another file classifies.
    is_doubtful: bool = False  # Whether nothing but its shape says that it is a profile.

    def transposed(self) -> "Matrix":
        taxa, samples = list(map(Taxon.plain, self.samples)), [taxon.written for taxon in self.taxa]
        return replace(self, taxa=taxa, samples=samples, amounts=csr_array(self.amounts.T))

    def merged(self) -> "Matrix":
        """With one row for each distinct taxon, in order of name."""
        distinct = {taxon: number for number, taxon in enumerate(sorted(set(self.taxa)))}
        sums = row_sums([distinct[taxon] for taxon in self.taxa], len(distinct), self.amounts)
        return replace(self, taxa=list(distinct), amounts=sums)


@dataclass(frozen=True)
class FeatureTaxonomy:
    """The lineage of each OTU or ASV, by its id."""

    lineages: dict[str, str]
    sizes: Matrix | None = field(default=None)  # mothur gives each OTU's reads too, over all samples.


def row_sums(groups: Sequence[int], n_groups: int, amounts: csr_array) -> csr_array:
    """The sum of each group's rows. A row of the group -1 belongs to none."""
    numbers = np.asarray(groups, np.int64)
    (members,) = np.nonzero(numbers >= 0)
    membership = csr_array((np.ones(len(members)), (numbers[members], members)), shape=(n_groups, len(numbers)))
    return csr_array(membership @ amounts)
