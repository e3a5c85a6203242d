"""The mentions that a matcher finds, as arrays of positions among `Pieces`."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from biowarehouse.formats.annotated import GAP
from biowarehouse.models.tagging.arrays.matching.hashes import Array, Ints, kernel
from biowarehouse.models.tagging.arrays.matching.pieces import Pieces

MAX_PIECES = 62
"""The widest mention, so that a bit for each of its pieces fits in an int64."""


class Matches(NamedTuple):
    """A row for each mention."""

    first: Ints  # The piece that the mention starts in.
    covered_bits: Ints  # A bit for each piece that it covers, from the first.
    prefix_length: Ints  # Letters that it skips in its first piece, such as 4 for "natal" in "postnatal".
    concept: Ints
    score: Array

    def spans_and_texts(self, pieces: Pieces) -> tuple[pa.ListArray, pa.StringArray]:
        """The `spans` and `text` columns of `mentions`. A discontinuous mention has a span for each fragment."""
        offsets, firsts, lasts = _fragments(*(np.array(column, np.int64) for column in (self.first, self.covered_bits)))
        skipped = np.zeros(len(firsts), np.int32)
        skipped[offsets[:-1]] = self.prefix_length
        spans = pa.StructArray.from_arrays(
            [pieces.start[firsts] + skipped, pieces.end[lasts]], ["start_char", "end_char"]
        )
        starts = pieces.first_byte[firsts] + skipped
        sizes = pieces.end_byte[lasts] - starts
        bounds = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)
        letters = pieces.data[np.repeat(starts - bounds[:-1], sizes) + np.arange(bounds[-1])]
        texts = pa.StringArray.from_buffers(len(sizes), pa.py_buffer(bounds), pa.py_buffer(letters))
        return pa.ListArray.from_arrays(offsets, spans), pc.binary_join(pa.ListArray.from_arrays(offsets, texts), GAP)


@kernel
def _fragments(first: Ints, covered: Ints) -> tuple[Array, Ints, Ints]:
    """Where each mention's fragments begin in the other two arrays; each fragment's first and last piece."""
    offsets = np.zeros(len(first) + 1, np.int32)
    firsts, lasts = np.empty((2, len(first) * MAX_PIECES // 2), np.int64)
    n = 0
    for i in range(len(first)):
        bits, piece, inside = covered[i], first[i], False
        while bits:
            if bits & 1:
                if not inside:
                    firsts[n] = piece
                    n += 1
                lasts[n - 1] = piece
            bits, piece, inside = bits >> 1, piece + 1, bits & 1 == 1
        offsets[i + 1] = n
    return offsets, firsts[:n], lasts[:n]
