"""A document, and the mentions that the stages have found in it so far."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from biowarehouse.models.taxa.arrays.lexicon import Entry, Lexicon
from biowarehouse.models.taxa.arrays.spelling import HYPHENS, WORD_START

BETWEEN_PASSAGES = "\0"
"""It fills the gaps between passages, so that offsets are the document's and no pattern crosses them."""

ABBREVIATION, MISSPELLING, DESIGNATION, PATTERN = "abbreviation", "misspelling", "designation", "pattern"
"""Values of `matched_by`, beside the kinds of entries."""

_MAX_SCANS, _LONG_TEXT, _KEY_LENGTH = 1000, 200_000, 5
_LAST_WORD = re.compile(rf"(?:.*[^\w'’{HYPHENS}])?(.*)", re.DOTALL)
_SUBTYPE = re.compile(r"H\d+N\d+\b")  # Of influenza A.


@dataclass(slots=True)
class Mention:
    start: int
    end: int
    entry: Entry
    matched_by: str
    rank: str


def mention_of(start: int, end: int, entry: Entry, matched_by: str | None = None) -> Mention:
    """Its rank is the level at which the text names the taxon: "dog" and "S. Typhi" name species."""
    is_trinomial = entry.is_latin and entry.label.count(" ") > 1 and entry.rank != "species"
    if entry.is_virus and _SUBTYPE.match(entry.label):
        return Mention(start, end, entry, DESIGNATION, "strain")
    is_trinomial &= " x " not in entry.label
    rank = "subspecies" if is_trinomial else "species" if entry.species_id else entry.rank
    return Mention(start, end, entry, matched_by or entry.kind, rank)


@dataclass
class Document:
    text: str
    lexicon: Lexicon
    _at: dict[int, Mention] = field(default_factory=dict)
    _ending_at: dict[int, Mention] = field(default_factory=dict)
    _has: dict[str, bool] = field(default_factory=dict)
    _n_scans: int = 0

    @property
    def mentions(self) -> list[Mention]:
        """In order. They never overlap."""
        return list(map(self._at.__getitem__, sorted(self._at)))

    def add(self, mention: Mention) -> bool:
        """It replaces those that it contains. If it overlaps any other, it is not added."""
        start, end = mention.start, mention.end
        if self._covered.find(1, start, end) >= 0:
            inner = list(filter(None, map(self._at.get, range(start, end))))
            if (self._covered[start] and start not in self._at) or inner[-1].end > end:
                return False
            for contained in inner:
                self.remove(contained)
        self._at[start] = self._ending_at[end] = mention
        self._covered[start:end] = b"\1" * (end - start)
        return True

    def remove(self, mention: Mention) -> None:
        del self._at[mention.start], self._ending_at[mention.end]
        self._covered[mention.start : mention.end] = bytes(mention.end - mention.start)

    def is_covered(self, offset: int) -> bool:
        return bool(self._covered[offset])

    def starting_at(self, start: int) -> Mention | None:
        return self._at.get(start)

    def ending_at(self, end: int) -> Mention | None:
        return self._ending_at.get(end)

    def written(self, mention: Mention) -> str:
        return self.text[mention.start : mention.end]

    def before(self, offset: int, length: int) -> str:
        return self.text[max(offset - length, 0) : offset]

    def words_before(self, end: int, most: int) -> list[tuple[int, str]]:
        """The last few words up to `end`, each with its start, as far back as there is no punctuation."""
        pieces = self.before(end, 30 * most).replace("\xa0", " ").rsplit(" ", most)
        words: list[tuple[int, str]] = []
        for piece in reversed(pieces[-most:]):
            word = piece if piece.isalnum() else _LAST_WORD.match(piece)[1]  # type: ignore[index]
            if word:
                words.append((end - len(word), word))
            if not word or word != piece:
                break
            end -= len(piece) + 1
        return words[::-1]

    def begins_sentence(self, offset: int) -> bool:
        return self.before(offset, 4).rstrip()[-1:] in ("", ".", "?", "!", ":", BETWEEN_PASSAGES)

    def occurrences(self, phrase: str, *, suffixes: tuple[str, ...] = ("",)) -> Iterator[tuple[int, int]]:
        """The start and end of each place where it stands as whole words, with one of the suffixes."""
        text = self.text
        for start in self._starts_of(phrase):
            if not (start and text[start - 1].isalnum()):
                for suffix in suffixes:
                    end = start + len(phrase) + len(suffix)
                    if text[start:end] == phrase + suffix and not text[end : end + 1].isalnum():
                        yield start, end
                        break

    @cached_property
    def is_about_viruses(self) -> bool:
        return "virus" in self.text

    def has(self, phrase: str) -> bool:
        if phrase not in self._has:
            self._has[phrase] = any(self.occurrences(phrase))
        return self._has[phrase]

    @cached_property
    def _covered(self) -> bytearray:
        return bytearray(len(self.text))

    def _starts_of(self, phrase: str) -> Iterator[int]:
        """A long checklist has too many names to be scanned for each."""
        self._n_scans += 1
        if self._n_scans > _MAX_SCANS and len(self.text) > _LONG_TEXT and len(phrase) >= _KEY_LENGTH:
            yield from self._word_starts.get(phrase[:_KEY_LENGTH], ())
            return
        start = -1
        while (start := self.text.find(phrase, start + 1)) >= 0:
            yield start

    @cached_property
    def _word_starts(self) -> dict[str, list[int]]:
        starts = defaultdict(list)
        for word in WORD_START.finditer(self.text):
            starts[self.text[word.start() : word.start() + _KEY_LENGTH]].append(word.start())
        return starts
