"""Stage 2: find every phrase whose roots are a bag of the lexicon, in any order and with at most one gap."""

from dataclasses import dataclass, fields, replace

import numpy as np

from biowarehouse.models.tagging.arrays.matching.hashes import Array, HashIndex, Ints, extend_hash, find_key, kernel
from biowarehouse.models.tagging.arrays.matching.matches import MAX_PIECES
from biowarehouse.models.tagging.arrays.matching.morphology import CONTENT, LINK, SLASH, STOP
from biowarehouse.models.tagging.arrays.matching.pieces import Analysis, Pieces
from biowarehouse.models.tagging.arrays.ranking.abbreviations import expansions
from biowarehouse.models.tagging.arrays.ranking.constants import TaggerConstants
from biowarehouse.models.tagging.arrays.ranking.lexicon import Lexicon

AS_WRITTEN, WITHOUT_PREFIX, EXPANDED = range(3)
"""Readings of a phrase: its first word may lose its prefix, or an abbreviation may stand for its long form."""
_N_READINGS = 3

# Kernels fill arrays of integers, with a row for each run or phrase. These are their columns.
_N_RUN_COLUMNS, _N_PHRASE_COLUMNS, _N_WORDING_COLUMNS = 7, 6, 9
_BAG, _FIRST, _LAST, _WORD_BITS, _READING, _N_WORDS, _POSITION = range(_N_RUN_COLUMNS)
_GAP = _N_WORDS  # A phrase has its entry in place of the bag, and its gap in place of the number of words.
_MATCHED_WORD = STOP + 1  # In a pattern, this stands beside the roles of the pieces that are not in the bag.


@dataclass(frozen=True)
class Candidates:
    """The text, and then columns with a row for each candidate, in order of first piece."""

    pieces: Pieces
    analysis: Analysis
    document: Ints
    entry: Ints  # Its row of the lexicon.
    bag: Ints
    concept: Ints
    first: Ints  # Its first and last piece.
    last: Ints
    word_bits: Ints  # A bit for each piece, from `first`, whose root is in the bag.
    covered_bits: Ints  # Likewise for each piece that the mention would cover.
    reading: Ints
    gap: Ints  # Content words that it skips.
    prefix_length: Ints  # Letters that it leaves out of its first piece.
    length: Ints  # Characters that it covers.
    spelling: Ints  # The hash of all the stems from first to last.
    surface: Ints  # The hash of the covered words.
    stems: Ints  # The hash of the stems of the bag's words, in any order.
    pattern: Ints  # The hash of the sequence of its pieces' roles, and of how they are joined.
    joining: Ints  # The hash of its function words.
    role_bits: Ints  # A bit for each role among the pieces that are not in the bag.
    has_defined_abbreviation: Ints

    def __len__(self) -> int:
        return len(self.entry)

    @property
    def is_one_word(self) -> Array:
        return self.word_bits == 1

    def take(self, which: Array) -> "Candidates":
        columns = (column.name for column in fields(self) if column.name not in ("pieces", "analysis"))
        return replace(self, **{name: getattr(self, name)[which] for name in columns})

    def beside(self, piece_values: Ints, step: int) -> Ints:
        """The value of the piece so many steps before or after each candidate; -1 outside its sentence."""
        sentence, edge = self.pieces.sentence, self.first if step < 0 else self.last
        piece = np.clip(edge + step, 0, len(sentence) - 1)
        return np.where((sentence[piece] == sentence[edge]) & (piece == edge + step), piece_values[piece], -1)


def find_candidates(pieces: Pieces, lexicon: Lexicon, constants: TaggerConstants) -> Candidates:
    analysis = pieces.analysis()
    long_forms = expansions(pieces, analysis, constants.max_abbreviation_letters)
    known_root, known_base = (
        np.where(lexicon.roots.has(roots), roots, 0)[pieces.word]
        for roots in (pieces.words["root"], pieces.words["base"])
    )
    max_words = min(max(constants.max_term_words, 0), MAX_PIECES)  # It sizes a buffer, and comes from a file.
    runs = _runs(
        known_root, known_base, long_forms, analysis.role, pieces.sentence, max_words, constants.max_joining_pieces
    )
    max_discontinuous_words = constants.max_discontinuous_words if lexicon.has_gaps else 0
    phrases = _phrases(runs, lexicon.bags, max_discontinuous_words, constants.max_gap_words)
    entry, first, last, word_bits, reading, gap = phrases.T.copy()
    covered_bits, length, spelling, surface, stems, pattern, joining, role_bits, has_abbreviation = _wordings(
        phrases,
        analysis.form,
        analysis.stem,
        analysis.role,
        long_forms,
        pieces.joint,
        pieces.start,
        pieces.end,
        lexicon.spellings,
        lexicon.has_gaps,
    )
    prefix_length = np.where(reading == WITHOUT_PREFIX, analysis.prefix[first], 0)
    return Candidates(
        pieces,
        analysis,
        document=pieces.document[first].astype(np.int64),
        entry=entry,
        bag=lexicon.entries.bag[entry],
        concept=lexicon.entries.concept[entry].astype(np.int64),
        first=first,
        last=last,
        word_bits=word_bits,
        covered_bits=covered_bits,
        reading=reading,
        gap=gap,
        prefix_length=prefix_length,
        length=length - prefix_length,
        spelling=spelling,
        surface=surface,
        stems=stems,
        pattern=pattern,
        joining=joining,
        role_bits=role_bits,
        has_defined_abbreviation=has_abbreviation,
    )


@kernel
def _enlarged(rows: Array, needed: int) -> Array:
    larger = np.empty((2 * needed, rows.shape[1]), np.int64)
    for i in range(len(rows)):
        for j in range(rows.shape[1]):
            larger[i, j] = rows[i, j]
    return larger


@kernel
def _runs(
    root: Ints, base: Ints, long_form: Ints, role: Ints, sentence: Array, max_words: int, max_joining: int
) -> Array:
    """Every sequence of known words with only function words between them, in each of its readings.

    A run's position is the number of content words before it, counted so that different clauses lie far apart.
    """
    runs, n, position = np.empty((1024, _N_RUN_COLUMNS), np.int64), 0, 0
    for first in range(len(role)):
        if role[first] == STOP or (first and sentence[first] != sentence[first - 1]):
            position += MAX_PIECES
        if role[first] != CONTENT:
            continue
        position += 1
        if n + _N_READINGS * max_words > len(runs):
            runs = _enlarged(runs, n + _N_READINGS * max_words)
        for reading in range(_N_READINGS):
            if reading == WITHOUT_PREFIX and not base[first]:
                continue
            bag, word_bits, n_words, last, needs_abbreviation = 0, 0, 0, first, reading == EXPANDED
            for piece in range(first, len(role)):
                if sentence[piece] != sentence[first] or role[piece] == STOP or piece - last > max_joining + 1:
                    break
                if role[piece] != CONTENT:
                    continue
                word = base[piece] if reading == WITHOUT_PREFIX and piece == first else root[piece]
                if needs_abbreviation and long_form[piece]:
                    word, needs_abbreviation = long_form[piece], False
                if not word or n_words >= max_words:
                    break
                bag, word_bits, n_words, last = bag + word, word_bits | 1 << piece - first, n_words + 1, piece
                if not needs_abbreviation:
                    for column, value in enumerate((bag, first, last, word_bits, reading, n_words, position)):
                        runs[n, column] = value
                    n += 1
    return runs[:n]


@kernel
def _phrases(runs: Array, bags: HashIndex, max_discontinuous_words: int, max_gap_words: int) -> Array:
    """A row for each entry of the lexicon that matches one run, or two runs with a gap between them."""
    keys, slots, bloom = bags
    phrases, n = np.empty((1024, _N_PHRASE_COLUMNS), np.int64), 0
    for left in range(len(runs)):
        first, n_words = runs[left, _FIRST], runs[left, _N_WORDS]
        left_bag, left_end = runs[left, _BAG], runs[left, _POSITION] + n_words
        for right in range(left, len(runs) if n_words < max_discontinuous_words else left + 1):
            bag, gap = left_bag, 0
            if right > left:
                bag, gap = left_bag + runs[right, _BAG], runs[right, _POSITION] - left_end
                if gap > max_gap_words:
                    break
                if (
                    gap < 1
                    or n_words + runs[right, _N_WORDS] > max_discontinuous_words
                    or runs[right, _READING] == WITHOUT_PREFIX
                ):
                    continue
            entry = find_key(keys, slots, bloom, bag)
            while 0 <= entry < len(keys) and keys[entry] == bag and runs[right, _LAST] - first < MAX_PIECES:
                if n == len(phrases):
                    phrases = _enlarged(phrases, n)
                word_bits = runs[left, _WORD_BITS] | runs[right, _WORD_BITS] << runs[right, _FIRST] - first
                reading = runs[left, _READING] or runs[right, _READING]
                for column, value in enumerate((np.int64(entry), first, runs[right, _LAST], word_bits, reading, gap)):
                    phrases[n, column] = value
                n, entry = n + 1, entry + 1
    return phrases[:n]


@kernel
def _wordings(
    phrases: Array,
    form: Ints,
    stem: Ints,
    role: Ints,
    long_form: Ints,
    joint: Array,
    start: Array,
    end: Array,
    spellings: HashIndex,
    has_gaps: bool,
) -> Array:
    """How each phrase is written. Of what lies between two words, a mention covers the first preposition or slash."""
    keys, slots, bloom = spellings
    wordings = np.empty((_N_WORDING_COLUMNS, len(phrases)), np.int64)
    for i in range(len(phrases)):
        first, last, word_bits, gap = phrases[i, _FIRST], phrases[i, _LAST], phrases[i, _WORD_BITS], phrases[i, _GAP]
        covered = spelling = stems = pattern = joining = role_bits = has_abbreviation = 0
        is_linked, previous_kind = False, -1
        for piece in range(first, last + 1):
            bit, spelling = 1 << piece - first, extend_hash(spelling, stem[piece])
            if word_bits & bit:
                covered, stems, is_linked, kind = covered | bit, stems + stem[piece], False, _MATCHED_WORD
                has_abbreviation |= long_form[piece] != 0
            else:
                kind, role_bits = role[piece], role_bits | 1 << role[piece]
                if kind != CONTENT:
                    joining = extend_hash(joining, form[piece])
                if not is_linked and (kind == LINK or (kind == SLASH and not gap)):
                    covered, is_linked = covered | bit, True
            if kind != previous_kind:
                pattern = extend_hash(pattern, 1 + 3 * kind + (joint[piece] if piece > first else 0))
            previous_kind = kind
        # A phrase that is spelt as a term covers all its function words.
        if not gap and (not has_gaps or find_key(keys, slots, bloom, spelling) >= 0):
            covered = (2 << last - first) - 1
        surface = length = 0
        for piece in range(first, last + 1):
            if covered >> piece - first & 1:
                is_adjacent = piece > first and covered >> piece - first - 1 & 1
                length += end[piece] - (end[piece - 1] if is_adjacent else start[piece])
                surface = extend_hash(surface, form[piece] + (0 if is_adjacent else 1))
        wording = (covered, length, spelling, surface, stems, pattern, joining, role_bits, has_abbreviation)
        for column, value in enumerate(wording):
            wordings[column, i] = value
    return wordings
