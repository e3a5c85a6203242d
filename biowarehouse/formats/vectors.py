"""Word vector files: word2vec text and binary, GloVe text, and fastText's .vec."""

import codecs
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from biowarehouse.errors import FormatError
from biowarehouse.formats.streams import Member

Batch = tuple[list[str], NDArray[np.float32]]

MAX_DIM = 100_000
MAX_WORD_BYTES = 10_000

_BATCH_BYTES = 1 << 24
_FASTTEXT_MODEL = (793712314).to_bytes(4, "little")
_NUMBER = rb"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_HEADER = re.compile(rb"\s*(\d{1,12})[ \t]+([1-9]\d{0,5})[ \t]*\r?\n")
_TEXT_ROW = re.compile(rb"\s*\S+(?:[ \t]+%b){2,}[ \t]*(?:\r?\n|\Z)" % _NUMBER)


def is_vectors(head: bytes) -> bool:
    head = head.removeprefix(codecs.BOM_UTF8)
    return bool(head.startswith(_FASTTEXT_MODEL) or _HEADER.match(head) or _TEXT_ROW.match(head))


def read_vectors(member: Member) -> Iterator[Batch]:
    """Stream a file's words and vectors in order. A word that is only white space is given as "".

    Damage raises FormatError with the line, or the word's number.
    """
    if member.head.startswith(_FASTTEXT_MODEL):
        raise FormatError("this is a fastText .bin model, not a list of vectors; ingest its .vec file")
    head = member.head.removeprefix(codecs.BOM_UTF8)
    header = _HEADER.match(head)
    start = header.end() if header else 0
    member.read(len(member.head) - len(head) + start)
    if header:
        promised, dim = int(header[1]), int(header[2])
    else:
        first = re.search(rb"(?m)^\S.*", head)  # The word of an indented line may be blank.
        promised, dim = None, len((first[0] if first else head.lstrip().partition(b"\n")[0]).split()) - 1
    if not 0 < dim <= MAX_DIM:
        raise FormatError(f"line 1: expected a word and from 1 to {MAX_DIM:,} numbers")

    # Text has only printable bytes after each word. Floats may pass for that on a line or two, but not on most.
    sample = head[start:].strip().split(b"\n")[:9]
    is_text = not header or 2 * sum(bool(re.fullmatch(rb"\S*[ \t][\t\r -~]+", line)) for line in sample) > len(sample)
    count = 0
    for batch in _read_text(member, dim, head.count(b"\n", 0, start) + 1) if is_text else _read_binary(member, dim):
        count += len(batch[0])
        yield batch
    if not count or promised not in (None, count):
        expected = "" if promised is None else f"the header promises {promised:,} vectors, but "
        raise FormatError(f"line {count + bool(header)}: {expected}the file ends after {count:,}; fetch it again")


def _read_text(member: Member, dim: int, first_line: int) -> Iterator[Batch]:
    pending = b""
    while (block := member.read(_BATCH_BYTES)) or pending:
        data = pending + block
        cut = data.rfind(b"\n") + 1 if block else len(data)
        if len(data) - cut > _BATCH_BYTES:
            raise FormatError(f"line {first_line}: longer than the limit of {_BATCH_BYTES >> 20} MB")
        lines, pending = data[:cut].replace(b"\t", b" ").split(b"\n"), data[cut:]
        yield _parse_regular(lines, dim) or _parse_each(lines, dim, first_line)
        first_line += len(lines) - 1


def _parse_regular(lines: list[bytes], dim: int) -> Batch | None:
    """The fast way, for lines that all hold a word and `dim` finite numbers."""
    rows = [line.rstrip(b" \r").partition(b" ") for line in lines if line]
    numbers = pc.split_pattern(pa.array([row[2] for row in rows], pa.binary()), b" ")
    with suppress(pa.ArrowInvalid):
        if (numbers.value_lengths().to_numpy() == dim).all():
            vectors = numbers.values.view(pa.string()).cast(pa.float32()).to_numpy().reshape(-1, dim)
            if np.isfinite(vectors).all():
                return [_word(row[0].strip()) for row in rows], vectors
    return None


def _parse_each(lines: list[bytes], dim: int, first_line: int) -> Batch:
    words, vectors = [], []
    for number, line in enumerate(lines, first_line):
        if fields := line.split():
            # Some of GloVe's own words contain spaces. A number there means that the row is too long.
            parts, values = fields[:-dim], fields[-dim:]
            is_blank = len(fields) == dim and line[:1].isspace() and re.fullmatch(_NUMBER, fields[0])
            if not (parts or is_blank) or any(re.fullmatch(_NUMBER, part) for part in parts[1:]):
                raise FormatError(f"line {number}: {len(fields) - 1} values, not {dim}; repair or remove the line")
            bad = next((v for v in values if not re.fullmatch(_NUMBER, v) or abs(float(v)) > 3.4e38), None)
            if bad:
                raise FormatError(f"line {number}: {_word(bad[:40])!r} is not a finite number; repair the line")
            words.append(_word(b" ".join(parts)))
            vectors.append(list(map(float, values)))
    return words, np.array(vectors, np.float32).reshape(-1, dim)


def _read_binary(member: Member, dim: int) -> Iterator[Batch]:
    size, pending, count = 4 * dim, b"", 0
    while block := member.read(_BATCH_BYTES):
        data, at, words, values = pending + block, 0, [], []
        while 0 <= (space := data.find(b" ", at, at + MAX_WORD_BYTES)) < len(data) - size:
            word = data[at:space].strip()
            # The word may itself be a space. Then the newline after its vector comes one byte later.
            if not word and data[space + 1] == ord(" ") and data[space + 1 + size : space + 3 + size].find(b"\n") == 1:
                space += 1
            words.append(_word(word and data[at:space].lstrip(b"\n")))
            at = space + 1 + size
            values.append(data[space + 1 : at])
        vectors = np.frombuffer(b"".join(values), "<f4").reshape(-1, dim)
        for row in np.flatnonzero(~np.isfinite(vectors).all(axis=1))[:1]:
            raise FormatError(
                f"word {count + row + 1:,} ({words[row]!r}) has a value that is not finite; fetch it again"
            )
        count, pending = count + len(words), data[at:]
        yield words, vectors
        if len(pending) > MAX_WORD_BYTES + size:
            break
    if pending.strip():
        raise FormatError(f"word {count + 1:,} is cut short or damaged; fetch the file again")


def _word(raw: bytes) -> str:
    return raw.decode(errors="replace")  # word2vec cuts long words in mid-character.


def write_vectors(file: BinaryIO, batches: Iterable[Batch], count: int, dim: int, *, binary: bool) -> None:
    """Write word2vec's format, in which a word cannot hold a space: any becomes an underscore."""
    file.write(f"{count} {dim}\n".encode())
    for words, vectors in batches:
        if binary:
            rows = [vector.tobytes() for vector in vectors.astype("<f4")]
        else:
            numbers = pa.array(vectors.ravel()).cast(pa.string())
            listed = pa.FixedSizeListArray.from_arrays(numbers, dim).cast(pa.list_(pa.string()))
            rows = pc.binary_join(listed, " ").view(pa.binary()).to_pylist()
        file.writelines(b"%b %b\n" % (w.replace(" ", "_").encode(), row) for w, row in zip(words, rows, strict=True))
