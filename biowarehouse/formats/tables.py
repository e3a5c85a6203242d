"""Tables as people save them: CSV, TSV and the like in any common encoding, and spreadsheets."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import pyarrow as pa

from biowarehouse.errors import FormatError
from biowarehouse.formats.streams import HEAD_BYTES, Member

Row = tuple[int, list[str]]
"""A line number and its cells."""

MAX_LINE_CHARS = 1 << 26
LINE = "__line__"

_SAMPLE_BYTES = 1 << 23
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]
_BATCH_CHARS = 1 << 24


def decode(sample: bytes) -> str:
    """A whole small file, or the start of a large one, as text."""
    return sample.decode(_encoding(sample), "replace").removeprefix("\ufeff")


def _encoding(sample: bytes) -> str:
    if sample.isascii():
        return "utf_8"
    import charset_normalizer  # Workers that only parse XML need not load it.

    whole = sample[: sample.rfind(b"\n") // 2 * 2] if len(sample) >= HEAD_BYTES and b"\n" in sample else sample
    whole = whole.rstrip(bytes(range(128, 256))) if len(whole) < len(sample) else whole  # No half character.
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


def is_spreadsheet(member: Member) -> bool:
    return member.head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def first_rows(member: Member) -> list[list[str]]:
    """The first rows with anything in them, for telling what a file holds. Nothing is consumed."""
    found: list[list[str]] = []
    with suppress(FormatError):
        if is_spreadsheet(member):
            source = _sheet_rows(member.peek(MAX_LINE_CHARS))
        else:
            source = _delimited_rows(io.StringIO(decode(member.head), newline=""))
        found.extend(cells for _, cells in islice(source, 50))
    return found


def rows(member: Member) -> Iterator[Row]:
    """The rows with anything in them, with cells trimmed."""
    return _sheet_rows(member.buffered().read()) if is_spreadsheet(member) else _delimited_rows(lines(member))


def _sheet_rows(data: bytes) -> Iterator[Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = (
            book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in book.sheet_names
        )
        sheet = next(filter(None, sheets), [])
    except CalamineError as error:
        raise FormatError(f"not a readable spreadsheet ({error}); save it again, or as CSV") from error
    for number, values in enumerate(sheet, 1):
        cells = [str(int(v) if isinstance(v, float) and v.is_integer() else v).strip() for v in values]
        if any(cells):
            yield number, cells


def _delimited_rows(source: Iterable[str]) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARS))
    remaining = iter(source)
    sample = list(islice(remaining, 200))
    dialects: list[dict[str, Any]] = [{"delimiter": mark, "skipinitialspace": True} for mark in "\t;,|"]
    dialects.insert(1, {"delimiter": "\t", "quoting": csv.QUOTE_NONE})
    reader = csv.reader(chain(sample, remaining), strict=True, **max(dialects, key=lambda d: _fit(sample, d)))
    number = 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise FormatError(f"line {number}: {error}; check the quotation marks from there on") from error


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
    remaining = rows(member)
    top = list(islice(remaining, 50))
    if not top:
        raise FormatError("the file is empty")
    at = find_header([cells for _, cells in top])
    header = top[at][1]
    if at:
        notes.append(f"line {top[at][0]} is taken as the header, and what is above it as a title")
    used = max(i for _, cells in top[at:] for i, cell in enumerate(cells[: len(header)]) if cell) + 1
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
        size += sum(map(len, cells)) + 60 * used
        if size > _BATCH_CHARS:
            yield _to_table(batch, names)
            batch, size = [], 0
    yield _to_table(batch, names)


def _distinct(header: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for i, cell in enumerate(header, 1):
        name = cell or f"column{i}"
        seen[name.lower()] += 1
        names.append(name if seen[name.lower()] == 1 else f"{name}_{seen[name.lower()]}")
    return names


def _to_table(batch: list[Row], names: list[str]) -> pa.Table:
    columns = {name: pa.array([cells[i] or None for _, cells in batch], pa.string()) for i, name in enumerate(names)}
    return pa.table({LINE: pa.array([number for number, _ in batch], pa.int64())} | columns)
