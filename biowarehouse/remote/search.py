"""Every hit of a search, although one request gives at most 9,999."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
from numpy.typing import NDArray

from biowarehouse.errors import SettingError
from biowarehouse.remote.client import ServiceError
from biowarehouse.remote.eutils import EUtilities, Hits

Ids = NDArray[np.int64]

_NAMES = {"pmc": "PMC", "pubmed": "PubMed"}
# The day that a record was added. Unlike the date of publication, each record has exactly one.
_ADDED = {"pmc": "pmcrdat", "pubmed": "edat"}
_DAYS = (date(1700, 1, 1).toordinal(), date(2100, 1, 1).toordinal())
_LAST_ID = 1 << 27


@dataclass(frozen=True)
class _Span:
    """A range of days or of ids, with both its ends."""

    field: str
    low: int
    high: int

    def __str__(self) -> str:
        ends = (end if self.field == "uid" else f"{date.fromordinal(end):%Y/%m/%d}" for end in (self.low, self.high))
        return f"{':'.join(map(str, ends))}[{self.field}]"

    def halves(self) -> tuple["_Span", "_Span"]:
        """The later one first."""
        middle = (self.low + self.high) // 2
        return replace(self, low=middle + 1), replace(self, high=middle)


def all_ids(
    eutils: EUtilities,
    database: str,
    term: str,
    limit: int | None,
    note: Callable[[str], None],
    progress: Callable[[float], None],
) -> tuple[Ids, int]:
    """The ids of the hits, or of `limit` of them, and the number of hits. Fails rather than return too few."""
    name, first = _NAMES[database], eutils.search(database, term, limit)
    if first.count and first.unknown:
        raise SettingError(
            f"{name} does not know {', '.join(first.unknown)}, and would search without it. Correct or remove it."
        )
    wanted = min(first.count, limit or first.count)
    if len(first.ids) == wanted:
        return np.array(first.ids, np.int64), first.count
    note(f"{name} has {first.count:,} hits. Listing them in parts.")

    def search(spans: Sequence[_Span]) -> Hits:
        hits = eutils.search(database, " AND ".join([f"({term})", *map(str, spans)]))
        return Hits(0, [], []) if hits.unknown else hits  # The term is known, so it is a range that has no records.

    pieces, n_found = [np.array([], np.int64)], 0
    for piece in _pieces(search, [_Span(_ADDED[database], *_DAYS)]):
        pieces.append(np.array(piece, np.int64))
        n_found += len(piece)
        progress(min(1, n_found / wanted))
        if wanted < first.count and n_found >= wanted and len(np.unique(np.concatenate(pieces))) >= wanted:
            break
    found = np.concatenate(pieces)
    found = found[np.sort(np.unique(found, return_index=True)[1])][:limit]
    if len(found) != wanted:
        now = eutils.search(database, term, 1).count  # Records come and go while a long search runs.
        if not min(first.count, now) <= len(found) <= max(first.count, now):
            raise ServiceError(
                f"{name} counts {first.count:,} hits, but sent {len(found):,} when asked for them in parts. "
                "Nothing was downloaded; try again later."
            )
    return found, first.count


def _pieces(search: Callable[[Sequence[_Span]], Hits], spans: Sequence[_Span]) -> Iterator[list[int]]:
    """Halve the last range until each part's hits can be listed. A single day with too many is cut by id."""
    *fixed, span = spans
    if span.low == span.high:
        if span.field == "uid":
            raise ServiceError("The search has too many hits to list, and the service will not narrow it. Narrow it.")
        fixed, span = [*spans], _Span("uid", 1, _LAST_ID)
    for half in span.halves():
        hits = search([*fixed, half])
        if len(hits.ids) == hits.count:
            yield hits.ids
        else:
            yield from _pieces(search, [*fixed, half])
