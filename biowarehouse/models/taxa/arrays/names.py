"""Find the names of taxa in a document: full names, synonyms, and forms such as B. subtilis."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

_CANDIDATE = re.compile(
    r"([A-Z])(?<![\w-].)(?:([a-z]{0,3})\.\s?(?=[a-z]{3})|([a-z]{2,})\b\]?\s?)"
    r"(?=([a-z]{3,}(?:-[a-z]+)?)\b(?: (?:subsp|ssp|var|pv|bv)\.? ([a-z]{3,})\b)?|)"
)


class Name(NamedTuple):
    tax_id: int
    matched_by: str  # name or synonym
    is_safe: bool  # Whether it is unlikely to be an ordinary word, as the genera Cancer and Major are.


class Found(NamedTuple):
    passage: int
    start: int
    end: int
    tax_id: int
    matched_by: str


class TaxonFinder:
    def __init__(self, names: Iterable[tuple[str, int, str, bool]]) -> None:
        """Names have one word, two, or three for a subspecies: "Bacillus subtilis spizizenii"."""
        self._names = {name: Name(*rest) for name, *rest in names}  # type: ignore[arg-type]
        self._genera: dict[str, list[str]] = defaultdict(list)
        for name in self._names:
            if name.count(" ") == 1:
                genus, epithet = name.split()
                self._genera[epithet].append(genus)

    def find(self, passages: Sequence[str]) -> Iterator[Found]:
        """The mentions in one document's passages, in order."""
        candidates = [(i, found) for i, text in enumerate(passages) for found in _CANDIDATE.finditer(text)]
        written = {f"{found[1]}{found[3]} {found[4]}" for _, found in candidates if found[3]}
        spelled = written & self._names.keys()
        strangers = {(name[0], name.partition(" ")[2]) for name in written - spelled}
        with_species = {name.partition(" ")[0] for name in spelled}
        latest = {found[1] + found[3]: -1 for _, found in candidates if found[3]}
        for number, (passage, found) in enumerate(candidates):
            initial, short, rest, epithet, below = found.groups()
            may_guess = (initial, epithet) not in strangers  # Else it is a species that the taxonomy lacks.
            genus = initial + rest if rest else self._expand(initial + short, epithet, spelled, latest, may_guess)
            if rest:
                latest[genus] = number
            for name, end in (
                (f"{genus} {epithet} {below}", found.end(5)),
                (f"{genus} {epithet}", found.end(4)),
                (genus, found.end(3)),
            ):
                known = self._names.get(name) if end >= 0 else None
                if known and (known.is_safe or name in with_species):
                    yield Found(
                        passage,
                        found.start(),
                        end,
                        known.tax_id,
                        known.matched_by if rest else "abbreviation",
                    )
                    break

    def _expand(
        self, start: str, epithet: str | None, spelled: set[str], latest: dict[str, int], may_guess: bool
    ) -> str:
        """The genus that the document names with this epithet; else the last that it named; else the only one."""
        fitting = [genus for genus in self._genera.get(epithet or "", ()) if genus.startswith(start)]
        if named := [genus for genus in fitting if genus in latest]:
            return max(named, key=lambda genus: (f"{genus} {epithet}" in spelled, latest[genus]))
        is_single = len({self._names[f"{genus} {epithet}"].tax_id for genus in fitting}) == 1
        return fitting[0] if is_single and may_guess else ""
