"""Quote the part of a passage that has most of a query's words, with each match between `**` and `**`."""

from collections import defaultdict

from biowarehouse.query.search.syntax import Term, Words
from biowarehouse.text.terms import located_terms, stems_of

MARK = "**"
_LENGTH, _LEAD = 240, 60  # Characters in all, and before the first match.
_MAX_WINDOWS = 50  # Tried in one passage.


class Quoter:
    def __init__(self, wanted: list[Words]) -> None:
        # By the first character, which a term shares with its stem and its prefix.
        self._spellings: dict[str, list[tuple[int, list[Term]]]] = defaultdict(list)
        for number, words in enumerate(wanted):
            for spelling in words.spellings:
                stems = stems_of([term.text for term in spelling])
                keys = [
                    term._replace(text=stem) if term.match == "stem" else term
                    for term, stem in zip(spelling, stems, strict=True)
                ]
                self._spellings[keys[0].text[0]].append((number, keys))

    def snippet(self, text: str) -> str:
        text = " ".join(text.split()).replace(MARK, "∗∗")  # As in "**P < 0.01", which must not pass for a mark.
        matches = self._matches(text)

        def n_distinct_words(start: int) -> int:
            return len({number for begin, end, number in matches if start <= begin and end <= start + _LENGTH - _LEAD})

        first = max((begin for begin, _, _ in matches[:_MAX_WINDOWS]), key=n_distinct_words, default=0)
        start = text.rfind(" ", 0, max(0, min(first - _LEAD, len(text) - _LENGTH))) + 1
        start = start if first - start < _LENGTH else first
        end = len(text) if start + _LENGTH >= len(text) else text.rfind(" ", first + 1, start + _LENGTH)
        end = end if end > 0 else start + _LENGTH

        pieces, done = ["…"] * bool(start), start
        for begin, stop in _joined(
            [(begin, min(stop, end)) for begin, stop, _ in matches if start <= begin < end], text
        ):
            pieces += [text[done:begin], MARK, text[begin:stop], MARK]
            done = stop
        return "".join([*pieces, text[done:end], "…" * (end < len(text))])

    def _matches(self, text: str) -> list[tuple[int, int, int]]:
        """The start and the end of each, and which of the wanted words it is."""
        located = list(located_terms(text))
        terms = [term for term, _, _ in located]
        stems = stems_of(terms)

        def is_at(key: Term, at: int) -> bool:
            if key.match == "prefix":
                return terms[at].startswith(key.text)
            return (stems if key.match == "stem" else terms)[at] == key.text

        return [
            (located[at][1], located[at + len(keys) - 1][2], number)
            for at, term in enumerate(terms)
            for number, keys in self._spellings.get(term[0], ())
            if at + len(keys) <= len(terms) and all(is_at(key, at + offset) for offset, key in enumerate(keys))
        ]


def _joined(spans: list[tuple[int, int]], text: str) -> list[tuple[int, int]]:
    """Spans that overlap, or have only a space or a hyphen between them, become one."""
    joined: list[tuple[int, int]] = []
    for start, end in spans:
        if joined and text[joined[-1][1] : start] in ("", " ", "-", "‐"):
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined
