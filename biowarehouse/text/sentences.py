"""Find sentence boundaries by rule, for all the candidates in a batch at once."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from biowarehouse.text.words import Indices, Words, split_words

Mask = NDArray[np.bool_]

# Words after which a full stop never ends a sentence.
_NEVER_LAST = """Fig Figs fig figs FIG Tab Eq Eqs eq eqs Eqn Ref Refs ref refs vs Vs cf Cf viz Dr Drs Prof
    Mr Mrs St Mt approx Approx Suppl suppl Supp Vol vol pp Nos Cat Acc Sect Ste"""
# Words after which it ends one only before a typical opening word, as after an initial.
_SELDOM_LAST = """al sp spp ssp subsp var cv pv bv nov gen str Inc Co Corp Ltd Jr etc ca Ca No no nos cat acc
    resp Univ Dept Natl Chr chr Exp v ver Ph Ms Biol Chem Sci Res Mol Proc Acad"""
_OPENERS = """A After All Also Although Among An Another As At Based Because Both Briefly But By Consequently
    Data Despite During Each Finally First For From Further Furthermore Given Hence Here However If In Indeed
    Interestingly It Its Many Moreover Most No Note Of On One Only Other Our Overall Results Several Similarly
    Since Some Such That The Their Then There Therefore These They This Those Three Thus To Two Under Using We
    When Whereas While With"""
_CLOSERS = """) ] " ' ” ’ »"""
# A capital, a digit or an opening mark; or a name that starts in lower case, such as p53, mRNA or β-actin.
_CAN_OPEN = r"""^[\p{Lu}\p{Lo}\d(\["“‘'\p{Greek}]|^\p{Ll}+-?[\p{Lu}\d]"""


@dataclass(frozen=True)
class Sentences:
    """For each text, a list with an entry a sentence. Offsets count code points from the text's start."""

    starts: pa.ListArray
    ends: pa.ListArray
    words: pa.ListArray


def split_sentences(texts: pa.StringArray) -> Sentences:
    """Cut each text into sentences, and each sentence into dictionary-encoded words."""
    words = split_words(texts)
    bounds = np.union1d(words.first, _inner_boundaries(words))
    per_text = np.searchsorted(bounds, words.first)
    origins = np.repeat(words.chars_before(words.text_starts[:-1]), np.diff(per_text))

    def by_text(values: pa.Array) -> pa.ListArray:
        return pa.ListArray.from_arrays(per_text.astype(np.int32), values)

    def offsets(positions: Indices) -> pa.ListArray:
        return by_text(pa.array((words.chars_before(positions) - origins).astype(np.int32)))

    return Sentences(
        offsets(words.starts[bounds[:-1]]),
        offsets(words.ends[bounds[1:] - 1]),
        by_text(pa.ListArray.from_arrays(bounds.astype(np.int32), words.words.dictionary_encode())),
    )


def _inner_boundaries(words: Words) -> Indices:
    """The words that begin a sentence because of the punctuation before them."""
    last = len(words.starts) - 1

    def at(indices: Indices) -> pa.Array:
        return words.words.take(np.clip(indices, 0, last))

    def among(found: pa.Array, listed: str) -> Mask:
        return pc.is_in(found, pa.array(listed.split())).to_numpy(zero_copy_only=False)

    def matches(found: pa.Array, pattern: str) -> Mask:
        return pc.match_substring_regex(found, pattern).to_numpy(zero_copy_only=False)

    def touching(indices: Indices) -> Mask:
        """Whether no space comes before each word."""
        return words.starts[np.clip(indices, 0, last)] == words.ends[np.clip(indices - 1, 0, last)]

    initial = words.data[words.starts]
    stops = np.flatnonzero((initial == ord(".")) | (initial == ord("?")) | (initial == ord("!")))
    following = stops + 1
    for _ in range(2):
        joined = np.flatnonzero(touching(following))
        following[joined] += among(at(following[joined]), _CLOSERS)
    spaced = (following <= last) & ~touching(following)
    stops, following = stops[spaced], following[spaced]

    before, after = at(stops - 1), at(following)
    dotted = (initial[stops - 2] == ord(".")) & touching(stops - 1) & matches(before, r"^\pL$")
    never = among(before, _NEVER_LAST) | (dotted & among(before, "g e"))  # e.g. and i.e.
    is_initial = matches(before, r"^\p{Lu}$") & (~touching(stops - 1) | among(at(stops - 2), "( [ -"))
    seldom = among(before, _SELDOM_LAST) | dotted | is_initial
    opener = among(after, _OPENERS) & (initial[np.minimum(following + 1, last)] != ord("."))
    abbreviated = (initial[stops] == ord(".")) & touching(stops) & (never | (seldom & ~opener))
    item = np.isin(stops - 1, words.first) | (among(at(stops - 2), ". ;") & ~touching(stops - 1))
    numbering = item & matches(before, r"^\d\d?(\.\d+)*$|^[IVX]+$|^\pL$")
    return following[matches(after, _CAN_OPEN) & ~abbreviated & ~numbering]
