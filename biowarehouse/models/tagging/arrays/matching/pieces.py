"""Cut passages into pieces: sub-word tokens, so that a mention can be part of a word such as IL6-induced or TGFβ."""

import unicodedata
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from biowarehouse.models.tagging.arrays.matching.hashes import Array, Ints, kernel
from biowarehouse.models.tagging.arrays.matching.morphology import WORD, analyse

SPACED, HYPHENED, GLUED = range(3)
"""The values of `Pieces.joint`: what separates a piece from the one before it is a space, a hyphen, or nothing."""
_SPACE, _HYPHEN, _SINGLE, _LETTER, _DIGIT = range(5)  # Character classes. Each _SINGLE is a piece by itself.
_N_COLUMNS = 8
_WORD, _START, _END, _FIRST_BYTE, _END_BYTE, _JOINT, _SENTENCE, _DOCUMENT = range(_N_COLUMNS)
_FNV_OFFSET, _FNV_PRIME = 0xCBF29CE484222325, 0x100000001B3  # Of the FNV-1a hash.


class Analysis(NamedTuple):
    """The fields of `WORD` that the tagger reads, each with an entry for every piece."""

    form: Ints
    stem: Ints
    root: Ints
    prefix: Ints
    ending: Ints
    role: Ints
    shape: Ints


class Pieces(NamedTuple):
    """Runs of letters, runs of digits, Greek letters and marks. A hyphen that follows one is not a piece."""

    data: Array  # The passages in UTF-8.
    words: Array  # A `WORD` record for each distinct piece. The fields below have an entry for every piece.
    word: Array  # Its position in `words`.
    start: Array  # In code points from the document's start.
    end: Array
    first_byte: Array
    end_byte: Array
    joint: Array  # SPACED, HYPHENED or GLUED.
    sentence: Array  # Numbered across all the passages, not within a document.
    document: Array

    def column(self, field: str) -> Ints:
        """A field of `WORD`, for each piece."""
        return np.ascontiguousarray(self.words[field])[self.word]

    def analysis(self) -> Analysis:
        return Analysis._make(map(self.column, Analysis._fields))


class Passages(NamedTuple):
    """Whole documents, each one's passages together and in order."""

    texts: pa.StringArray
    starts: Array
    documents: Array  # Numbers that rise from one document to the next.
    sentence_starts: pa.ListArray  # Within each passage.

    @classmethod
    def of(cls, texts: pa.StringArray) -> "Passages":
        """Each text as a document of one sentence."""
        zeros = np.zeros(len(texts), np.int32)
        sentences = pa.ListArray.from_arrays(np.arange(len(texts) + 1, dtype=np.int32), zeros)
        return cls(texts, zeros, np.arange(len(texts)), sentences)


def split_pieces(passages: Passages, analyse: Callable[[str], bytes] = analyse) -> Pieces:
    """`analyse` gives the `WORD` record of a piece, and is called once for each distinct one."""
    texts, sentences = passages.texts, passages.sentence_starts
    _, offsets, letters = texts.buffers()
    data = np.frombuffer(letters or b"", np.uint8)
    data.flags.writeable = False  # Otherwise numba would compile for both writable and read-only arrays.
    columns, distinct = _scan(
        data,
        np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset).astype(np.int64),
        passages.starts.astype(np.int64),
        passages.documents.astype(np.int64),
        sentences.offsets.to_numpy().astype(np.int64),
        sentences.values.to_numpy().astype(np.int64),
        _classes(),
    )
    words = np.frombuffer(b"".join(map(analyse, distinct.tobytes().decode().split("\n")[:-1])), WORD)
    return Pieces(data, words, *columns)


@cache
def _classes() -> Array:
    """The class of each code point below the CJK scripts. Each later character is a piece by itself."""
    by_category = {"L": _LETTER, "M": _LETTER, "Z": _SPACE, "C": _SPACE}
    classes = np.array(
        [by_category.get(unicodedata.category(chr(code))[0], _SINGLE) for code in range(0x3001)], np.uint8
    )
    classes[ord("0") : ord("9") + 1] = _DIGIT
    classes[ord("Α") : ord("ω") + 1] = _SINGLE
    classes[[ord(hyphen) for hyphen in "-‐‑–_"]] = _HYPHEN
    return classes


@kernel
def _character(data: Array, at: int, classes: Array) -> tuple[int, int]:
    """The class and the size of a character of several bytes."""
    size = 2 if data[at] < 0xE0 else 3 if data[at] < 0xF0 else 4
    code = data[at] & 0x7F >> size
    for i in range(at + 1, at + size):
        code = code << 6 | data[i] & 0x3F
    return (classes[code] if code < len(classes) else _SINGLE), size


@kernel
def _scan(
    data: Array,
    offsets: Ints,
    origins: Ints,
    documents: Ints,
    first_sentences: Ints,
    sentence_starts: Ints,
    classes: Array,
) -> tuple[Array, Array]:
    """The columns of `Pieces` from `word` on, and the distinct pieces with a line feed after each."""
    most = offsets[-1] - offsets[0] + 1
    columns, keys = np.empty((_N_COLUMNS, most), np.int32), np.empty(most, np.uint64)
    n = 0
    for passage in range(len(origins)):
        at, char, joint, before, sentence = offsets[passage], 0, SPACED, _SPACE, first_sentences[passage]
        while at < offsets[passage + 1]:
            kind, size = classes[data[at]], 1
            if data[at] >= 0x80:
                kind, size = _character(data, at, classes)
            if kind == _HYPHEN and joint != GLUED:
                kind = _SINGLE
            if kind <= _HYPHEN:
                joint = SPACED if kind == _SPACE else HYPHENED
            else:
                if kind != before or kind == _SINGLE:
                    while sentence + 1 < first_sentences[passage + 1] and sentence_starts[sentence + 1] <= char:
                        sentence += 1
                    columns[_START, n], columns[_FIRST_BYTE, n], columns[_JOINT, n] = origins[passage] + char, at, joint
                    columns[_SENTENCE, n], columns[_DOCUMENT, n], keys[n] = sentence, documents[passage], _FNV_OFFSET
                    n += 1
                key, first = keys[n - 1], at
                while at < first + size or (
                    kind == _LETTER and at < offsets[passage + 1] and ord("a") <= data[at] <= ord("z")
                ):
                    key = (key ^ np.uint64(data[at])) * np.uint64(_FNV_PRIME)
                    at += 1
                char, at, joint = char + at - first - size, at - size, GLUED
                keys[n - 1] = key
                columns[_END, n - 1], columns[_END_BYTE, n - 1] = origins[passage] + char + 1, at + size
            at, char, before = at + size, char + 1, kind
    distinct = _number_words(data, keys[:n].view(np.int64), columns[_FIRST_BYTE], columns[_END_BYTE], columns[_WORD])
    return columns[:, :n], distinct


@kernel
def _number_words(data: Array, keys: Ints, starts: Array, ends: Array, numbers: Array) -> Array:
    """Fill `numbers` with each piece's place among the distinct ones, and return those as lines of UTF-8."""
    slots = np.full((1 << 12, 2), -1, np.int64)  # A hash table of keys and their numbers.
    letters, size, n = np.empty(2 * len(data) + 1, np.uint8), 0, 0
    for i, key in enumerate(keys):
        slot = _slot(slots, key)
        if slots[slot, 1] < 0:
            slots[slot, 0], slots[slot, 1] = key, n
            for at in range(starts[i], ends[i]):
                letters[size] = data[at]
                size += 1
            letters[size], size, n = ord("\n"), size + 1, n + 1
        numbers[i] = slots[slot, 1]
        if 2 * n > len(slots):
            full, slots = slots, np.full((4 * len(slots), 2), -1, np.int64)
            for old in range(len(full)):
                if full[old, 1] >= 0:
                    slot = _slot(slots, full[old, 0])
                    slots[slot, 0], slots[slot, 1] = full[old, 0], full[old, 1]
    return letters[:size]


@kernel
def _slot(slots: Array, key: int) -> int:
    slot = (key ^ key >> 32) & len(slots) - 1
    while slots[slot, 1] >= 0 and slots[slot, 0] != key:
        slot = slot + 1 & len(slots) - 1
    return slot
