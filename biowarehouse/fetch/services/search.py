"""List the hits of a search in one fixed order, although a request gives at most 9,999, in the service's own order.

The order is: most recently added first, and within a day the highest identifier first.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial

import numpy as np
from numpy.typing import NDArray

from biowarehouse.errors import SettingError
from biowarehouse.fetch.services.client import ServiceError
from biowarehouse.fetch.services.eutils import EUtilities, Hits

Ids = NDArray[np.int64]

_NAMES = {"pmc": "PMC", "pubmed": "PubMed"}
# The day that a record was added. Unlike the date of publication, each record has exactly one.
_DATE_ADDED = {"pmc": "pmcrdat", "pubmed": "edat"}
_FIRST_DAY = date(1700, 1, 1)
_LAST_ID = 1 << 27
_NO_HITS = Hits(0, [], [])


@dataclass(frozen=True)
class Clause:
    """A condition in NCBI's syntax."""

    text: str
    may_be_unused: bool = False  # Whether it lists valid MeSH terms, of which the service may have no record.


Search = Sequence[Clause]
"""Clauses that must all hold."""


@dataclass
class Listing:
    """The union of the hits of some searches."""

    ids: Ids
    count: int  # Of all hits, whether or not they are in `ids`.
    is_lower_bound: bool  # Whether `count` is one: several searches overlap, and were not listed to their end.
    unused_terms: list[str]  # MeSH terms that the service has no record under.
    failures: list[tuple[str, ServiceError]]  # Each search that failed, and why.


@dataclass(frozen=True)
class _Range:
    """A range of days or of ids, with both its ends."""

    field: str
    low: int
    high: int

    def __str__(self) -> str:
        ends = (end if self.field == "uid" else f"{date.fromordinal(end):%Y/%m/%d}" for end in (self.low, self.high))
        return f"{':'.join(map(str, ends))}[{self.field}]"

    def halves(self) -> tuple["_Range", "_Range"]:
        """The later half comes first."""
        middle = (self.low + self.high) // 2
        return replace(self, low=middle + 1), replace(self, high=middle)


class _RangeIgnoredError(ServiceError):
    """The service gives as many hits for a single id as for all."""


def term_of(search: Search) -> str:
    return " AND ".join(f"({clause.text})" for clause in search)


def list_hits(
    eutils: EUtilities, database: str, searches: Sequence[Search], limit: int | None, progress: Callable[[float], None]
) -> Listing:
    """All hits of any of the searches, or the first `limit` of them. Raises only if every search fails."""
    lister = _Lister(eutils, database, limit, progress)
    answers = [eutils.searches.isolate(partial(lister.count, search)) for search in searches]
    for search, answer in zip(searches, answers, strict=True):
        if isinstance(answer, ServiceError):
            lister.failures.append((term_of(search), answer))
    if len(lister.failures) == len(searches):
        raise lister.failures[0][1]
    return lister.finish()


@dataclass
class _Lister:
    eutils: EUtilities
    database: str
    limit: int | None
    progress: Callable[[float], None]
    failures: list[tuple[str, ServiceError]] = field(default_factory=list)
    _totals: dict[str, Hits] = field(default_factory=dict)  # The first answer for each term that has hits.
    _unused: set[str] = field(default_factory=set)
    _pages: list[Ids] = field(default_factory=list)
    _n_listed: int = 0

    def count(self, search: Search) -> None:
        """Send a search whole, and note its hits."""
        hits = self.eutils.search(self.database, term_of(search), self.limit)
        # NCBI searches on without a word that it does not know, so each clause is then checked by itself.
        if hits.count and (not hits.unknown or all([self._has_hits(clause) for clause in search])):  # noqa: C419
            self._totals[term_of(search)] = hits

    def _has_hits(self, clause: Clause) -> bool:
        hits = self.eutils.search(self.database, clause.text, 1)
        if mistakes := [term for term in hits.unknown if not clause.may_be_unused or term.startswith("[")]:
            raise SettingError(
                f"{_NAMES[self.database]} does not know {', '.join(mistakes)}, and would search without it. "
                "Correct or remove it."
            )
        self._unused.update(hits.unknown)
        return hits.count > 0

    def finish(self) -> Listing:
        known = {uid for hits in self._totals.values() for uid in hits.ids}
        count = max([len(known), *(hits.count for hits in self._totals.values())])
        is_counted = all(len(hits.ids) == hits.count for hits in self._totals.values())
        if is_counted and count <= (self.limit or count):
            self._add(known)
        elif self.limit:
            self._list_in_parts(list(self._totals), min(self.limit, count))
        else:  # The order does not matter, so a small search need not be cut up with a large one.
            for term, hits in self._totals.items():
                if len(hits.ids) == hits.count:
                    self._add(set(hits.ids))
                else:
                    self._list_in_parts([term], hits.count)
        ids = np.concatenate([np.array([], np.int64), *self._pages])
        ids = ids[np.sort(np.unique(ids, return_index=True)[1])]
        is_lower_bound = len(self._totals) > 1 and not is_counted and len(ids) == self.limit
        return Listing(ids, max(count, len(ids)), is_lower_bound, sorted(self._unused), self.failures)

    def _list_in_parts(self, terms: Sequence[str], expected: int) -> None:
        """List the terms' hits by ranges of days, and report a failure if the parts hold fewer than `expected`."""
        n_before, n_failures = self._n_listed, len(self.failures)
        last_day = date(date.today().year + 1, 12, 31)
        try:
            self._split(terms, [_Range(_DATE_ADDED[self.database], _FIRST_DAY.toordinal(), last_day.toordinal())])
        except _RangeIgnoredError as error:
            self.failures.append((terms[0], error))
        n_listed = self._n_listed - n_before
        if n_listed < expected and len(self.failures) == n_failures:
            now = self.eutils.searches.isolate(partial(self.eutils.search, self.database, terms[0], 1))
            # Records come and go while a long search runs.
            if isinstance(now, ServiceError) or len(terms) > 1 or n_listed < now.count:
                name, count = _NAMES[self.database], max(self._totals[term].count for term in terms)
                shortfall = f"{name} counts {count:,} hits, but sent {n_listed:,} when asked for them in parts."
                self.failures.append((terms[0], ServiceError(f"{shortfall} Try again later for the rest.")))

    def _split(self, terms: Sequence[str], ranges: Sequence[_Range]) -> None:
        """List each half of the last range. A single day is cut by id."""
        *outer, last = ranges
        if last.low == last.high:
            if last.field == "uid":
                raise _RangeIgnoredError("It has too many hits to list, and the service will not narrow it. Narrow it.")
            outer, last = [*ranges], _Range("uid", 1, _LAST_ID)
        for half in last.halves():
            if self._n_listed != self.limit:
                self._list(terms, [*outer, half])

    def _list(self, terms: Sequence[str], ranges: Sequence[_Range]) -> None:
        is_one_day = ranges[0].low == ranges[0].high
        # Over several days the ids do not show the order, so such a range is taken only if all of it is wanted.
        max_ids = self.limit - self._n_listed if self.limit and not is_one_day else None
        ids: set[int] = set()
        with_hits = list(terms)
        for term in terms:
            narrowed = " AND ".join([f"({term})", *map(str, ranges)])
            hits = self.eutils.searches.isolate(partial(self.eutils.search, self.database, narrowed, max_ids))
            if isinstance(hits, ServiceError):
                if not is_one_day:  # Its halves are other requests, which may succeed.
                    return self._split(with_hits, ranges)
                self.failures.append((narrowed, hits))
                continue
            if not hits.count or set(hits.unknown) - set(self._totals[term].unknown):  # An empty range is "not found".
                with_hits.remove(term)
                continue
            ids.update(hits.ids)
            if len(hits.ids) < hits.count or len(ids) > (max_ids or len(ids)):
                return self._split(with_hits, ranges)
        return self._add(ids)

    def _add(self, ids: set[int]) -> None:
        page = sorted(ids, reverse=True)[: self.limit - self._n_listed if self.limit else None]
        self._pages.append(np.array(page, np.int64))
        self._n_listed += len(page)
        self.progress(min(1, self._n_listed / (self.limit or sum(hits.count for hits in self._totals.values()) or 1)))
