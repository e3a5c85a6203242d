"""The `phenotype` model's terms: words marked for negation, their pieces, rough numbers and word pairs."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from biowarehouse.models.phenotypes.arrays.bags import Features, listed_keys
from biowarehouse.models.phenotypes.arrays.species import Array, Species, keys_of
from biowarehouse.text.profiles import default
from biowarehouse.text.stop_words import STOP_WORDS

WORD, PAIR, PIECE = range(3)
"""The kinds of feature. A feature's key, modulo 4, is its kind."""

_NEGATORS = frozenset(
    {"absence", "cannot", "lack", "lacked", "lacking", "lacks", "neither", "never"}
    | {"no", "non", "nor", "not", "unable", "without"}
)
_SCOPE = 4  # Words that a negator reaches, unless the clause ends first.
_NEGATED = re.compile(r"non-?(?=\w{4})")
_NUMBER = re.compile(r"(\d{1,3})(?:\.\d+)?(?:-[\d.]+)?")
_UNITS = frozenset("%°")
_LONGEST = 40
_NOT = "!"
PIECE_SIZES = (4,)


@dataclass(frozen=True)
class Vocabulary:
    """The terms are the words, and then the pairs."""

    words: list[str]
    pairs: Array  # Each is its first word's number times the number of words, plus its second's.
    _made: dict[tuple[int, ...], Features] = field(default_factory=dict)

    def features(self, piece_sizes: tuple[int, ...] = PIECE_SIZES) -> Features:
        """With words cut into pieces of these sizes, which a model records."""
        if piece_sizes not in self._made:
            self._made[piece_sizes] = _features(self.words, self.pairs, piece_sizes)
        return self._made[piece_sizes]


def term_of(word: str) -> str:
    """Empty for a stop word or a punctuation mark. "Non-motile" and "nonmotile" are both "!motile"."""
    if number := _NUMBER.fullmatch(word):
        whole = int(number[1])
        return f"#{whole if whole < 10 else min(whole // 10 * 10, 130)}"  # Enough for pH, salt and heat.
    term = word if word in _UNITS else "".join(default(word))[:_LONGEST]
    return _NOT + term[prefix.end() :] if (prefix := _NEGATED.match(term)) else term


def pieces_of(term: str, sizes: tuple[int, ...] = PIECE_SIZES) -> list[str]:
    """Runs of characters, so that "thermophile" shares features with "thermophilic"."""
    mark, bare = _NOT * term.startswith(_NOT), f"<{term.removeprefix(_NOT).replace('-', '')}>"
    if not bare[1].isalpha():
        return []
    return [mark + bare[at : at + size] for size in sizes for at in range(len(bare) - size + 1)]


def _of_kind(keys: Array, kind: int) -> Array:
    return keys & ~3 | kind


def name_pieces(trait: str) -> tuple[Array, Array]:
    """The keys of the pieces of a trait's name, and of their negations. Of `shape=coccus`, it is "coccus"."""
    words = re.findall(r"[^\W\d_]+", trait.rpartition("=")[2].lower())
    pieces = [piece for word in words if word not in STOP_WORDS for piece in pieces_of(word)]
    return _of_kind(keys_of(pieces), PIECE), _of_kind(keys_of(_NOT + piece for piece in pieces), PIECE)


def read_terms(species: Species[list[str]]) -> Species[Vocabulary]:
    words, vocabulary = species.terms, species.lexicon
    lowered = [word.lower() for word in vocabulary]
    plain = ["" if low in _NEGATORS else term_of(word) for word, low in zip(vocabulary, lowered, strict=True)]
    ids: dict[str, int] = defaultdict(count().__next__)
    forms = [(ids[term], ids[_NOT + term.removeprefix(_NOT)]) if term else (-1, -1) for term in plain]
    negates = np.array([low in _NEGATORS for low in lowered], bool)[words]
    ends = [low == "but" or not (term or low[:1].isalnum()) for term, low in zip(plain, lowered, strict=True)]

    starts_clause = np.append(np.array(ends, bool)[words], False)
    starts_clause[species.first_term] = True
    places = np.arange(len(words), dtype=np.int32)
    clause = np.maximum.accumulate(np.where(starts_clause[:-1], places, 0))
    negator = np.maximum.accumulate(np.where(negates, places, -1))
    is_negated = (negator >= clause) & (places - negator <= _SCOPE)
    found = np.array(forms, np.int32).reshape(-1, 2)[words, is_negated.view(np.int8)]

    kept = np.flatnonzero(found >= 0)
    used, singles = np.unique(found[kept], return_inverse=True)
    follows = np.flatnonzero(np.diff(clause[kept]) == 0) + 1
    pairs, pair_of = np.unique(singles[follows - 1] * len(used) + singles[follows], return_inverse=True)
    terms = np.full((len(words), 2), -1, np.int32)
    terms[kept, 0], terms[kept[follows], 1] = singles, len(used) + pair_of
    names = list(ids)
    lexicon = Vocabulary([names[i] for i in used], pairs)
    lexicon.features()  # Once, here, and not in every worker.
    return species.recoded((terms >= 0).sum(axis=1), terms[terms >= 0], lexicon)


def _features(terms: list[str], pairs: Array, piece_sizes: tuple[int, ...]) -> Features:
    own = keys_of(terms)
    pieces, sizes = listed_keys(pieces_of(term, piece_sizes) for term in terms)
    singles = np.insert(_of_kind(pieces, PIECE), np.cumsum(sizes), _of_kind(own, WORD))
    first, second = np.divmod(pairs, max(len(terms), 1))
    paired = _of_kind((own[first] >> 2) * 1_000_003 + own[second], PAIR)
    return Features.from_keys(np.concatenate([singles, paired]), np.concatenate([sizes + 1, np.ones_like(pairs)]))
