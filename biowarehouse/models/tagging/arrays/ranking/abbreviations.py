"""Abbreviations that a document defines, as in "long form (LF)" or a caption's "LF, long form;"."""

import numpy as np

from biowarehouse.models.tagging.arrays.matching.hashes import Array, HashIndex, Ints, hash_rows, kernel
from biowarehouse.models.tagging.arrays.matching.morphology import ACRONYM, CLOSE, COMMA, CONTENT, OPEN, STOP
from biowarehouse.models.tagging.arrays.matching.pieces import SPACED, Analysis, Pieces


def expansions(pieces: Pieces, analysis: Analysis, max_letters: int) -> Ints:
    """For each piece, the summed roots of the words that its document says it stands for; or 0."""
    acronyms = np.flatnonzero(analysis.shape == ACRONYM)
    long_forms = _definitions(
        acronyms,
        pieces.data,
        pieces.first_byte,
        pieces.end_byte,
        pieces.joint,
        pieces.sentence,
        analysis.root,
        analysis.role,
        max_letters,
    )
    keys, is_definition = hash_rows(pieces.document[acronyms], analysis.stem[acronyms]), long_forms != 0
    expanded = np.zeros(len(pieces.word), np.int64)
    expanded[acronyms] = np.append(long_forms[is_definition], 0)[HashIndex.of(keys[is_definition]).find(keys)]
    return expanded


@kernel
def _definitions(
    acronyms: Ints,
    data: Array,
    starts: Array,
    ends: Array,
    joint: Array,
    sentence: Array,
    root: Ints,
    role: Ints,
    max_letters: int,
) -> Ints:
    """For each acronym, the summed roots of the long form that is given beside it; or 0."""
    long_forms = np.zeros(len(acronyms), np.int64)
    for k, i in enumerate(acronyms):
        after = i + 1
        while after < len(role) and joint[after] != SPACED and role[after] == CONTENT:
            after += 1
        end = ends[i] - (data[ends[i] - 1] == ord("s"))
        if after == len(role) or end - starts[i] > max_letters or role[after] < COMMA:
            continue
        first, last = -1, i - 2
        reach = min(end - starts[i] + 4, 2 * (end - starts[i]))
        if i > 1 and role[i - 1] == OPEN and role[after] != OPEN:
            # In "repressive complex 1 (RC1)", RC stands for what comes before the 1.
            last -= after > i + 1 and last > 0 and root[last] == root[after - 1]
            first = _long_form(data, starts, ends, sentence, role, i, end, max(last - reach, 0), last)
        if first < 0 and (role[after] == COMMA or data[starts[after]] in (ord(":"), ord("="))):
            last = after
            while last + 1 < len(role) and last - after < reach and role[last + 1] < COMMA:
                last += 1
            if last + 1 < len(role) and sentence[last + 1] == sentence[i] and role[last + 1] in (STOP, CLOSE, OPEN):
                first = _long_form(data, starts, ends, sentence, role, i, end, after + 1, last)
                first = first if first == after + 1 else -1
        if first >= 0 and ends[last] - starts[first] > 2 * (end - starts[i]):
            for piece in range(first, last + 1):
                long_forms[k] += root[piece] * (role[piece] == CONTENT)
    return long_forms


@kernel
def _long_form(
    data: Array, starts: Array, ends: Array, sentence: Array, role: Ints, short: int, end: int, least: int, last: int
) -> int:
    """The piece that begins the shortest phrase ending at `last` with the short form's letters in order; or -1.

    The rule is that of Schwartz and Hearst (2003).
    """
    letter = end - 1
    for piece in range(last, least - 1, -1):
        if sentence[piece] != sentence[short] or role[piece] >= COMMA:
            break
        for at in range(ends[piece] - 1, starts[piece] - 1, -1):
            if data[at] | 32 == data[letter] | 32:
                if letter > starts[short]:
                    letter -= 1
                elif at == starts[piece] and role[piece] == CONTENT:
                    return piece
    return -1
