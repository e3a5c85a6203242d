"""Text normalisation. A profile maps a word, as written, to the terms that models see: none, one or several."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

from anyascii import anyascii

from biowarehouse.text.stop_words import STOP_WORDS

Profile = Callable[[str], list[str]]

_LETTER = re.compile(r"[^\W\d_]")
_DIGITS_AND_HYPHENS = re.compile(r"[\d‐‑-]")


def default(word: str) -> list[str]:
    """Lower case, without punctuation, bare numbers or stop words. Names stay whole: p53, IL-6, 16S, NO."""
    if not word.isascii():
        word = unicodedata.normalize("NFKC", word).replace("‐", "-")
    term = word.lower()
    if term in STOP_WORDS:
        return [word] if len(word) > 1 and word.isupper() else []
    return [term] if _LETTER.search(term) else []


def thesis(word: str) -> list[str]:
    """Baćac (2017), section 3.1: no hyphens, digits, symbols or stop words; ASCII; Porter stems."""
    word = _DIGITS_AND_HYPHENS.sub("", unicodedata.normalize("NFKC", word)).lower()
    word = re.sub(r"[\W_]", " ", word).replace("β", "b")  # Transliteration follows modern Greek, which says v.
    return [_stem(part) for part in re.findall("[a-z]+", anyascii(word).lower()) if part not in STOP_WORDS]


def verbatim(word: str) -> list[str]:
    """Every word and mark as it is written."""
    return [word]


PROFILES: dict[str, Profile] = {"default": default, "thesis": thesis, "verbatim": verbatim}


@lru_cache(maxsize=1 << 18)
def _stem(word: str) -> str:
    return _stemmer()(word)


@cache
def _stemmer() -> Callable[[str], str]:
    from nltk.stem.porter import PorterStemmer  # Imported late, since that takes over a second.

    return PorterStemmer().stem
