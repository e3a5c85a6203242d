"""Cut texts into words, as written.

A word is a run of letters and digits. It continues across a hyphen (IL-6), across a point, comma or caret
between digits (3.5, 10^6), and takes trailing plus signs (CD4+). Any other visible character stands alone.
The SQL macro `split_words` states the same rule for look-ups; a test checks that the two agree.
"""

import sys
import unicodedata
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from biowarehouse.text import native

Bytes = NDArray[np.uint8]
Numbers = NDArray[np.int32]

SPACE, SYMBOL, PLUS, HYPHEN, POINT, LETTER, DIGIT = range(7)
_PUNCTUATION = {"+": PLUS, "_": LETTER} | dict.fromkeys("-‐‑", HYPHEN) | dict.fromkeys(".,^", POINT)
_CATEGORIES = {"L": LETTER, "M": LETTER, "N": LETTER, "Z": SPACE, "C": SPACE}


def _class_of(char: str) -> int:
    if char in "0123456789":
        return DIGIT
    return _PUNCTUATION.get(char) or _CATEGORIES.get(unicodedata.category(char)[0], SYMBOL)


_CLASSES = np.zeros(sys.maxunicode + 1, np.uint8)  # By code point. Past ASCII, it is filled as characters are met.
_CLASSES[:128] = [_class_of(chr(code)) for code in range(128)]


@dataclass(frozen=True)
class Words:
    """The words of several texts. Text `i` has words `first[i]` to `first[i + 1]`."""

    vocabulary: pa.StringArray  # In order of first use.
    ids: Numbers
    starts: Numbers  # This and `ends` count code points from the start of the word's own text.
    ends: Numbers
    first: Numbers


def split_words(texts: pa.StringArray) -> Words:
    bounds, data = utf8_buffers(texts)
    data, bounds = data[bounds[0] : bounds[-1]], bounds - bounds[0]
    for char in set(data[data >= 0x80].tobytes().decode()):
        _CLASSES[ord(char)] = _class_of(char)

    # There is at most one word for each byte. Pages that stay unwritten take no memory.
    ids, starts, ends = (np.empty(len(data), np.int32) for _ in range(3))
    first, spellings = np.empty_like(bounds), np.empty_like(data)
    size, n_slots = -1, 1 << (len(data) >> 5 | 1023).bit_length()
    while size < 0:  # Scan again with a larger hash table if the vocabulary does not fit.
        offsets = np.empty(n_slots, np.int32)
        vocabulary = np.zeros(n_slots, np.int32), n_slots, np.empty(n_slots, np.int64), offsets, spellings
        size = native.call(_scan, data, bounds, len(texts), _CLASSES, ids, starts, ends, first, *vocabulary)
        n_slots *= 4
    buffers = (pa.py_buffer(used.copy()) for used in (offsets[: size + 1], spellings[: offsets[size]]))
    filled = slice(first[-1])
    return Words(pa.StringArray.from_buffers(size, *buffers), ids[filled], starts[filled], ends[filled], first)


def utf8_buffers(texts: pa.StringArray) -> tuple[Numbers, Bytes]:
    """Text `i` is `data[bounds[i] : bounds[i + 1]]`."""
    _, bounds, data = texts.buffers()
    return np.frombuffer(bounds, np.int32, len(texts) + 1, 4 * texts.offset), np.frombuffer(data, np.uint8)


def _scan(
    data: Bytes,
    bounds: Numbers,
    n_texts: int,
    classes: Bytes,
    ids: Numbers,
    starts: Numbers,
    ends: Numbers,
    first: Numbers,
    slots: Numbers,
    n_slots: int,
    keys: NDArray[np.int64],
    offsets: Numbers,
    spellings: Bytes,
) -> int:
    """Fill `ids`, `starts`, `ends`, `first` and the vocabulary. Return its size, or -1 if it needs more slots.

    `slots` is a hash table of word ids plus one, with 0 for an empty slot.
    Word `i` of the vocabulary has the hash `keys[i]`, and starts at `offsets[i]` in `spellings`.
    """

    def character(at: int, end: int) -> tuple[int, int]:
        """The class of the UTF-8 character at `at`, and its length in bytes."""
        if at >= end:
            return SPACE, 1
        if data[at] < 0x80:
            return classes[data[at]], 1
        width = 2 if data[at] < 0xE0 else 3 if data[at] < 0xF0 else 4
        code = data[at] & (0x7F >> width)
        for i in range(at + 1, at + width):
            code = code << 6 | data[i] & 0x3F
        return classes[code], width

    def is_same_word(word: int, start: int, length: int) -> bool:
        same = offsets[word + 1] - offsets[word] == length
        if same and length > 7:  # Up to seven bytes, the hash alone identifies a word.
            for i in range(length):
                same &= spellings[offsets[word] + i] == data[start + i]
        return same

    n_words = size = first[0] = offsets[0] = 0
    for text in range(n_texts):
        at, end = int(bounds[text]), bounds[text + 1]
        origin = at  # It advances with each UTF-8 continuation byte, so that `at - origin` counts code points.
        while at < end:
            kind, width = character(at, end)
            if kind == SPACE:
                at, origin = at + width, origin + width - 1
                continue
            start, starts[n_words], key, is_word, joins = at, at - origin, 0, kind >= LETTER, True
            while joins:
                stop, origin = at + width, origin + width - 1
                while at < stop or (kind >= LETTER and at < end and data[at] < 0x80 and classes[data[at]] == kind):
                    at, key = at + 1, key * 257 + data[at]
                previous = kind
                kind, width = character(at, end)
                if not is_word or previous == PLUS:
                    joins = is_word and kind == PLUS
                elif kind == HYPHEN:
                    joins = character(at + width, end)[0] >= LETTER
                elif kind == POINT:
                    joins = previous == DIGIT and character(at + width, end)[0] == DIGIT
                else:
                    joins = kind >= PLUS

            slot = (key * 0x1E3779B97F4A7C15 >> 32) & (n_slots - 1)
            while slots[slot] and not (
                keys[slots[slot] - 1] == key and is_same_word(slots[slot] - 1, start, at - start)
            ):
                slot = (slot + 1) & (n_slots - 1)
            if not slots[slot]:
                if 2 * size > n_slots:
                    return -1
                for i in range(at - start):
                    spellings[offsets[size] + i] = data[start + i]
                keys[size], offsets[size + 1] = key, offsets[size] + at - start
                size = slots[slot] = size + 1
            ids[n_words], ends[n_words] = slots[slot] - 1, at - origin
            n_words += 1
        first[text + 1] = n_words
    return size
