"""Find the rows of a user's table that are no data: totals, units, repeated headers and footnotes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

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
_MAX_SUSPECTS = 10_000
_TRUE_SUM = "sum of several numbers other than 0"
# A cell's number with a decimal point, and with a decimal comma.
_SPELLINGS = ("replace({}, ',', '')", "translate({}, ',.', '.')")


def without_non_data(load: Load, table: Staged, account: Account, *, of_labels: bool = False) -> Staged:
    """The table without such rows, each of which `account` names. One that is only suspect stays, with a note.

    `of_labels` is for a table of species, where no real row can be the sum of the others.
    """
    if not table.is_text or load.request.options.get("rows") == "all":
        return table
    finder = _Finder(load.db, table, of_labels)
    found = dict(finder.find())
    load.notes += finder.notes[:_MAX_NOTES]
    for line, (reason, cells) in sorted(found.items()):
        account.leave_out(reason, example=quote_row(line, cells))
    if not found:
        return table
    return replace(table, source=f"(FROM {table.source} WHERE {LINE} NOT IN ({', '.join(map(str, found))}))")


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


class _Finder:
    def __init__(self, db: Connection, table: Staged, of_labels: bool) -> None:
        self._of_labels, self.notes = of_labels, list[str]()
        self._db, self._source, self._header = db, table.source, table.columns[:_COLUMNS]
        self._names = list(map(identifier, self._header))
        self._is_cut = len(table.columns) > _COLUMNS
        self._top = self._rows(f"ORDER BY {LINE} LIMIT {_EDGE_ROWS}")
        self._bottom = self._rows(f"ORDER BY {LINE} DESC LIMIT {_EDGE_ROWS}")

    def _rows(self, clause: str) -> list[Row]:
        # The lines come first, so that no long text is sorted.
        lines = column(self._db, f"SELECT {LINE} FROM {self._source} {clause}")
        starts = ", ".join(f"coalesce(left({name}, 200), '')" for name in self._names)
        query = f"SELECT {LINE}, {starts} FROM {self._source} WHERE {LINE} IN ({', '.join(map(str, lines))})"
        found = {line: cells for line, *cells in rows(self._db, query)} if lines else {}
        return [(line, found[line]) for line in lines]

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
        for reason, found in (("of units", units), ("repeating the header", headers), ("of notes", footnotes)):
            yield from ((line, (reason, cells)) for line, cells in found.items())

        aside = {*units, *headers, *footnotes}
        named = {line: cells for line, cells in sorted(named.items()) if line not in aside}
        for line, cells in self._totals(named, aside, holds_values):
            yield line, ("of totals", cells)

    def _totals(self, named: dict[int, list[str]], aside: set[int], holds_values: list[bool]) -> Iterator[Row]:
        """Those of the rows named like a total that the numbers bear out, and a last row that is an unnamed one."""
        last = next(((line, cells) for line, cells in self._bottom if line not in aside and line not in named), None)
        labels = {line: _label_column(cells) for line, cells in named.items()}
        statistics = {line: odd_rows.statistic_named(named[line][at]) for line, at in labels.items()}
        evidence = self._evidence(statistics, last[0] if last else None, aside)
        for line, cells in named.items():
            seen, statistic, at = evidence[line], statistics[line], labels[line]
            is_at_end = not last or line > last[0]
            # "N", "SE" and "Max" are also an element, a country and a name.
            is_borne_out = statistic and (is_at_end or statistic == "sum") and seen.supports(statistic)
            is_last_total = statistic == "sum" and is_at_end
            if seen.is_sum or is_borne_out or (is_last_total and holds_values[at]):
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
        """The word stands in one of the first columns, or else is the row's only text."""
        is_yes_no = _holds_values([cells for _, cells in self._top])  # There, "n" is no count.
        tests = (
            f"(length({name}) BETWEEN {1 + holds} AND 100 AND regexp_full_match({name}, {literal(odd_rows.SUMMARY)}))"
            for name, holds in zip(self._names, is_yes_no, strict=True)
        )
        for line, cells in self._rows(f"WHERE {' OR '.join(tests)} ORDER BY {LINE} DESC LIMIT {_MAX_SUSPECTS}"):
            texts = [cell for cell in cells if is_stated(cell) and not odd_rows.is_value(cell)]
            if _label_column(cells) < _LABEL_COLUMNS or len(texts) == 1:
                yield line, cells

    def _repeated_headers(self) -> list[Row]:
        """Files that were joined end to end leave their headers behind."""
        if len(self._names) < 2 or all(map(odd_rows.is_value, self._header)):
            return []
        pairs = zip(self._names, self._header, strict=True)
        tests = (f"coalesce({name}, 'column{i}') = {literal(cell)}" for i, (name, cell) in enumerate(pairs, 1))
        return self._rows(f"WHERE {' AND '.join(tests)} LIMIT {_MAX_SUSPECTS}")

    def _units(self, holds_values: list[bool]) -> Iterator[Row]:
        for line, cells in self._top[:-1][:2]:
            # A header's cell that is merged with the one below it stands in both.
            own = ["" if cell == name else cell for cell, name in zip(cells, self._header, strict=True)]
            if not odd_rows.is_units(own, holds_values):
                return
            yield line, cells

    def _footnotes(self, holds_values: list[bool]) -> Iterator[Row]:
        """Last rows with only a first cell, which is marked as a note, or is a phrase below numbers or dates."""
        for line, (first, *others) in self._bottom[:-1] if len(self._names) > 1 and not self._is_cut else ():
            is_phrase = holds_values[0] and " " in first and not odd_rows.is_value(first)
            if any(others) or not (is_phrase or odd_rows.is_footnote(first)):
                return
            yield line, [first, *others]

    def _evidence(self, named: dict[int, str | None], last: int | None, aside: set[int]) -> dict[int, _Evidence]:
        """Compare each suspect with all the other rows, and with those since the suspect before it."""
        evidence = {line: _Evidence() for line in (*named, *([last] if last else []))}
        bare = [line for line, statistic in named.items() if statistic]
        for name in self._names:
            matches: dict[int, set[str]] = {}
            for lines, values, margins in self._numbers(name):
                is_data = ~np.isin(lines, [*named, *aside])
                data_lines, data, previous = lines[is_data], values[is_data], 0
                # A row such as "Total coliforms" may be data, and so be part of the total.
                overall = _statistics(data) + _statistics(values[~np.isin(lines, [*bare, *aside])]) if named else []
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
        """In each spelling, a column's numbers, with their lines and the most that rounding can have changed them."""
        cells = f"SELECT {LINE}, {name} AS cell FROM {self._source} WHERE length({name}) < 40"
        for spelling in _SPELLINGS:
            text = spelling.format("translate(cell, '−% \xa0\u202f', '-')")
            found = self._db.sql(
                f"SELECT {LINE}, try_cast({text} AS DOUBLE) AS number, "
                rf"length(regexp_extract({text}, '\.(\d*)', 1)) AS decimals FROM ({cells}) "
                "WHERE abs(number) < 1e100 ORDER BY 1"
            ).fetchnumpy()
            values, decimals = np.asarray(found["number"]), np.asarray(found["decimals"])
            yield np.asarray(found[LINE]), values, 0.5001 * 10.0**-decimals + 1e-12 * abs(values)


def _label_column(cells: list[str]) -> int:
    return next((i for i, cell in enumerate(cells) if odd_rows.may_be_summary(cell)), 0)


def _statistics(values: Numbers) -> list[tuple[str, float]]:
    """Under the names that `odd_rows` gives them."""
    found = [("sum", values.sum())] if len(values) else []
    if np.count_nonzero(values) > 1:
        found.append((_TRUE_SUM, values.sum()))
    if len(values) > 1:
        deviation = values.std(ddof=1)
        found += [("mean", values.mean()), ("mean", 100 * values.mean()), ("median", np.median(values))]
        found += [("minimum", values.min()), ("maximum", values.max()), ("count", np.float64(len(values)))]
        found += [("spread", spread) for spread in (deviation, values.std(), deviation / len(values) ** 0.5)]
    return [(name, float(value)) for name, value in found]


def _holds_values(sample: list[list[str]]) -> list[bool]:
    """For each column, whether most of what it states is numbers, dates, or yes and no."""
    columns = (list(filter(is_stated, cells)) for cells in zip(*sample, strict=True))
    return [2 * sum(map(odd_rows.is_value, cells)) > len(cells) for cells in columns]
