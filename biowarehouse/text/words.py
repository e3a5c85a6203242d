"""Cut texts into words, as written, with array operations over their UTF-8 bytes.

A word is a run of letters and digits. It continues across a hyphen (IL-6), across a point, comma or caret
between digits (3.5, 10^6), and takes trailing plus signs (CD4+). Any other visible character stands alone.
The SQL macro `split_words` states the same rule for look-ups; a test holds the two together.
"""

import unicodedata
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Indices = NDArray[np.intp]

SPACE, SYMBOL, PLUS, HYPHEN, POINT, LETTER, DIGIT = range(7)
_PUNCTUATION = {"+": PLUS, "_": LETTER} | dict.fromkeys("-‐‑", HYPHEN) | dict.fromkeys(".,^", POINT)
_CATEGORIES = {"L": LETTER, "M": LETTER, "N": LETTER, "Z": SPACE, "C": SPACE}


def _class_of(char: str) -> int:
    if char in "0123456789":
        return DIGIT
    return _PUNCTUATION.get(char) or _CATEGORIES.get(unicodedata.category(char)[0], SYMBOL)


_BYTE_CLASSES = bytes(_class_of(chr(byte)) if byte < 128 else SYMBOL for byte in range(256))


@dataclass(frozen=True)
class Words:
    """The words of several texts. Text `i` has words `first[i]` to `first[i + 1]`."""

    words: pa.StringArray
    first: Indices
    data: NDArray[np.uint8]  # The texts' bytes, with a line feed after each text.
    text_starts: Indices  # This and the rest are positions in `data`.
    starts: Indices
    ends: Indices
    continuations: Indices  # Bytes that do not begin a character.

    def chars_before(self, positions: Indices) -> Indices:
        """Turn byte positions into code point positions."""
        return positions - np.searchsorted(self.continuations, positions)


def split_words(texts: pa.StringArray) -> Words:
    padded = pc.binary_join_element_wise(texts, "", "\n")
    text_starts = np.frombuffer(padded.buffers()[1], np.int32, len(texts) + 1).astype(np.intp)
    raw = padded.buffers()[2][: text_starts[-1]].to_pybytes()
    data = np.frombuffer(raw, np.uint8)
    classes, continuations = _classify(raw)
    visible = classes != SPACE
    joined = _joined_to_previous(classes, data)
    joined[continuations] = visible[continuations]

    starts = np.flatnonzero(visible & ~joined)
    ends = np.flatnonzero(visible[:-1] & ~joined[1:]) + 1
    offsets = np.zeros(len(starts) + 1, np.int32)
    np.cumsum(ends - starts, out=offsets[1:])
    letters = (data * visible).tobytes().translate(None, b"\0")
    words = pa.StringArray.from_buffers(len(starts), pa.py_buffer(offsets), pa.py_buffer(letters))
    return Words(words, np.searchsorted(starts, text_starts), data, text_starts, starts, ends, continuations)


def _classify(raw: bytes) -> tuple[NDArray[np.uint8], Indices]:
    """Give each byte the class of its character. Also returns where the continuation bytes are."""
    data = np.frombuffer(raw, np.uint8)
    classes = np.frombuffer(raw.translate(_BYTE_CLASSES), np.uint8).copy()
    high = np.flatnonzero(data >= 0x80)
    leading = data[high] >= 0xC0
    codes = np.frombuffer(data[high].tobytes().decode().encode("utf-32-le"), np.uint32)
    distinct, which = np.unique(codes, return_inverse=True)
    known = np.array([_class_of(chr(code)) for code in distinct], np.uint8)
    classes[high] = known[which][np.cumsum(leading) - 1]
    return classes, high[~leading]


def _joined_to_previous(classes: NDArray[np.uint8], data: NDArray[np.uint8]) -> NDArray[np.bool_]:
    # Position -1 wraps to the final line feed, which is a space: the first byte needs no special case.
    inside = classes >= LETTER
    marks = np.flatnonzero((classes >= PLUS) & ~inside)
    kinds = classes[marks]

    points = marks[kinds == POINT]
    inside[points[(classes[points - 1] == DIGIT) & (classes[points + 1] == DIGIT)]] = True

    hyphens = marks[(kinds == HYPHEN) & (data[marks] & 0xC0 != 0x80)]
    after = hyphens + np.where(data[hyphens] < 0x80, 1, 3)
    bridging = inside[hyphens - 1] & inside[after]
    inside[hyphens[bridging]] = inside[after[bridging] - 1] = True

    joined = np.zeros_like(inside)
    np.logical_and(inside[1:], inside[:-1], out=joined[1:])

    pluses = marks[kinds == PLUS]
    run_starts = np.maximum.accumulate(np.where(classes[pluses - 1] == PLUS, 0, pluses))
    joined[pluses] = inside[run_starts - 1]
    return joined
