"""Collect a table's numbers, in memory that grows only with those that are not zero."""

import math
import re
from array import array
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from biowarehouse.errors import FormatError
from biowarehouse.formats.taxon_columns import is_stated

_ZEROS = frozenset({"", "0", "0.0", "0.00", "0.00000"})
_PADDING = re.compile(r"[\s%']")
_GROUPED = re.compile(r"[1-9]\d{0,2}((,\d{3})+(\.\d+)?|(\.\d{3}){2,}(,\d+)?|\.\d{3},\d+)")
_NUMBER = re.compile(r"(?i)[-+]?([\d.,]*\d|\d[\d.,]*)(e[-+]?\d+)?")


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(_PADDING.sub("", cell)))


def is_blank(cell: str) -> bool:
    """Whether it stands for no amount, as NA and a dash do."""
    return not is_stated(cell) and not cell.endswith("!")  # A spreadsheet's #DIV/0! is a fault.


class Amounts:
    """A matrix that is built a row at a time, from cells of text."""

    def __init__(self, columns: Sequence[str]) -> None:
        self._columns = columns
        self._values, self._indices, self._bounds = array("d"), array("i"), array("q", [0])
        self._thousands = array("q")  # Where "1,234" was taken for 1234.
        self._has_decimal_commas = False
        self._dotted: str | None = None  # Where "1.234" was first met.
        self._has_other_decimals = False

    def add_row(self, line: int, cells: Sequence[str]) -> None:
        for column, cell in [(column, cell) for column, cell in enumerate(cells) if cell not in _ZEROS]:
            try:
                value = float(cell)
            except ValueError:
                value = math.nan
            if not 0 <= value < math.inf:
                value = self._odd_value(cell, f"line {line}, column {self._columns[column]!r}")
            elif not self._has_other_decimals and "." in cell:
                self._note_point(cell, line)
            if value:
                self._values.append(value)
                self._indices.append(column)
        self._bounds.append(len(self._values))

    def _note_point(self, cell: str, line: int) -> None:
        if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", cell):
            self._dotted = self._dotted or f"line {line}: {cell!r}"
        else:
            self._has_other_decimals = True

    def _odd_value(self, cell: str, place: str) -> float:
        if is_blank(cell):
            return 0
        text = _PADDING.sub("", cell)
        if _GROUPED.fullmatch(text):
            if re.fullmatch(r"\d+,\d{3}", text):
                self._thousands.append(len(self._values))
            mark = next(character for character in text if not character.isdigit())
            text = text.replace(mark, "")
        elif "," in text:
            self._has_decimal_commas = True
        try:
            value = float(text.replace(",", "."))
        except ValueError:
            raise FormatError(f"{place}: {cell[:60]!r} is not a number; correct it, or remove the column") from None
        if not 0 <= value < math.inf:
            raise FormatError(f"{place}: {cell!r} is no abundance; give counts or shares, before any log transform")
        return value

    def matrix(self) -> csr_array:
        values = np.array(self._values)
        if self._has_decimal_commas:
            values[np.array(self._thousands, np.int64)] /= 1000
        shape = (len(self._bounds) - 1, len(self._columns))
        amounts = csr_array((values, np.array(self._indices), np.array(self._bounds)), shape=shape)
        may_be_grouped = self._has_decimal_commas or (amounts.sum(axis=0) > 101).any()
        if self._dotted and not self._has_other_decimals and may_be_grouped:
            raise FormatError(f"{self._dotted} may be a count with a point between its thousands; save it without")
        return amounts
