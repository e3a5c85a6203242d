"""Find the rows of a user's table that are not data: totals, units, repeated headers and footnotes."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from biowarehouse import sql_files
from biowarehouse.formats import odd_rows
from biowarehouse.formats.accounts import Account, quote_row
from biowarehouse.formats.tables import LINE, Row
from biowarehouse.formats.taxon_columns import is_stated
from biowarehouse.ingest.load import Load
from biowarehouse.ingest.staging import Staged
from biowarehouse.store.connection import Connection, column, rows
from biowarehouse.store.quoting import identifier, literal

Numbers = NDArray[np.float64]

_COLUMNS = 60  # The first ones are enough to judge a row by.
_LABEL_COLUMNS = 3
_EDGE_ROWS = 50
_MAX_NOTES = 10
_MAX_CANDIDATES = 10_000
_TRUE_SUM = "sum of several numbers other than 0"


def without_non_data(load: Load, table: Staged, account: Account, *, of_labels: bool = False) -> Staged:
    """The table without such rows, each of which `account` names. A doubtful row stays, with a note.

    `of_labels` is for a table of species, where no real row can be the sum of the others.
    """
    if not table.is_text or load.request.options.get("rows") == "all":
        return table
    finder = _NonDataFinder(load.db, table, of_labels)
    non_data = dict(finder.find())
    load.notes += finder.notes[:_MAX_NOTES]
    for line, (reason, cells) in sorted(non_data.items()):
        account.leave_out(reason, example=quote_row(line, cells))
    if not non_data:
        return table
    return replace(table, source=f"(FROM {table.source} WHERE {LINE} NOT IN ({', '.join(map(str, non_data))}))")


@dataclass
class _Evidence:
    """How a row's numbers compare with those of the other rows."""

    n_numbers: int = 0
    matches: Counter[str] = field(default_factory=Counter)  # By statistic, the numbers that equal their column's.

    @property
    def is_sum(self) -> bool:
        return self.matches[_TRUE_SUM] > 0 and self.matches["sum"] == self.n_numbers

    def supports(self, statistic: str) -> bool:
        """A row of totals often has a mean or a gap here and there, so not every number must fit."""
        is_enough_at_half = statistic == "sum" and self.matches[_TRUE_SUM] > 0
        return 2 * self.matches[statistic] + is_enough_at_half > self.n_numbers


class _NonDataFinder:
    def __init__(self, db: Connection, table: Staged, of_labels: bool) -> None:
        self._of_labels, self.notes = of_labels, list[str]()
        self._db, self._source, self._header = db, table.source, table.columns[:_COLUMNS]
        self._names = list(map(identifier, self._header))
        self._has_more_columns = len(table.columns) > _COLUMNS
        self._top = self._rows(f"ORDER BY {LINE} LIMIT {_EDGE_ROWS}")
        self._bottom = self._rows(f"ORDER BY {LINE} DESC LIMIT {_EDGE_ROWS}")

    def _rows(self, clause: str) -> list[Row]:
        # The lines come first, so that no long text is sorted.
        lines = column(self._db, f"SELECT {LINE} FROM {self._source} {clause}")
        starts = ", ".join(f"coalesce(left({name}, 200), '')" for name in self._names)
        query = f"SELECT {LINE}, {starts} FROM {self._source} WHERE {LINE} IN ({', '.join(map(str, lines))})"
        by_line = {line: cells for line, *cells in rows(self._db, query)} if lines else {}
        return [(line, by_line[line]) for line in lines]

    def find(self) -> Iterator[tuple[int, tuple[str, list[str]]]]:
        """The line of each row to leave out, with the reason and its cells."""
        if len(self._top) < 2:
            return
        named = dict(self._named_like_totals())
        headers = dict(self._repeated_headers())
        typical = [cells for line, cells in self._top[1:-1] if line not in named and line not in headers]
        holds_values = _holds_values(typical or [cells for _, cells in self._top[1:]])
        units = dict(self._units(holds_values))
        footnotes = dict(self._footnotes(holds_values))
        for reason, left_out in (("of units", units), ("repeating the header", headers), ("of notes", footnotes)):
            yield from ((line, (reason, cells)) for line, cells in left_out.items())

        excluded = {*units, *headers, *footnotes}
        named = {line: cells for line, cells in sorted(named.items()) if line not in excluded}
        for line, cells in self._totals(named, excluded, holds_values):
            yield line, ("of totals", cells)

    def _totals(self, named: dict[int, list[str]], excluded: set[int], holds_values: list[bool]) -> Iterator[Row]:
        """The rows labelled as totals whose numbers confirm it, and the last row if it is an unlabelled total."""
        last = next(((line, cells) for line, cells in self._bottom if line not in excluded and line not in named), None)
        labels = {line: _label_column(cells) for line, cells in named.items()}
        statistics = {line: odd_rows.statistic_named(named[line][at]) for line, at in labels.items()}
        evidence = self._evidence(statistics, last[0] if last else None, excluded)
        for line, cells in named.items():
            seen, statistic, at = evidence[line], statistics[line], labels[line]
            is_at_end = not last or line > last[0]
            # "N", "SE" and "Max" are also an element, a country and a name.
            is_confirmed = statistic and (is_at_end or statistic == "sum") and seen.supports(statistic)
            is_last_total = statistic == "sum" and is_at_end
            is_name = not statistic and re.match(r"(?i)\W*n\b", cells[at])  # "N. meningitidis", or site "N 3".
            if (seen.is_sum and not is_name) or is_confirmed or (is_last_total and holds_values[at]):
                yield line, cells
            elif statistic and is_at_end and not self._of_labels and not odd_rows.is_value(cells[at]):
                self.notes.append(f"{quote_row(line, cells)} is kept as data, as it is not the {statistic} of the rest")
        if last and (seen := evidence[last[0]]).is_sum:
            is_unnamed = not last[1][0] and all(odd_rows.is_value(cell) for cell in last[1] if cell)
            if is_unnamed or (self._of_labels and seen.matches[_TRUE_SUM] > 1):
                yield last
            elif seen.matches[_TRUE_SUM] > 1:
                self.notes.append(f"{quote_row(*last)} is kept as data, though it is the sum of the rows above it")

    def _named_like_totals(self) -> Iterator[Row]:
        """The rows with a word such as "Total" in one of their first columns, or as their only text."""
        is_yes_no = _holds_values([cells for _, cells in self._top])  # In such a column, "n" means no.
        tests = (
            f"(length({name}) BETWEEN {1 + holds} AND 100 AND regexp_full_match({name}, {literal(odd_rows.SUMMARY)}))"
            for name, holds in zip(self._names, is_yes_no, strict=True)
        )
        for line, cells in self._rows(f"WHERE {' OR '.join(tests)} ORDER BY {LINE} DESC LIMIT {_MAX_CANDIDATES}"):
            texts = [cell for cell in cells if is_stated(cell) and not odd_rows.is_value(cell)]
            if _label_column(cells) < _LABEL_COLUMNS or len(texts) == 1:
                yield line, cells

    def _repeated_headers(self) -> list[Row]:
        """Files that were joined end to end leave their headers behind."""
        if len(self._names) < 2 or all(map(odd_rows.is_value, self._header)):
            return []
        pairs = zip(self._names, self._header, strict=True)
        tests = (f"coalesce({name}, 'column{i}') = {literal(cell)}" for i, (name, cell) in enumerate(pairs, 1))
        return self._rows(f"WHERE {' AND '.join(tests)} LIMIT {_MAX_CANDIDATES}")

    def _units(self, holds_values: list[bool]) -> Iterator[Row]:
        for line, cells in self._top[:-1][:2]:
            # A header's cell that is merged with the one below it stands in both.
            own = ["" if cell == name else cell for cell, name in zip(cells, self._header, strict=True)]
            if not odd_rows.is_units(own, holds_values):
                return
            yield line, cells

    def _footnotes(self, holds_values: list[bool]) -> Iterator[Row]:
        """Last rows with only a first cell, which is marked as a note, or is a phrase below numbers or dates."""
        for line, (first, *others) in self._bottom[:-1] if len(self._names) > 1 and not self._has_more_columns else ():
            is_phrase = holds_values[0] and " " in first and not odd_rows.is_value(first)
            if any(others) or not (is_phrase or odd_rows.is_footnote(first)):
                return
            yield line, [first, *others]

    def _evidence(self, named: dict[int, str | None], last: int | None, excluded: set[int]) -> dict[int, _Evidence]:
        """Compare each possible total with all the data rows, and, for subtotals, with those since the last total."""
        evidence = {line: _Evidence() for line in (*named, *([last] if last else []))}
        only_statistic = [line for line, statistic in named.items() if statistic]
        for name in self._names:
            matches: dict[int, set[str]] = {}
            for lines, values, margins in self._numbers(name):
                is_data = ~np.isin(lines, [*named, *excluded])
                data_lines, data, previous = lines[is_data], values[is_data], 0
                # A row such as "Total coliforms" may be data, and so be part of the total.
                overall = (
                    _statistics(data) + _statistics(values[~np.isin(lines, [*only_statistic, *excluded])])
                    if named
                    else []
                )
                for at in np.flatnonzero(np.isin(lines, list(evidence))):
                    line = int(lines[at])
                    end = int(np.searchsorted(data_lines, line))
                    if line == last:
                        expected = _statistics(data[:end])
                    else:
                        expected, previous = overall + _statistics(data[previous:end]), end
                    fitting = (kind for kind, value in expected if abs(value - values[at]) <= margins[at])
                    matches.setdefault(line, set()).update(fitting)
            for line, kinds in matches.items():
                evidence[line].n_numbers += 1
                evidence[line].matches.update(kinds)
        return evidence

    def _numbers(self, name: str) -> Iterator[tuple[NDArray[np.int64], Numbers, Numbers]]:
        """A column's lines, numbers and largest rounding errors: with a decimal point, then with a decimal comma."""
        query = sql_files.load(__file__, "numbers_in_column")
        cells = f"SELECT {LINE} AS line, {name} AS cell FROM {self._source}"
        for has_decimal_comma in (False, True):
            numbers = self._db.execute(query, {"cells": cells, "has_decimal_comma": has_decimal_comma}).fetchnumpy()
            values, decimals = np.asarray(numbers["number"]), np.asarray(numbers["decimals"])
            yield np.asarray(numbers["line"]), values, 0.5001 * 10.0**-decimals + 1e-12 * abs(values)


def _label_column(cells: list[str]) -> int:
    return next((i for i, cell in enumerate(cells) if odd_rows.may_be_summary(cell)), 0)


def _statistics(values: Numbers) -> list[tuple[str, float]]:
    """The values' sum, mean and so on, under the names that `odd_rows` gives them."""
    statistics = [("sum", values.sum())] if len(values) else []
    if np.count_nonzero(values) > 1:
        statistics.append((_TRUE_SUM, values.sum()))
    if len(values) > 1:
        deviation = values.std(ddof=1)
        statistics += [("mean", values.mean()), ("mean", 100 * values.mean()), ("median", np.median(values))]
        statistics += [("minimum", values.min()), ("maximum", values.max()), ("count", np.float64(len(values)))]
        statistics += [("spread", spread) for spread in (deviation, values.std(), deviation / len(values) ** 0.5)]
    return [(name, float(value)) for name, value in statistics]


def _holds_values(sample: list[list[str]]) -> list[bool]:
    """For each column, whether most of what it states is numbers, dates, or yes and no."""
    columns = (list(filter(is_stated, cells)) for cells in zip(*sample, strict=True))
    return [2 * sum(map(odd_rows.is_value, cells)) > len(cells) for cells in columns]
