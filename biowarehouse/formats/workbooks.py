"""The cells of a spreadsheet, as text."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from biowarehouse.errors import FormatError, unknown
from biowarehouse.formats.streams import ARCHIVE_ERRORS, Member

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

MAX_UNPACKED_BYTES = 1 << 30

_COVER_LINES = 10


def is_spreadsheet(member: Member) -> bool:
    return member.head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def sheet_rows(data: bytes, chosen: str | None, notes: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Each row with anything in it, after its number."""
    from python_calamine import CalamineError, CalamineWorkbook

    with suppress(*ARCHIVE_ERRORS), zipfile.ZipFile(io.BytesIO(data)) as archive:  # calamine reports any damage.
        if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise FormatError(f"unpacked, it exceeds the limit of {MAX_UNPACKED_BYTES >> 20:,} MB; save it as CSV")
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if chosen and chosen not in book.sheet_names:
            raise unknown("sheet", chosen, book.sheet_names)
        sheet = book.get_sheet_by_name(chosen, load_merged_cells=False) if chosen else _main_sheet(book, notes)
        merged = _merged_down(book, sheet.name) if sheet else {}
    except (CalamineError, OSError) as error:
        raise FormatError(f"not a readable spreadsheet ({error}); save it again, or as CSV") from error
    first_column = sheet.start[1] if sheet and sheet.start else 0
    carried: dict[int, tuple[int, str]] = {}  # By column, the last row of a merged cell and its text.
    for row, values in enumerate(sheet.iter_rows() if sheet and sheet.height else ()):
        if values.count("") < len(values):
            cells = [str(int(v) if isinstance(v, float) and v.is_integer() else v).strip() for v in values]
            for at, (last_row, text) in carried.items():
                cells[at] = cells[at] or (text if row <= last_row else "")
            for column, last_row in merged.get(row, ()):
                # A number is not repeated, as its column's sum would grow.
                if 0 <= (at := column - first_column) < len(cells) and not isinstance(values[at], float | int):
                    carried[at] = (last_row, cells[at])
            if any(cells):
                yield row + 1, cells


def _merged_down(book: "CalamineWorkbook", name: str) -> dict[int, list[tuple[int, int]]]:
    """By first row, the column and last row of each cell that is merged with those below it."""
    from python_calamine import MergedCellsNotSupported

    merged = defaultdict(list)
    with suppress(MergedCellsNotSupported):
        for (top, left), (bottom, right) in book.get_sheet_by_name(name, load_merged_cells=True).merged_cell_ranges:
            if left == right:
                merged[top].append((left, bottom))
    return merged


def _main_sheet(book: "CalamineWorkbook", notes: list[str]) -> "CalamineSheet | None":
    """The first visible one with anything in it, unless that is a few lines of text before a table."""
    from python_calamine import SheetVisibleEnum

    visible = (sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible)
    filled = (sheet for name in visible if (sheet := book.get_sheet_by_name(name, load_merged_cells=False)).height)
    first, second = next(filled, None), next(filled, None)
    if not first or not second:
        return first
    main = second if first.width == 1 < second.width and first.height <= _COVER_LINES else first
    notes.append(f"of the sheets {', '.join(book.sheet_names)}, only {main.name} is read; --set sheet= names another")
    return main
