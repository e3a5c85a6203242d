"""Stage 1: a text's terms. They are words marked for negation, rounded numbers, and pairs of adjacent words."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from biowarehouse.models.phenotypes.arrays.bags import Features, listed_keys
from biowarehouse.models.phenotypes.arrays.species import Array, Species, keys_of
from biowarehouse.models.phenotypes.arrays.stacked.constants import StackedConstants
from biowarehouse.text.profiles import default
from biowarehouse.text.stop_words import STOP_WORDS

WORD, PAIR, NGRAM = range(3)
"""The kinds of feature. A feature's key, modulo 4, is its kind."""

_NEGATORS = frozenset(
    {"absence", "cannot", "lack", "lacked", "lacking", "lacks", "neither", "never"}
    | {"no", "non", "nor", "not", "unable", "without"}
)
_NEGATED = re.compile(r"non-?(?=\w{4})")
_NUMBER = re.compile(r"(\d{1,3})(?:\.\d+)?(?:-[\d.]+)?")
_UNITS = frozenset("%°")
_MAX_TERM_LENGTH = 40
_NOT = "!"


@dataclass(frozen=True)
class Vocabulary:
    """The terms are the words, and then the pairs."""

    words: list[str]
    pairs: Array  # Each is its first word's number times the number of words, plus its second's.
    _cached_features: dict[tuple[int, ...], Features] = field(default_factory=dict)

    def features(self, ngram_sizes: tuple[int, ...]) -> Features:
        """The terms' features, with character n-grams of these sizes."""
        if ngram_sizes not in self._cached_features:
            self._cached_features[ngram_sizes] = _features(self.words, self.pairs, ngram_sizes)
        return self._cached_features[ngram_sizes]


def term_of(word: str) -> str:
    """Empty for a stop word or a punctuation mark. "Non-motile" and "nonmotile" are both "!motile"."""
    if number := _NUMBER.fullmatch(word):
        whole = int(number[1])
        # Rounded, but finely enough for pH, salinity and temperature.
        return f"#{whole if whole < 10 else min(whole // 10 * 10, 130)}"
    term = word if word in _UNITS else "".join(default(word))[:_MAX_TERM_LENGTH]
    return _NOT + term[prefix.end() :] if (prefix := _NEGATED.match(term)) else term


def ngrams_of(term: str, sizes: tuple[int, ...]) -> list[str]:
    """Character n-grams, so that "thermophile" shares features with "thermophilic"."""
    mark, bare = _NOT * term.startswith(_NOT), f"<{term.removeprefix(_NOT).replace('-', '')}>"
    if not bare[1].isalpha():
        return []
    return [mark + bare[at : at + size] for size in sizes for at in range(len(bare) - size + 1)]


def kind_of(keys: Array) -> Array:
    return keys % 4


def _of_kind(keys: Array, kind: int) -> Array:
    return keys & ~3 | kind


def name_ngrams(trait: str, sizes: tuple[int, ...]) -> tuple[Array, Array]:
    """The keys of the n-grams of a trait's name, and of their negations. Of `shape=coccus`, it is "coccus"."""
    words = re.findall(r"[^\W\d_]+", trait.rpartition("=")[2].lower())
    ngrams = [ngram for word in words if word not in STOP_WORDS for ngram in ngrams_of(word, sizes)]
    return _of_kind(keys_of(ngrams), NGRAM), _of_kind(keys_of(_NOT + ngram for ngram in ngrams), NGRAM)


def read_terms(species: Species[list[str]], constants: StackedConstants) -> Species[Vocabulary]:
    words, vocabulary = species.terms, species.lexicon
    lowered = [word.lower() for word in vocabulary]
    plain = ["" if low in _NEGATORS else term_of(word) for word, low in zip(vocabulary, lowered, strict=True)]
    ids: dict[str, int] = defaultdict(count().__next__)
    forms = [(ids[term], ids[_NOT + term.removeprefix(_NOT)]) if term else (-1, -1) for term in plain]
    negates = np.array([low in _NEGATORS for low in lowered], bool)[words]
    ends = [low == "but" or not (term or low[:1].isalnum()) for term, low in zip(plain, lowered, strict=True)]

    starts_clause = np.append(np.array(ends, bool)[words], False)
    starts_clause[species.first_term] = True
    # For each word, the positions at which its clause starts and at which the last negator stands.
    positions = np.arange(len(words), dtype=np.int32)
    clause = np.maximum.accumulate(np.where(starts_clause[:-1], positions, 0))
    negator = np.maximum.accumulate(np.where(negates, positions, -1))
    is_negated = (negator >= clause) & (positions - negator <= constants.negation_scope)
    word_terms = np.array(forms, np.int32).reshape(-1, 2)[words, is_negated.view(np.int8)]

    kept = np.flatnonzero(word_terms >= 0)
    used, singles = np.unique(word_terms[kept], return_inverse=True)
    second_of_pair = np.flatnonzero(np.diff(clause[kept]) == 0) + 1
    pairs, pair_of = np.unique(singles[second_of_pair - 1] * len(used) + singles[second_of_pair], return_inverse=True)
    terms = np.full((len(words), 2), -1, np.int32)
    terms[kept, 0], terms[kept[second_of_pair], 1] = singles, len(used) + pair_of
    names = list(ids)
    lexicon = Vocabulary([names[i] for i in used], pairs)
    lexicon.features(constants.ngram_sizes)  # Cached here, so that the workers need not each compute them.
    return species.recoded((terms >= 0).sum(axis=1), terms[terms >= 0], lexicon)


def _features(terms: list[str], pairs: Array, ngram_sizes: tuple[int, ...]) -> Features:
    own = keys_of(terms)
    ngrams, sizes = listed_keys(ngrams_of(term, ngram_sizes) for term in terms)
    singles = np.insert(_of_kind(ngrams, NGRAM), np.cumsum(sizes), _of_kind(own, WORD))
    first, second = np.divmod(pairs, max(len(terms), 1))
    paired = _of_kind((own[first] >> 2) * 1_000_003 + own[second], PAIR)
    return Features.from_keys(np.concatenate([singles, paired]), np.concatenate([sizes + 1, np.ones_like(pairs)]))
