"""Pairs of words with a judged similarity, and groups of related words."""

import math
from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from biowarehouse.errors import FormatError
from biowarehouse.formats.accounts import Account, quote_row
from biowarehouse.formats.tables import Row, column_key, find_header

_PAIR_HEADERS = ({"word1", "word2"}, {"term1", "term2"})
_SCORE_COLUMNS = ("score", "mean", "similarity", "simlex999", "humanmean")


def _number(cell: str) -> float | None:
    try:
        number = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _is_pair(cells: list[str]) -> bool:
    return sum(map(bool, cells)) == 3 and [_number(cell) is None for cell in cells[:3]] == [True, True, False]


def _names_pairs(header: list[str]) -> bool:
    return any(names <= set(map(column_key, header)) for names in _PAIR_HEADERS)


def is_pairs(top: list[list[str]]) -> bool:
    body = top[find_header(top) :]
    return bool(body) and (_names_pairs(body[0]) or (_is_pair(body[0]) and sum(map(_is_pair, body)) * 2 > len(body)))


def is_groups(header: set[str]) -> bool:
    return "group" in header and bool(header & {"word", "stem"}) and len(header) <= 3


def _body(rows: Iterable[Row], account: Account) -> list[Row]:
    listed = list(rows)
    if not listed:
        raise FormatError("the file is empty")
    start = find_header([cells for _, cells in listed[:50]])
    account.leave_out("above the table", start, quote_row(*listed[0]))
    return listed[start:]


def read_pairs(rows: Iterable[Row], name: str, notes: list[str]) -> pa.Table:
    """Read word, word, score; or any columns under a header with word1, word2 and score."""
    account = Account("rows")
    body = _body(rows, account)
    header = [column_key(cell) for cell in body[0][1]]
    columns = [0, 1, 2]
    if _names_pairs(header):
        columns[:2] = [next(i for i, key in enumerate(header) if key in (f"word{n}", f"term{n}")) for n in "12"]
        others = [i for i in range(len(header)) if i not in columns[:2]]
        columns[2] = next((header.index(key) for key in _SCORE_COLUMNS if key in header), min(others, default=2))
    if not _is_pair(body[0][1]) and (_names_pairs(header) or not any(map(_number, body[0][1]))):
        if not _names_pairs(header):
            account.leave_out("taken as the header", example=quote_row(*body[0]))
        body = body[1:]
    pairs, seen = [], set()
    for line, cells in body:
        first, second, score = ([*cells, *[""] * max(columns)][i] for i in columns)
        if not first or not second or _number(score) is None:
            raise FormatError(f"line {line}: expected two words and a score, found {cells}; correct the row")
        pairs.append({"pair_set": name, "word1": first, "word2": second, "score": _number(score)})
        seen.add((first, second))
    if len(seen) < len(pairs):  # Published sets have such repeats, and published scores count them.
        notes.append(f"rows that repeat an earlier pair are kept: {len(pairs) - len(seen):,}")
    return _to_table(pairs, account, notes)


def _to_table(used: list[dict[str, Any]], account: Account, notes: list[str]) -> pa.Table:
    account.n_used = len(used)
    if account.n_unused:
        notes.append(str(account))
    return pa.Table.from_pylist(used)


def read_groups(rows: Iterable[Row], name: str, notes: list[str]) -> pa.Table:
    """Read a row a member, under a header with `group` and either `word` or `stem`."""
    account = Account("rows")
    (line, header), *body = _body(rows, account)
    keys = [column_key(cell) for cell in header]
    member = "stem" if "stem" in keys else "word"
    if "group" not in keys or member not in keys:
        raise FormatError(f"line {line}: the header needs the columns group and word (or stem), not {header}")
    members: dict[tuple[str, str], dict[str, Any]] = {}
    for line, cells in body:
        row = dict(zip(keys, cells, strict=False))
        if not row.get("group") or not row.get(member):
            raise FormatError(f"line {line}: expected a group and a {member}, found {cells}; correct the row")
        if (key := (row["group"], row[member])) in members:
            account.leave_out("repeated", example=quote_row(line, cells))
        members[key] = {"group_set": name, "group_name": key[0], "word": key[1], "is_stem": member == "stem"}
    return _to_table(list(members.values()), account, notes)
