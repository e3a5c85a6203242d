"""Which sheet of a workbook a load reads, and whether an earlier load read the same one."""

import io
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from biowarehouse.errors import FormatError
from biowarehouse.formats import tables, workbooks
from biowarehouse.formats.streams import MAX_WHOLE_BYTES, Member
from biowarehouse.ingest.readings import Reading
from biowarehouse.store.parts import USER_PREFIX

Files = Callable[[Reading, str], list[Path]]


class Workbook:
    """A workbook's sheets. It peeks at the member's bytes, so create it before the member is read."""

    def __init__(self, member: Member, files: Files) -> None:
        self._data, self._chosen, self._files = member.peek(MAX_WHOLE_BYTES), member.sheet, files

    @cached_property
    def names(self) -> list[str]:
        from python_calamine import CalamineError, CalamineWorkbook

        try:
            return CalamineWorkbook.from_filelike(io.BytesIO(self._data)).sheet_names
        except (CalamineError, OSError):
            return []  # The reader says what is wrong with it.

    @cached_property
    def sheet(self) -> str | None:
        """The one that the user named, or else the one that the reader picks."""
        if self._chosen in self.names:
            return self._chosen
        picked = self._rows(self._chosen) if len(self.names) != 1 else None
        return next((name for name in self.names if picked is None or self._rows(name) == picked), None)

    def _rows(self, sheet: str | None) -> list[list[str]]:
        return [cells for _, cells in workbooks.sheet_rows(self._data, sheet, [])]

    def is_same_sheet(self, earlier: Reading) -> bool:
        """Whether an earlier reading of this workbook was of the sheet that is read now."""
        if earlier.options is None:
            return len(self.names) < 2 or self._best_matches_stored_rows(earlier)
        is_renamed = earlier.sheet not in self.names and "sheet" not in earlier.options and not self._chosen
        return earlier.sheet == self.sheet or is_renamed

    def _best_matches_stored_rows(self, earlier: Reading) -> bool:
        """Version 1 did not record the sheet, so it is taken to be the one that has most of the stored values."""
        stored = self._stored_values(earlier)

        def likeness(sheet: str) -> tuple[int, int]:
            rows = self._rows(sheet)
            cells = {text for row in rows for cell in row for text in (cell, tables.column_key(cell), _as_stored(cell))}
            return len(stored & cells), -abs(len(rows) - 1 - earlier.n_rows)

        scores = {name: likeness(name) for name in self.names}
        best = [name for name, score in scores.items() if score == max(scores.values())]
        if self.sheet in best and len(best) > 1:
            raise FormatError(
                f"{earlier.name!r} holds one of the sheets {', '.join(best)}, and an earlier release did not record "
                "which; give another --name, or drop that one first"
            )
        return self.sheet in best

    def _stored_values(self, earlier: Reading) -> set[str]:
        values: set[str] = set()
        for table in (USER_PREFIX + earlier.name, "passages", "label_rows"):
            for rows in (pq.ParquetFile(file).read() for file in self._files(earlier, table)):
                wanted = {"passages": ["text"], "label_rows": ["taxon", "trait"]}.get(table, rows.column_names)
                values.update(wanted, *(pc.unique(rows[name].cast(pa.string())).to_pylist() for name in wanted))
        return values


def _as_stored(cell: str) -> str:
    """A date's cell may have a time of day."""
    return cell.removesuffix(" 00:00:00")
