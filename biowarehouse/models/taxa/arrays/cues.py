"""Mark the few words at which a name may begin, with array operations, so that the stages need look nowhere else."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from biowarehouse.models.taxa.arrays import listed_names, strains, viruses
from biowarehouse.models.taxa.arrays.abbreviated_names import SHORT_GENUS
from biowarehouse.models.taxa.arrays.lexicon import Lexicon
from biowarehouse.models.taxa.arrays.spelling import HYPHENS, PIECE, fold, is_latin_epithet, is_latin_genus, singular
from biowarehouse.models.taxa.arrays.unlisted_names import split_binomial
from biowarehouse.text.words import split_words

Array = NDArray[Any]

_PAIR_SLOTS = 1 << 23
_MAX_KNOWN_WORDS = 1 << 20
_LONGEST_WORD = 100
_NOVELTY = ("sp", "gen", "n", "nov", "comb")


class Cues(NamedTuple):
    """The offsets of words, for each stage."""

    single: Any  # It is a name of the lexicon, and no longer one can begin with it.
    listed: Any  # A name of the lexicon may begin in this word.
    joined: Any  # It is a binomial without its space.
    latin: Any  # It and the next word look like a binomial.
    initial: Any  # It may be an abbreviated genus.
    virus: Any
    strain: Any


_FLAG_BITS = 13
(
    _NAME,  # It is a name of the lexicon, or has one among its pieces.
    _COMPOUND,  # It has several pieces.
    _JOINED,
    _HEAD,  # A longer name begins with it.
    _CAPITALISED,
    _LOWER,
    _GENUS,  # It looks like one.
    _EPITHET,  # It looks like one.
    _NOVEL,  # It begins "sp. nov." or the like.
    _SHORT,  # It may be an abbreviated genus.
    _STOP,  # It is a full stop.
    _VIRUS,
    _STRAIN,
) = (1 << bit for bit in range(_FLAG_BITS))
_SECOND_SHIFT = _FLAG_BITS + _PAIR_SLOTS.bit_length() - 1
_FROM_FIRST_PIECE = _LOWER | _CAPITALISED | _EPITHET | _JOINED | _STRAIN | (_PAIR_SLOTS - 1) << _SECOND_SHIFT
_FROM_LAST_PIECE = _HEAD | _GENUS | _SHORT | (_PAIR_SLOTS - 1) << _FLAG_BITS
_OMITTED_WORDS = {"'", "’", "(", "]", "type", "x", "×", *HYPHENS}


class CueFinder:
    """It remembers what it has worked out about each word."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._codes: dict[str, int] = {}
        # A Bloom filter of the first two words of names. Most first words, such as "common", are no name alone.
        self._pairs, self._heads = np.zeros(_PAIR_SLOTS, bool), set[str]()

    def find(self, texts: pa.StringArray, offsets: Array) -> Cues:
        """`offsets` are added to those within each text."""
        words = split_words(texts)
        if len(self._codes) > _MAX_KNOWN_WORDS:
            self._codes.clear()
        vocabulary = words.vocabulary.to_pylist()
        known = self._codes
        codes = np.array(
            [
                code or known.setdefault(word, self._code(word))
                for word, code in zip(vocabulary, map(known.get, vocabulary), strict=True)
            ],
            np.int64,
        )
        ids = np.append(words.ids, [len(codes)] * 2)
        codes = np.append(codes, 0)
        flags = (codes & ((1 << _FLAG_BITS) - 1)).astype(np.int16).take(ids)

        marked = np.flatnonzero(flags & ~(_LOWER | _EPITHET | _STOP) != 0)
        their_flags = flags[marked]

        def having(*wanted: int) -> Array:
            """The words with the first flag, that are followed by words with the others."""
            found = marked[their_flags & wanted[0] != 0]
            for distance, flag in enumerate(wanted[1:], 1):
                found = found[flags[found + distance] & flag != 0]
            return found

        heads = having(_HEAD)
        slots = (codes[ids[heads]] >> _FLAG_BITS) ^ (codes[ids[heads + 1]] >> _SECOND_SHIFT)
        names = having(_NAME)
        listed = np.union1d(names[flags[names] & _COMPOUND != 0], heads[self._pairs[slots & (_PAIR_SLOTS - 1)]])
        chosen = Cues(
            np.setdiff1d(names, listed, assume_unique=True),
            listed,
            having(_JOINED),
            np.union1d(having(_GENUS, _EPITHET), having(_CAPITALISED, _LOWER, _NOVEL)),
            np.union1d(having(_SHORT, _STOP), having(_SHORT, _EPITHET)),
            having(_VIRUS),
            having(_STRAIN),
        )
        return Cues(*(words.starts[at] + offsets[np.searchsorted(words.first, at, "right") - 1] for at in chosen))

    def _code(self, word: str) -> int:
        """Its flags, then the hash of its last piece as a first word, then that of its first piece as a second."""
        if word.isalpha() or word.isdecimal():
            return self._piece_code(word)
        if not (pieces := PIECE.findall(word, 0, _LONGEST_WORD)):
            return _STOP * (word == ".") | _second_word_hash(word) << _SECOND_SHIFT
        known, first, inner, previous = self._codes, 0, 0, 0
        for piece in pieces:
            code = known.get(piece) or known.setdefault(piece, self._piece_code(piece))
            first, inner = first or code, inner | code
            if previous & _HEAD and self._pairs[(previous >> _FLAG_BITS ^ code >> _SECOND_SHIFT) % _PAIR_SLOTS]:
                inner |= _NAME
            previous = code
        return _COMPOUND | first & _FROM_FIRST_PIECE | inner & (_NAME | _VIRUS) | previous & _FROM_LAST_PIECE

    def _piece_code(self, piece: str) -> int:
        lexicon, flags, folded = self._lexicon, 0, fold(piece)
        if piece.isdecimal() and not lexicon.has_head(piece):
            return _second_word_hash(piece) << _SECOND_SHIFT
        if piece.islower():
            flags = _LOWER | _EPITHET * is_latin_epithet(piece) | _NOVEL * (piece in _NOVELTY)
        elif piece.istitle() and len(piece) > 2:
            flags = _CAPITALISED | _GENUS * is_latin_genus(piece) | _JOINED * bool(split_binomial(lexicon, piece))
        if len(piece) < 6 and SHORT_GENUS.fullmatch(piece):
            flags |= _SHORT
        # In capitals, only an acronym or a genus is a name, and neither is inflected.
        if lexicon.has_head(folded) if piece.isupper() else lexicon.may_be_name(folded):
            flags |= _NAME * bool(listed_names.named_alone(lexicon, piece))
            if folded in lexicon.group(folded).prefixes:
                flags |= _HEAD | hash(folded) % _PAIR_SLOTS << _FLAG_BITS
                self._add_pairs(folded)
        flags |= _VIRUS * viruses.is_cue(folded) | _STRAIN * (piece in strains.CUES)
        return flags | _second_word_hash(folded) << _SECOND_SHIFT

    def _add_pairs(self, head: str) -> None:
        if head not in self._heads:
            seconds = {key.split()[1] for key in self._lexicon.group(head).rows if " " in key}
            self._pairs[[hash(head) % _PAIR_SLOTS ^ _second_word_hash(word) for word in (*seconds, "'")]] = True
            self._heads.add(head)


def _second_word_hash(word: str) -> int:
    """Words that may stand between two of a name's all have the hash of an apostrophe. Endings do not count."""
    return (
        hash("'" if word in _OMITTED_WORDS else word[:4] if len(word) > 7 else singular(word)[:4]) >> 32
    ) % _PAIR_SLOTS
