"""Tables as people save them: CSV, TSV and the like in any common encoding, and spreadsheets."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any, TypeVar

import pyarrow as pa

from biowarehouse.errors import FormatError
from biowarehouse.formats.streams import HEAD_BYTES, MAX_WHOLE_BYTES, Member, Readable
from biowarehouse.formats.workbooks import is_spreadsheet, sheet_rows

T = TypeVar("T")
Row = tuple[int, list[str]]
"""A line number and its cells."""

MAX_LINE_CHARS = 1 << 26
MAX_SEPARATORS = 4_000_000  # In a row, quoted ones included.
MAX_COLUMNS = 100_000
LINE = "__line__"

_SAMPLE_BYTES = 1 << 23
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
_BATCH_CHARS = 1 << 24


def decode(sample: bytes) -> str:
    """A whole small file, or the start of a large one, as text."""
    return sample.decode(_encoding(sample), "replace").removeprefix("\ufeff")


def _encoding(sample: bytes) -> str:
    with suppress(UnicodeDecodeError):
        codecs.utf_8_decode(sample, "strict", len(sample) not in (HEAD_BYTES, _SAMPLE_BYTES))  # A start may be cut.
        return "utf_8"
    import charset_normalizer  # Workers that only parse XML need not load it.

    whole = sample[: sample.rfind(b"\n") // 2 * 2] if len(sample) >= HEAD_BYTES and b"\n" in sample else sample
    if re.search(rb"\xc3[\x80-\xbf]|\xe2\x80[\x80-\xbf]", whole) and b"\0" not in whole:
        return "utf_8"  # With a stray byte, it would otherwise pass for Windows-1252, and be garbled in silence.
    found = charset_normalizer.from_bytes(whole, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    return next((name for name in _ENCODINGS if any(name in match.could_be_from_charset for match in found)), "utf_8")


def lines(member: Member) -> Iterator[str]:
    """A text file's lines, with their endings."""
    text = io.TextIOWrapper(member.buffered(), _encoding(member.peek(_SAMPLE_BYTES)), "surrogateescape", newline="")
    for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_CHARS), ""), 1):
        if len(line) == MAX_LINE_CHARS:
            raise FormatError(f"line {number}: longer than the limit of {MAX_LINE_CHARS:,} characters")
        if "\0" in line or (not line.isascii() and re.search("[\udc80-\udcff]", line)):
            raise FormatError(f"line {number}: not text in the encoding of the lines before; save it as UTF-8")
        yield line.removeprefix("\ufeff") if number == 1 else line


def as_utf8(member: Member) -> Readable:
    """A text file's bytes, for a parser that knows one encoding. Reading may raise UnicodeError."""
    encoding = _encoding(member.peek(_SAMPLE_BYTES))
    if encoding != "utf_8":
        return codecs.EncodedFile(member.buffered(), "utf_8", encoding)
    member.read(len(codecs.BOM_UTF8) * member.head.startswith(codecs.BOM_UTF8))
    return member


def whole_text(member: Member) -> str:
    """A text that is needed in one piece."""
    return "".join(lines(Member(member.path, member.name, io.BytesIO(member.whole()))))


def first_rows(member: Member) -> list[list[str]]:
    """The first rows with anything in them, for telling what a file holds. Nothing is consumed."""
    found: list[list[str]] = []
    with suppress(FormatError):
        if is_spreadsheet(member):
            source = sheet_rows(member.peek(MAX_WHOLE_BYTES), member.sheet, [])
        else:
            source = _delimited_rows(_head_lines(member))
        found.extend(cells for _, cells in islice(source, 50))
    return found


def rows(member: Member, notes: list[str] | None = None) -> Iterator[Row]:
    """The rows with anything in them, with cells trimmed."""
    if is_spreadsheet(member):
        return sheet_rows(member.whole(), member.sheet, [] if notes is None else notes)
    return _delimited_rows(lines(member))


def _delimited_rows(source: Iterable[str]) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARS))
    remaining = iter(source)
    sample = _take(remaining, 200, len)
    dialect, number = _dialect(sample), 1

    def metered() -> Iterator[str]:
        """Quotation marks let a row run over any number of lines."""
        size = n_separators = 0
        for at, line in enumerate(chain(sample, remaining), 1):
            size, n_separators = (0, 0) if at == number else (size, n_separators)
            size, n_separators = size + len(line), n_separators + line.count(dialect["delimiter"])
            if size > MAX_LINE_CHARS or n_separators > MAX_SEPARATORS:
                raise csv.Error(f"past the limit of {MAX_LINE_CHARS:,} characters or {MAX_SEPARATORS:,} separators")
            yield line

    reader = csv.reader(metered(), strict=True, **dialect)
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise FormatError(f"line {number}: {error}; check the quotation marks from there on") from error


def _take(items: Iterator[T], count: int, size: Callable[[T], int]) -> list[T]:
    """Take the first items, or fewer if they are large."""
    taken, total = [], 0
    for item in islice(items, count):
        taken.append(item)
        if (total := total + size(item)) > _BATCH_CHARS:
            break
    return taken


def _dialect(sample: list[str]) -> dict[str, Any]:
    dialects: list[dict[str, Any]] = [{"delimiter": mark, "skipinitialspace": True} for mark in "\t;,|"]
    dialects.insert(1, {"delimiter": "\t", "quoting": csv.QUOTE_NONE})
    starts = [line[:MAX_SEPARATORS] for line in sample]
    return max(dialects, key=lambda dialect: _fit(starts, dialect))


def separator(member: Member) -> str:
    """What stands between a table's cells; nothing, in a spreadsheet."""
    return "" if is_spreadsheet(member) else _dialect(list(islice(_head_lines(member), 200)))["delimiter"]


def _head_lines(member: Member) -> Iterator[str]:
    return io.StringIO(decode(member.head), newline="")


def _fit(sample: list[str], dialect: dict[str, Any]) -> tuple[bool, float]:
    """Whether a dialect finds columns at the top, and the share of rows that it gives the same width."""
    widths: list[int] = []
    try:
        widths.extend(len(cells) for cells in csv.reader(sample, strict=True, **dialect) if cells)
    except csv.Error as error:
        if "end of data" not in str(error):  # The sample may well stop inside a quoted cell.
            widths += [1] * (len(sample) - len(widths))
    width, count = max(Counter(widths).items(), key=lambda found: found[::-1], default=(1, 0))
    return width > 1, count / max(len(widths), 1)


def find_header(top: list[list[str]]) -> int:
    """The index of the header among a table's first rows: title rows above it fill few of the columns."""
    filled = [sum(map(bool, cells)) for cells in top]
    widest = max(filled, default=0)
    is_wide = [count == widest or (count > 1 and count * 2 > widest) for count in filled]
    is_indexed = [not cells[0] and count == widest - 1 for cells, count in zip(top, filled, strict=True)]  # By pandas.
    return next((i for i in range(len(top)) if is_wide[i] or is_indexed[i]), 0)


def column_key(name: str) -> str:
    """A column's name without case, spaces or punctuation, for matching."""
    return re.sub(r"[\W_]+", "", name.lower())


def header_keys(top: list[list[str]]) -> set[str]:
    return set(map(column_key, top[find_header(top)])) if top else set()


def read_batches(member: Member, notes: list[str]) -> Iterator[pa.Table]:
    """A table with a header, as text columns after a column of line numbers. Empty cells are null."""
    remaining = rows(member, notes)
    top = _take(remaining, 50, lambda row: _size(row[1]))
    if not top:
        raise FormatError("the file is empty")
    at = find_header([cells for _, cells in top])
    header = top[at][1]
    if at:
        notes.append(f"line {top[at][0]} is taken as the header, and what is above it as a title")
    used = max(i for _, cells in top[at:] for i, cell in enumerate(cells[: len(header)]) if cell) + 1
    if used > MAX_COLUMNS:
        raise FormatError(
            f"line {top[at][0]}: past the limit of {MAX_COLUMNS:,} columns; make the table long, not wide"
        )
    names = _distinct(header[:used])
    batch: list[Row] = []
    size = 0
    for number, cells in chain(top[at + 1 :], remaining):
        if any(cells[used:]):
            raise FormatError(
                f"line {number}: {len(cells)} cells, but the header on line {top[at][0]} has {used}; "
                "quote cells that contain the separator"
            )
        batch.append((number, cells + [""] * (used - len(cells))))
        size += _size(batch[-1][1])
        if size > _BATCH_CHARS:
            yield _to_table(batch, names)
            batch, size = [], 0
    yield _to_table(batch, names)


def _size(cells: list[str]) -> int:
    """About how many bytes they take."""
    return sum(map(len, cells)) + 60 * len(cells)


def _distinct(header: list[str]) -> list[str]:
    taken, repeats = {LINE}, Counter[str]()
    names = []
    for i, cell in enumerate(header, 1):
        name = stem = cell or f"column{i}"
        while name.lower() in taken:
            repeats[stem.lower()] += 1
            name = f"{stem}_{repeats[stem.lower()] + 1}"
        taken.add(name.lower())
        names.append(name)
    return names


def _to_table(batch: list[Row], names: list[str]) -> pa.Table:
    columns = {name: pa.array([cells[i] or None for _, cells in batch], pa.string()) for i, name in enumerate(names)}
    return pa.table({LINE: pa.array([number for number, _ in batch], pa.int64())} | columns)
