"""Write relations as the sheets of an xlsx workbook. Text stays text: none becomes a formula or a link."""

import re
from collections.abc import Mapping
from pathlib import Path

from duckdb import DuckDBPyRelation

from biowarehouse.errors import SettingError
from biowarehouse.export.outputs import mark_archive

_SHEET_ROWS = 1_048_575
_CELL_CHARS = 32_767
_SHEET_NAME_CHARS = 31
_EXACT_INTEGERS = 10**15  # A spreadsheet keeps 15 digits.
_NUMBERS = re.compile(r"boolean|u?(tiny|small|big|huge)int|u?integer|float|double|decimal")
_DATE_FORMATS = {"date": "yyyy-mm-dd", "timestamp": "yyyy-mm-dd hh:mm:ss"}


def write_workbook(sheets: Mapping[str, DuckDBPyRelation], path: Path) -> list[str]:
    """Returns notes on anything that a workbook could not hold."""
    from xlsxwriter import Workbook

    n_cut = 0
    plain = {"strings_to_formulas": False, "strings_to_urls": False, "nan_inf_to_errors": True}
    with Workbook(path, plain | {"constant_memory": True}) as book:
        for name, relation in sheets.items():
            kinds = [kind.id for kind in relation.types]
            cells = (f"#{i}" + "::VARCHAR" * _is_text(kind) + f" AS c{i}" for i, kind in enumerate(kinds, 1))
            rows = relation.select(", ".join(cells)).limit(_SHEET_ROWS + 1).materialize()
            if len(rows) > _SHEET_ROWS:
                raise SettingError(f"{name} has more rows than a worksheet's {_SHEET_ROWS:,}. Write .parquet or .csv.")
            formats = [book.add_format({"num_format": _DATE_FORMATS[k]}) if k in _DATE_FORMATS else None for k in kinds]
            sheet = book.add_worksheet(name[:_SHEET_NAME_CHARS])
            sheet.freeze_panes(1, 0)
            bold = book.add_format({"bold": True})
            for column, heading in enumerate(relation.columns):
                sheet.write_string(0, column, heading, bold)
            for row, values in enumerate(rows.iter_rows(), 1):
                for column, cell in enumerate(values):
                    if isinstance(cell, str) or (isinstance(cell, int) and abs(cell) >= _EXACT_INTEGERS):
                        sheet.write_string(row, column, str(cell)[:_CELL_CHARS])
                        n_cut += len(str(cell)) > _CELL_CHARS
                    elif formats[column] and cell and cell.year < 1900:  # A spreadsheet's dates begin then.
                        sheet.write_string(row, column, cell.isoformat())
                    else:
                        sheet.write(row, column, cell, formats[column])
    mark_archive(path)
    return [f"{n_cut:,} texts were cut to a cell's {_CELL_CHARS:,} characters. CSV keeps them whole."] * bool(n_cut)


def _is_text(kind: str) -> bool:
    return not _NUMBERS.fullmatch(kind) and kind not in _DATE_FORMATS
