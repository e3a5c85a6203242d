"""Find every phrase whose roots are a bag of the lexicon: in any order, and with at most one gap."""

from dataclasses import dataclass

import numpy as np

from biowarehouse.tagging.matching.found import MOST_PIECES
from biowarehouse.tagging.matching.hashes import Array, Ints, Table, chained, kernel, position
from biowarehouse.tagging.matching.morphology import CONTENT, LINK, SLASH, STOP, WORD
from biowarehouse.tagging.matching.pieces import Pieces
from biowarehouse.tagging.ranking.abbreviations import expansions
from biowarehouse.tagging.ranking.lexicon import MOST_WORDS, Lexicon

AS_WRITTEN, WITHOUT_PREFIX, EXPANDED = range(3)

_MOST_JOINING = 3  # Function words and marks between two words of a run.
_MOST_SKIPPED = 6  # Words in a gap.
_MOST_GAPPED = 5  # Words of a phrase with a gap.
_PHRASE = ("row", "first", "last", "words", "reading", "gap")
_DESCRIPTION = ("covered", "length", "spelling", "surface", "stems", "pattern", "joining", "roles", "defined")


@dataclass(frozen=True)
class Candidates:
    """Columns with an entry a candidate, in order of sentence.

    `words` has a bit for each piece, from `first`, whose root is in the bag; `covered` for each that the
    mention would cover. `gap` counts the words skipped. `spelling`, `surface`, `stems`, `pattern` and `joining`
    are hashes: of all stems from first to last, of the covered words, of their stems in any order, of the
    phrase's shape, and of the function words in it. `roles` has a bit for each role in it.
    """

    pieces: Pieces
    of_pieces: dict[str, Ints]  # The fields of `WORD`.
    columns: dict[str, Ints]

    def __getitem__(self, name: str) -> Ints:
        return self.columns[name]

    def __len__(self) -> int:
        return len(self["row"])

    def take(self, which: Array) -> "Candidates":
        return Candidates(self.pieces, self.of_pieces, {name: c[which] for name, c in self.columns.items()})


def find_candidates(pieces: Pieces, lexicon: Lexicon) -> Candidates:
    of_pieces = {name: pieces.column(name) for name in WORD.names or ()}
    form, stem, root, role = (of_pieces[name] for name in ("form", "stem", "root", "role"))
    expanded = expansions(pieces, stem, root, role, of_pieces["shape"])
    known_root, known_base = [
        np.where(lexicon.roots.has(r := pieces.words[name]), r, 0)[pieces.word] for name in ("root", "base")
    ]
    has_gaps = bool(lexicon["has_gaps"])
    phrases = _phrases(_runs(known_root, known_base, expanded, role, pieces.sentence), lexicon.bags, has_gaps)
    described = _describe(
        phrases, form, stem, role, expanded, pieces.joint, pieces.start, pieces.end, lexicon.spellings, has_gaps
    )
    columns = dict(zip(_PHRASE + _DESCRIPTION, [*phrases.T.copy(), *described], strict=True))
    first = columns["first"]
    columns["skipped"] = np.where(columns["reading"] == WITHOUT_PREFIX, of_pieces["prefix"][first], 0)
    columns["length"] -= columns["skipped"]
    columns["concept"] = lexicon["row_concept"][columns["row"]].astype(np.int64)
    columns["bag"] = lexicon["row_bag"][columns["row"]]
    columns["document"] = pieces.document[first].astype(np.int64)
    return Candidates(pieces, of_pieces, columns)


@kernel
def _with_room(rows: Array, needed: int) -> Array:
    larger = np.empty((2 * needed, rows.shape[1]), np.int64)
    for i in range(len(rows)):
        for j in range(rows.shape[1]):
            larger[i, j] = rows[i, j]
    return larger


@kernel
def _runs(root: Ints, base: Ints, expanded: Ints, role: Ints, sentence: Array) -> Array:
    """Known words in a row, with only function words between them.

    A row has the bag, the first and last piece, the bits of the words, the reading, how many words it has,
    and its place: the words before it, counted so that places in different clauses lie far apart.
    """
    runs, n, place = np.empty((1024, 7), np.int64), 0, 0
    for first in range(len(role)):
        if role[first] == STOP or (first and sentence[first] != sentence[first - 1]):
            place += MOST_PIECES
        if role[first] != CONTENT:
            continue
        place += 1
        if n + 3 * MOST_WORDS > len(runs):
            runs = _with_room(runs, n + 3 * MOST_WORDS)
        for reading in range(3):
            if reading == WITHOUT_PREFIX and not base[first]:
                continue
            bag, words, size, last, is_read = 0, 0, 0, first, reading != EXPANDED
            for piece in range(first, len(role)):
                if sentence[piece] != sentence[first] or role[piece] == STOP or piece - last > _MOST_JOINING + 1:
                    break
                if role[piece] != CONTENT:
                    continue
                word = base[piece] if reading == WITHOUT_PREFIX and piece == first else root[piece]
                if not is_read and expanded[piece]:
                    word, is_read = expanded[piece], True
                if not word or size == MOST_WORDS:
                    break
                bag, words, size, last = bag + word, words | 1 << piece - first, size + 1, piece
                if is_read:
                    for column, value in enumerate((bag, first, last, words, reading, size, place)):
                        runs[n, column] = value
                    n += 1
    return runs[:n]


@kernel
def _phrases(runs: Array, bags: Table, has_gaps: bool) -> Array:
    """`_PHRASE` for each row of the lexicon that matches one run, or two with a gap between."""
    keys, slots, sieve = bags
    found, n = np.empty((1024, len(_PHRASE)), np.int64), 0
    for a in range(len(runs)):
        bag, first, size, end = runs[a, 0], runs[a, 1], runs[a, 5], runs[a, 6] + runs[a, 5]
        for b in range(a, len(runs) if has_gaps and size < _MOST_GAPPED else a + 1):
            key, gap = bag, 0
            if b > a:
                key, gap = bag + runs[b, 0], runs[b, 6] - end
                if gap > _MOST_SKIPPED:
                    break
                if gap < 1 or size + runs[b, 5] > _MOST_GAPPED or runs[b, 4] == WITHOUT_PREFIX:
                    continue
            row = position(keys, slots, sieve, key)
            while 0 <= row < len(keys) and keys[row] == key and runs[b, 2] - first < MOST_PIECES:
                if n == len(found):
                    found = _with_room(found, n)
                words, reading = runs[a, 3] | runs[b, 3] << runs[b, 1] - first, runs[a, 4] or runs[b, 4]
                for column, value in enumerate((np.int64(row), first, runs[b, 2], words, reading, gap)):
                    found[n, column] = value
                n, row = n + 1, row + 1
    return found[:n]


@kernel
def _describe(
    phrases: Array,
    form: Ints,
    stem: Ints,
    role: Ints,
    expanded: Ints,
    joint: Array,
    start: Array,
    end: Array,
    spellings: Table,
    has_gaps: bool,
) -> Array:
    """`_DESCRIPTION`. Of what lies between two words, a mention covers the first preposition or slash."""
    keys, slots, sieve = spellings
    described = np.empty((len(_DESCRIPTION), len(phrases)), np.int64)
    for i in range(len(phrases)):
        first, last, words, gap = phrases[i, 1], phrases[i, 2], phrases[i, 3], phrases[i, 5]
        covered = spelling = stems = pattern = joining = roles = defined = 0
        is_linked, before = False, -1
        for piece in range(first, last + 1):
            bit, spelling = 1 << piece - first, chained(spelling, stem[piece])
            if words & bit:
                covered, stems, is_linked, kind = covered | bit, stems + stem[piece], False, STOP + 1
                defined |= expanded[piece] != 0
            else:
                kind, roles = role[piece], roles | 1 << role[piece]
                if kind != CONTENT:
                    joining = chained(joining, form[piece])
                if not is_linked and (kind == LINK or (kind == SLASH and not gap)):
                    covered, is_linked = covered | bit, True
            if kind != before:
                pattern = chained(pattern, 1 + 3 * kind + (joint[piece] if piece > first else 0))
            before = kind
        if not gap and (not has_gaps or position(keys, slots, sieve, spelling) >= 0):
            covered = (2 << last - first) - 1
        surface = length = 0
        for piece in range(first, last + 1):
            if covered >> piece - first & 1:
                follows = piece > first and covered >> piece - first - 1 & 1
                length += end[piece] - (end[piece - 1] if follows else start[piece])
                surface = chained(surface, form[piece] + (0 if follows else 1))
        for column, value in enumerate((covered, length, spelling, surface, stems, pattern, joining, roles, defined)):
            described[column, i] = value
    return described
