"""Tables as people save them: CSV, TSV and the like in any common encoding, and spreadsheets."""

import codecs
import csv
import io
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import TypeVar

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
_MAX_SWALLOWED_ROWS = 50
_FENCE = re.compile(r"```\w*")  # Around a table that was copied from Markdown.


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
    matches = charset_normalizer.from_bytes(whole, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    return next((name for name in _ENCODINGS if any(name in match.could_be_from_charset for match in matches)), "utf_8")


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
    top: list[list[str]] = []
    with suppress(FormatError):
        if is_spreadsheet(member):
            source = sheet_rows(member.peek(MAX_WHOLE_BYTES), member.sheet, [])
        else:
            source = _delimited_rows(_head_lines(member), [])
        top.extend(cells for _, cells in islice(source, 50))
    return top


def rows(member: Member, notes: list[str] | None = None) -> Iterator[Row]:
    """The rows with anything in them, with cells trimmed."""
    notes = [] if notes is None else notes
    if is_spreadsheet(member):
        return sheet_rows(member.whole(), member.sheet, notes)
    return _delimited_rows(lines(member), notes)


def _delimited_rows(source: Iterable[str], notes: list[str]) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARS))
    remaining = iter(source)
    sample = _take(remaining, 200, len)
    records = _Records(chain(sample, remaining), *_layout(sample))
    for number, cells in records:
        if any(cells := [cell.strip() for cell in cells]) and not (len(cells) == 1 and _FENCE.fullmatch(cells[0])):
            yield number, cells
    if records.first_stray_quote_line:
        notes.append(
            f"quotation marks that enclose no whole cell, as on line {records.first_stray_quote_line}, are kept as text"
        )


class _Records:
    """The rows of delimited text. Many programs never quote, so a cell may begin with a quotation mark of its own."""

    def __init__(self, source: Iterator[str], separator: str, width: int) -> None:
        self._source, self._separator, self._width = source, separator, width
        self._row: list[str] = []  # The lines of the row that is being read.
        self._unread = deque[str]()
        self.first_stray_quote_line = 0

    def __iter__(self) -> Iterator[Row]:
        number = 1
        while True:
            try:
                for cells in csv.reader(self._lines(), strict=True, delimiter=self._separator, skipinitialspace=True):
                    if len(self._row) > 1 and self._has_swallowed_full_rows():
                        break
                    yield number, cells
                    number += len(self._row)
                    self._row.clear()
                else:
                    return
            except csv.Error as error:
                if not self._has_stray_quote(error):
                    raise FormatError(f"line {number}: {error}; check the quotation marks from there on") from error
            yield number, self._row[0].split(self._separator)
            self.first_stray_quote_line = self.first_stray_quote_line or number
            number += 1
            self._unread.extendleft(reversed(self._row[1:]))
            self._row.clear()

    def _lines(self) -> Iterator[str]:
        """Quotation marks let a row run over any number of lines."""
        size = n_separators = 0
        while line := self._unread.popleft() if self._unread else next(self._source, ""):
            size, n_separators = (size, n_separators) if self._row else (0, 0)
            size, n_separators = size + len(line), n_separators + line.count(self._separator)
            self._row.append(line)
            if size > MAX_LINE_CHARS or n_separators > MAX_SEPARATORS:
                raise csv.Error(f"past the limit of {MAX_LINE_CHARS:,} characters or {MAX_SEPARATORS:,} separators")
            if len(self._row) == _MAX_SWALLOWED_ROWS and self._has_swallowed_rows():
                raise csv.Error("a quotation mark is not closed")
            yield line

    def _has_swallowed_rows(self) -> bool:
        """Whether an open quotation mark has taken in other rows. Tabs are rare inside a cell, but commas are not."""
        filled = [line for line in self._row if line.strip()]
        return self._separator == "\t" and len(filled) > 1 and 10 * sum("\t" in f for f in filled) > 9 * len(filled)

    def _has_swallowed_full_rows(self) -> bool:
        return self._has_swallowed_rows() and all(
            line.count("\t") + 1 == self._width for line in self._row if line.strip()
        )

    def _has_stray_quote(self, error: csv.Error) -> bool:
        """Whether the error comes from a quotation mark that is plain text. If not, the file is damaged."""
        if "limit" in str(error):
            return False
        is_one_line = not any(map(str.strip, self._row[1:]))
        if self._separator == "\t":
            return is_one_line or self._width == 1 or self._has_swallowed_rows()
        return is_one_line and "end of data" not in str(error) and self._row[0].count(self._separator) < self._width


def _take(items: Iterator[T], count: int, size: Callable[[T], int]) -> list[T]:
    """Take the first items, or fewer if they are large."""
    taken, total = [], 0
    for item in islice(items, count):
        taken.append(item)
        if (total := total + size(item)) > _BATCH_CHARS:
            break
    return taken


def _layout(sample: list[str]) -> tuple[str, int]:
    """The separator that finds columns and gives most rows one width, and that width."""
    starts = [line[:MAX_SEPARATORS] for line in sample]
    unquoted = [line.count("\t") + 1 for line in starts if line.strip("\r\n")]
    choices = [("\t", unquoted), *((mark, _widths(starts, mark)) for mark in "\t;,|")]
    fits = []
    for mark, widths in choices:
        width, count = max(Counter(widths).items(), key=lambda item: item[::-1], default=(1, 0))
        fits.append(((width > 1, count / max(len(widths), 1)), mark, width))
    return max(fits, key=lambda fit: fit[0])[1:]


def _widths(sample: list[str], mark: str) -> list[int]:
    reader, widths = csv.reader(sample, strict=True, delimiter=mark, skipinitialspace=True), list[int]()
    while reader.line_num < len(sample):
        try:
            widths.extend(len(cells) for cells in reader if cells)
        except csv.Error as error:
            if "end of data" not in str(error):  # The sample may well stop inside a quoted cell.
                plain = sample[reader.line_num - 1].count(mark) + 1
                widths.append(plain if plain in widths else 1)
    return widths


def separator(member: Member) -> str:
    """What stands between a table's cells; nothing, in a spreadsheet."""
    return "" if is_spreadsheet(member) else _layout(list(islice(_head_lines(member), 200)))[0]


def _head_lines(member: Member) -> Iterator[str]:
    return io.StringIO(decode(member.head), newline="")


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
    if numbers := [cell for cell in header if re.fullmatch(r"-?\d+\.\d+|\d{4}-\d\d-\d\d", cell)]:
        notes.append(f"line {top[at][0]} is taken as the header, though it has {numbers[0]!r}; add one if it is data")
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
