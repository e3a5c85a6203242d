"""A file's samples as they are stored: each a set of entries whose abundances sum to 1."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from xxhash import xxh3_64, xxh3_64_intdigest

from biowarehouse.errors import FormatError
from biowarehouse.formats.profiles.matrix import Taxon
from biowarehouse.ingest.profiles.files import ProfileFile
from biowarehouse.ingest.profiles.naming import sample_names


@dataclass(frozen=True)
class Sample:
    """A row of `profile_samples`, within its profile. One that has just been read has its cells too."""

    sample: str
    total: float
    format: str
    file: str
    digest: str
    entries: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64), compare=False)
    abundances: np.ndarray = field(default_factory=lambda: np.empty(0), compare=False)

    @property
    def is_new(self) -> bool:
        return len(self.entries) > 0


def read_samples(file: ProfileFile) -> tuple[list[Sample], dict[int, Taxon]]:
    """The samples that have any reads, and their taxa by entry."""
    names, matrix = sample_names(file), file.matrix.merged()
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise FormatError(f"two samples are named {repeated[0]!r}; rename one")
    entries = np.array([xxh3_64_intdigest("\n".join(taxon).encode()) >> 1 for taxon in matrix.taxa], np.int64)
    columns = matrix.amounts.tocsc()
    columns.eliminate_zeros()
    columns.sort_indices()
    samples, empty = [], []
    for name, start, stop in zip(names, columns.indptr, columns.indptr[1:], strict=False):
        present, amounts = entries[columns.indices[start:stop]], columns.data[start:stop]
        if total := float(amounts.sum()):
            digest = xxh3_64(present.tobytes() + amounts.astype(np.float32).tobytes()).hexdigest()
            samples.append(Sample(name, total, matrix.format, file.source, digest, present, amounts / total))
        else:
            empty.append(name)
    if not samples:
        raise FormatError("every abundance in it is zero; check the file")
    if empty:
        file.notes.append(f"samples without any reads, which are left out: {len(empty):,} ({empty[0]})")
    _note_partial(file, samples)
    return samples, {int(entries[row]): matrix.taxa[row] for row in np.unique(columns.indices)}


def _note_partial(file: ProfileFile, samples: list[Sample]) -> None:
    """Shares that fall short of a whole are those of a table from which rows were removed."""
    most, least = max(sample.total for sample in samples), min(samples, key=lambda sample: sample.total)
    whole = 1 if most < 1.01 else 100
    if most < 101 and least.total < 0.95 * whole and np.any(file.matrix.amounts.data % 1):
        file.notes.append(f"{least.sample} sums to {least.total:.3g}, not {whole}; its shares are of what is listed")
