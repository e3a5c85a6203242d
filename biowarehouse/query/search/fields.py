"""Find the articles with an author, a journal, a MeSH heading, a publication type or a date."""

import json
import re
from collections.abc import Callable
from difflib import SequenceMatcher
from itertools import product

import duckdb
import numpy as np

from biowarehouse import sql_files
from biowarehouse.errors import SettingError
from biowarehouse.query.search.segments import Array
from biowarehouse.query.search.syntax import Field
from biowarehouse.store.connection import Connection, column, rows
from biowarehouse.text.terms import terms_of

_DATE = re.compile(r"(\d{4})(?:[/-](0?[1-9]|1[0-2])(?:[/-](0?[1-9]|[12]\d|3[01]))?)?")
_LEAST_LIKENESS = 0.6  # Of a misspelling and a name that is worth suggesting, as in difflib.
_SUBTITLE = re.compile(r" [:=] .*| \(.*")
_OMITTED_FROM_ABBREVIATIONS = re.compile("and|de|der|des|di|du|et|for|fur|in|la|of|on|the|und")


def look_up(db: Connection, field: Field) -> tuple[list[str], Array]:
    """Any leading words that are not part of the value, as in `biofilm review[pt]`, and the sorted records."""
    words = list(field.words)
    if field.tag.startswith(("mh", "majr")):
        return [], _under_heading(db, " ".join(words), field.tag)
    if field.tag == "dp":
        return words[:-1], _published(db, words[-1])
    find: Callable[[Connection, str], Array] = {"au": _by_author, "ta": _in_journal, "pt": _of_type}[field.tag]
    starts = range(1 if field.is_quoted else len(words))
    for start in starts:
        if len(records := find(db, " ".join(words[start:]))):
            return words[:start], records
        if field.tag == "ta" and words[start][0].isupper():
            break  # The title has begun. Where the warehouse lacks "Cancer Cell", that is not a word and "Cell".
    if field.tag == "pt":
        _require_known_type(db, [" ".join(words[start:]) for start in starts])
    return [], records


def _records(db: Connection, query: str, **parameters: object) -> Array:
    """The records of the documents that a query of `sql/` lists."""
    listing = sql_files.load(__file__, "records_of").format(documents=sql_files.load(__file__, query))
    return np.sort(db.execute(listing, parameters).fetchnumpy()["record"])


def _by_author(db: Connection, name: str) -> Array:
    return _records(db, "by_author", name=name, is_prefix=name.endswith("*"))


def _of_type(db: Connection, name: str) -> Array:
    return _records(db, "of_type", name=name, is_prefix=name.endswith("*"))


def _require_known_type(db: Connection, readings: list[str]) -> None:
    """Where no article has a publication type, only MeSH can tell whether it is misspelt.

    `readings` are the words that may name it: all of them, and then with each leading word left out.
    """
    types = dict(rows(db, sql_files.load(__file__, "publication_types"), readings=readings))
    if types and not any(types.values()) and not readings[0].endswith("*"):
        likeness, nearest = max(
            (_likeness(reading.lower(), name.lower()), name) for reading, name in product(readings, types)
        )
        is_near = likeness >= _LEAST_LIKENESS
        advice = f"Did you mean {nearest!r}?" if is_near else "Use one of MeSH's, such as Review or Clinical Trial."
        raise SettingError(f"Unknown publication type {readings[0]!r}. {advice}")


def _likeness(one: str, other: str) -> float:
    return SequenceMatcher(None, one, other).ratio()


def _under_heading(db: Connection, heading: str, tag: str) -> Array:
    query = "with_heading" if tag.endswith(":noexp") else "under_heading"
    try:
        return _records(db, query, heading=heading, major_only=tag.startswith("majr"))
    except duckdb.InvalidInputException as error:
        advice = " If some of those words are not part of the heading, put AND after them." * (" " in heading)
        if "/" in heading:
            advice = " A subheading cannot follow a heading. Leave it out, or filter on mesh_headings.qualifiers."
        raise SettingError(str(error).removeprefix("Invalid Input Error: ") + advice) from None


def _published(db: Connection, period: str) -> Array:
    dates = [date for written in period.split(":") if (date := _DATE.fullmatch(written.strip()))]
    if not len(dates) == period.count(":") + 1 <= 2:
        raise SettingError(f"Cannot read the date {period!r}. Write 2015[dp], 2015/03[dp] or 2015:2020/06/30[dp].")
    first, last = (
        "-".join((part or default).zfill(2) for part in date.groups())
        for date, default in ((dates[0], "1"), (dates[-1], "31"))
    )
    if first > last:
        raise SettingError(f"The range {period!r} ends before it begins. Put the earlier date first.")
    return _records(db, "published", first=first, last=last)


def _in_journal(db: Connection, name: str) -> Array:
    journals = column(db, "SELECT DISTINCT journal FROM stored.records WHERE journal IS NOT NULL")
    wanted = _title_words(name)
    named = [journal for journal in journals if _names_journal(wanted, journal, is_prefix=name.endswith("*"))]
    return _records(db, "in_journal", journals=named) if named and wanted else np.empty(0, np.int64)


def _title_words(title: str) -> list[str]:
    return [term for term in terms_of(title) if not _OMITTED_FROM_ABBREVIATIONS.fullmatch(term)]


def _names_journal(wanted: list[str], journal: str, *, is_prefix: bool) -> bool:
    """By its title, with or without its subtitle, or by an abbreviation. A title of one word has none."""
    for title in map(_title_words, (journal, _SUBTITLE.sub("", journal))):
        title = title[: len(wanted)] if is_prefix else title
        may_be_short = len(wanted) > 1 or is_prefix
        if title == wanted or (may_be_short and len(title) == len(wanted) and all(map(_abbreviates, wanted, title))):
            return True
    return False


def _abbreviates(short: str, word: str) -> bool:
    """By its start, by its start and its last letter, as in "Natl", or by its consonants, as in "Dtsch"."""
    if len(short) > 3 and re.sub("[aeiou]", "", word).startswith(short):
        return True
    return word.startswith(short) or (len(short) > 3 and word.startswith(short[:-1]) and word.endswith(short[-1]))


def records_of(db: Connection, doc_ids: list[str]) -> Array:
    """Sorted."""
    return _records(db, "listed_documents", doc_ids=json.dumps(doc_ids))
