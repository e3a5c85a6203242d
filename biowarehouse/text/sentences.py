"""Find sentence boundaries by rule, for all the candidates in a batch at once."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from biowarehouse.text.abbreviations import NEVER_LAST, SELDOM_LAST, ends_sentence, letter_ends_sentence
from biowarehouse.text.words import Numbers, Words, split_words, utf8_buffers

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

_LONGEST_ABBREVIATION = max(map(len, NEVER_LAST | SELDOM_LAST))
_CONTEXT = 3  # Words read on each side of an ambiguous full stop.
_CLOSERS = tuple(")]\"'”’»")
# A capital, a digit or an opening mark; or a name that starts in lower case, such as p53, mRNA or β-actin.
_CAN_OPEN = r"""^[\p{Lu}\p{Lo}\d(\["“‘'\p{Greek}]|^\p{Ll}+-?[\p{Lu}\d]"""


@dataclass(frozen=True)
class Sentences:
    """For each text, a list with an entry for each sentence. Offsets count code points from the text's start."""

    starts: pa.ListArray
    ends: pa.ListArray
    words: pa.ListArray


def split_sentences(texts: pa.StringArray) -> Sentences:
    """Cut each text into sentences, and each sentence into dictionary-encoded words."""
    words = split_words(texts)
    bounds = sentence_bounds(words)
    encoded = pa.DictionaryArray.from_arrays(words.ids, words.vocabulary, safe=False)
    columns = words.starts[bounds[:-1]], words.ends[bounds[1:] - 1], pa.ListArray.from_arrays(bounds, encoded)
    first = np.searchsorted(bounds, words.first).astype(np.int32)
    return Sentences(*(pa.ListArray.from_arrays(first, values) for values in columns))


def sentence_bounds(words: Words) -> Numbers:
    """Sentence `i` has words `bounds[i]` to `bounds[i + 1]`."""
    is_bound = np.zeros(len(words.ids) + 1, bool)
    is_bound[words.first] = True
    is_bound[_inner_boundaries(words, is_bound)] = True
    return np.flatnonzero(is_bound).astype(np.int32)


def _inner_boundaries(words: Words, is_first: Mask) -> Indices:
    """The words that begin a sentence because of the punctuation before them."""
    last = len(words.ids) - 1
    offsets, spellings = utf8_buffers(words.vocabulary)
    # The first byte of each word.
    initial = spellings[offsets[:-1]].take(words.ids)

    def at(indices: Indices) -> pa.Array:
        return words.vocabulary.take(words.ids.take(indices, mode="clip"))

    def touching(indices: Indices) -> Mask:
        """Whether each word follows another of its text without a space."""
        joined = words.starts.take(indices, mode="clip") == words.ends.take(indices - 1, mode="clip")
        return joined & ~is_first[indices]

    # A stop is a full stop, question mark or exclamation mark. Up to two closing brackets or quotes may follow it.
    stops = np.flatnonzero((initial == ord(".")) | (initial == ord("?")) | (initial == ord("!")))
    if not len(stops):
        return stops
    following = stops + 1
    joined = np.arange(len(stops))
    for _ in range(2):
        joined = joined[touching(following[joined])]
        following[joined] += _is_in(at(following[joined]), _CLOSERS)
    spaced = (following <= last) & ~touching(following)
    stops, following = stops[spaced], following[spaced]

    opens = (initial[following] >= ord("A")) & (initial[following] <= ord("Z"))
    opens[~opens] = _matches(at(following[~opens]), _CAN_OPEN)
    stops, following = stops[opens], following[opens]

    # A stop after a bracket or a long word belongs to no abbreviation, so it ends a sentence. Most are of this kind.
    length = np.diff(offsets)[words.ids[stops - 1]]
    may_be_abbreviation = (length <= _LONGEST_ABBREVIATION) & (initial[stops - 1] != ord(")"))
    sure, stops, following = following[~may_be_abbreviation], stops[may_be_abbreviation], following[may_be_abbreviation]

    before, earlier, is_apart = at(stops - 1), initial.take(stops - 2, mode="clip"), ~touching(stops - 1)
    is_letter = _mask(pc.and_(pc.utf8_is_alpha(before), pc.equal(pc.utf8_length(before), 1)))
    dotted = (earlier == ord(".")) & ~is_apart & is_letter
    never = _is_in(before, NEVER_LAST) | (dotted & _is_in(before, ("g", "e")))  # e.g. and i.e.
    is_capital = is_letter & _mask(pc.utf8_is_upper(before)) & (is_apart | np.isin(earlier, list(b"([-")))
    may_abbreviate = (initial[stops] == ord(".")) & touching(stops)
    ends = ~(may_abbreviate & never)
    unsure = np.flatnonzero(may_abbreviate & ~never & (_is_in(before, SELDOM_LAST) | dotted | is_capital))
    for i, (left, right) in zip(unsure, _contexts(words, stops[unsure], following[unsure]), strict=True):
        ends[i] = (letter_ends_sentence if is_capital[i] else ends_sentence)(left, right)

    # A number between two stops labels an item of a list ("done. 2. Add"), unless it follows an abbreviation
    # ("see Fig. 2. The").
    is_cited = _is_in(at(stops - 3), NEVER_LAST | SELDOM_LAST) & ~is_first.take(stops - 3, mode="clip")
    is_cited &= ~_mask(pc.utf8_is_lower(before))  # As in "sp. n."
    numbering = is_first[stops - 1] | (is_apart & ((earlier == ord(";")) | ((earlier == ord(".")) & ~is_cited)))
    numbering[numbering] = _matches(before.filter(numbering), r"^[0-9]{1,2}(\.[0-9]+)*$|^[IVX]+$|^[A-Za-z]$")
    return np.concatenate([sure, following[ends & ~numbering]])


def _contexts(words: Words, stops: Indices, following: Indices) -> Iterable[tuple[list[str], list[str]]]:
    """The words before each stop, and those from the next word on. Any that lie in another text are empty."""
    steps = np.arange(_CONTEXT)
    places = np.hstack([stops[:, None] - _CONTEXT + steps, following[:, None] + steps])
    text = np.searchsorted(words.first, stops, "right")[:, None]
    is_inside = (places >= words.first[text - 1]) & (places < words.first[text])
    context_words = words.vocabulary.take(words.ids.take(places.ravel(), mode="clip"))
    contexts = pc.if_else(is_inside.ravel(), context_words, "").to_pylist()
    sides = [contexts[at : at + _CONTEXT] for at in range(0, len(contexts), _CONTEXT)]
    return zip(sides[::2], sides[1::2], strict=True)


def _mask(values: pa.BooleanArray) -> Mask:
    return values.to_numpy(zero_copy_only=False)


def _is_in(words: pa.Array, choices: Iterable[str]) -> Mask:
    return _mask(pc.is_in(words, pa.array(list(choices))))


def _matches(words: pa.Array, pattern: str) -> Mask:
    return _mask(pc.match_substring_regex(words, pattern))
