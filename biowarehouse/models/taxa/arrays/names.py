"""Find the names of taxa in a document: full names, synonyms, and forms such as B. subtilis."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

# The groups are: a capital; the rest of an abbreviated genus, or else of a whole word; then, if they follow, a
# species epithet and a subspecies epithet.
_CANDIDATE = re.compile(
    r"([A-Z])(?<![\w-].)(?:([a-z]{0,3})\.\s?(?=[a-z]{3})|([a-z]{2,})\b\]?\s?)"
    r"(?=([a-z]{3,}(?:-[a-z]+)?)\b(?: (?:subsp|ssp|var|pv|bv)\.? ([a-z]{3,})\b)?|)"
)


class Name(NamedTuple):
    tax_id: int
    matched_by: str  # Either "name" or "synonym".
    is_distinctive: bool  # False if it may be an ordinary word, like the genera Cancer and Major.


class TaxonMention(NamedTuple):
    passage: int  # Its position among the passages that were searched.
    start: int
    end: int
    tax_id: int
    matched_by: str


class TaxonFinder:
    def __init__(self, names: Iterable[tuple[str, int, str, bool]]) -> None:
        """Names have one word, two, or three for a subspecies: "Bacillus subtilis spizizenii"."""
        self._names = {name: Name(*rest) for name, *rest in names}  # type: ignore[arg-type]
        self._genera_by_epithet: dict[str, list[str]] = defaultdict(list)
        for name in self._names:
            if name.count(" ") == 1:
                genus, epithet = name.split()
                self._genera_by_epithet[epithet].append(genus)

    def find(self, passages: Sequence[str]) -> Iterator[TaxonMention]:
        """The mentions in one document's passages, in order."""
        candidates = [(i, match) for i, text in enumerate(passages) for match in _CANDIDATE.finditer(text)]
        binomials = {f"{match[1]}{match[3]} {match[4]}" for _, match in candidates if match[3]}
        known_binomials = binomials & self._names.keys()
        unknown_species = {(name[0], name.partition(" ")[2]) for name in binomials - known_binomials}
        genera_with_species = {name.partition(" ")[0] for name in known_binomials}
        last_named = {match[1] + match[3]: -1 for _, match in candidates if match[3]}
        for number, (passage, match) in enumerate(candidates):
            initial, more_letters, rest, epithet, subspecies = match.groups()
            # Do not guess the genus of a species that the document spells out, but that the taxonomy lacks.
            may_guess = (initial, epithet) not in unknown_species
            genus = (
                initial + rest
                if rest
                else self._expand(initial + more_letters, epithet, known_binomials, last_named, may_guess)
            )
            if rest:
                last_named[genus] = number
            for name, end in (
                (f"{genus} {epithet} {subspecies}", match.end(5)),
                (f"{genus} {epithet}", match.end(4)),
                (genus, match.end(3)),
            ):
                known = self._names.get(name) if end >= 0 else None
                if known and (known.is_distinctive or name in genera_with_species):
                    yield TaxonMention(
                        passage,
                        match.start(),
                        end,
                        known.tax_id,
                        known.matched_by if rest else "abbreviation",
                    )
                    break

    def _expand(
        self, start: str, epithet: str | None, known_binomials: set[str], last_named: dict[str, int], may_guess: bool
    ) -> str:
        """The genus that an abbreviation such as "B." stands for before this epithet, or "" if that is ambiguous.

        Of the genera that have the epithet, prefer one that the document spells out with it, then the one that it
        named last. If it names none of them, there must be only one.
        """
        possible = [genus for genus in self._genera_by_epithet.get(epithet or "", ()) if genus.startswith(start)]
        if named := [genus for genus in possible if genus in last_named]:
            return max(named, key=lambda genus: (f"{genus} {epithet}" in known_binomials, last_named[genus]))
        is_single = len({self._names[f"{genus} {epithet}"].tax_id for genus in possible}) == 1
        return possible[0] if is_single and may_guess else ""
