"""Find the lexicon's names. Those that could be ordinary words are kept only if the document supports them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from biowarehouse.models.taxa.arrays.document import Document
from biowarehouse.models.taxa.arrays.lexicon import ACRONYM, COMMON_NAME, NAME, Entry, Lexicon
from biowarehouse.models.taxa.arrays.spelling import HYPHENS, OMITTED, PIECE, WORD_START, fold, key_of

_WORD = re.compile(rf"[\w{HYPHENS}]{{1,100}}")
# Between two pieces may be spaces, a hyphen, an omitted word or an acronym: "foot-and-mouth disease (FMD) virus".
_NEXT_PIECE = re.compile(
    rf"(?:{OMITTED.pattern}|['’\]])?(?: \([A-Z]{{2,6}}\))?[\s_{HYPHENS}]{{0,3}}"
    rf"(?:(?:{OMITTED.pattern})[\s{HYPHENS}]?)?({PIECE.pattern})"
)
_TYPE_NUMBER = re.compile(r"\d{1,3}\b")  # As in "HPV18", which the taxonomy may not list so.
_SUBGENUS = re.compile(rf"\s?\([A-Z][a-z]*\.?\)\s({PIECE.pattern})")
_SHORTEST_LOWER_CASE_GENUS = 8
_SHAPES = ("bacillus", "spirillum")


class Match(NamedTuple):
    start: int
    end: int
    entries: list[Entry]


@lru_cache(1 << 16)
def named_alone(lexicon: Lexicon, piece: str) -> list[Entry]:
    return _fitting(lexicon, fold(piece), piece)


def clear_caches() -> None:
    named_alone.cache_clear()
    _fitting.cache_clear()


def matches(document: Document, single_cues: list[int], cues: list[int]) -> Iterator[Match]:
    """From left to right, the longest at each place. Only a name of one word can begin at the `single_cues`."""
    text, lexicon, done, is_single = document.text, document.lexicon, 0, set(single_cues)
    for cue in sorted(single_cues + cues):
        if (cue < done and cue in is_single) or not (word := _WORD.match(text, cue)):
            continue
        written = word[0]
        if cue in is_single and written.isalpha() and (entries := named_alone(lexicon, written)):
            yield Match(cue, word.end(), entries)
            continue
        for start in [cue] if written.isalnum() else [part.start() for part in WORD_START.finditer(text, *word.span())]:
            if start >= done and (match := longest_at(lexicon, text, start)):
                done = match.end
                yield match


def longest_at(lexicon: Lexicon, text: str, start: int) -> Match | None:
    if not (piece := PIECE.match(text, start)):
        return None
    key, end, longest = fold(piece[0]), piece.end(), None
    prefixes = lexicon.group(key).prefixes
    while True:
        if (
            lexicon.named(key)
            and not text[end : end + 1].isalnum()
            and (entries := _fitting(lexicon, key, text[start:end]))
        ):
            longest = Match(start, end, entries)
        if " " not in key and (number := _TYPE_NUMBER.match(text, end)):
            viruses = [entry for entry in _fitting(lexicon, key, text[start:end]) if entry.is_virus and entry.is_usual]
            longest = Match(start, number.end(), viruses) if viruses else longest
        if key not in prefixes:
            return longest
        if not (piece := _NEXT_PIECE.match(text, end) or (None if " " in key else _SUBGENUS.match(text, end))):
            return longest
        key, end = f"{key} {fold(piece[1])}", piece.end()


@lru_cache(1 << 16)
def _fitting(lexicon: Lexicon, key: str, written: str) -> list[Entry]:
    return [entry for entry in lexicon.named(key) if _fits(entry, written)]


def _fits(entry: Entry, written: str) -> bool:
    """Whether the letter case is one in which this name is written."""
    if entry.kind == ACRONYM:
        letters = "".join(PIECE.findall(entry.label))
        is_disease = entry.is_virus and entry.label.isalpha() and "V" not in entry.label  # Such as SARS.
        return "".join(PIECE.findall(written)) in (letters, f"{letters}s") and not (written.islower() or is_disease)
    if written[-1].islower() and len(written) > 1 and not written[-2].isalpha():
        return False  # As in "with rotavirus a third time".
    if not written.isalpha():
        # An abbreviated name is expanded by the document, though the taxonomy may list it. Wild-type rice is not wild.
        return "." not in entry.label[:3] and (entry.is_virus or "type" not in written or "type" in entry.label)
    if entry.is_virus or entry.kind == COMMON_NAME:
        return written.islower() or written.istitle()
    if written.istitle():
        return True
    is_long = len(written) >= _SHORTEST_LOWER_CASE_GENUS and written.lower() not in _SHAPES
    return entry.is_prokaryote and is_long and entry.kind == NAME and key_of(entry.label) == written.lower()
