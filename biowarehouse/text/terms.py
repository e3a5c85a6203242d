"""Terms for search and for classifying documents: the parts of words, in one spelling, and their stems."""

import re
import unicodedata
from collections.abc import Iterator

from anyascii import anyascii
from Stemmer import Stemmer

# Letters and digits, with any point or comma between two digits. So "IL-6" has two terms, and "3.5" one.
_TERM = re.compile(r"[^\W_]+(?:(?<=[0-9])[.,](?=[0-9])[^\W_]+)*")
_WORD_PART = re.compile(r"(?:[^\W_]|[\u0300-\u036f]|(?<=[0-9])[.,](?=[0-9]))+")
_GREEK_NAMES = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda u nu xi omicron pi rho sigma sigma tau"
_GREEK_NAMES += " upsilon phi chi psi omega"
_SPELLINGS: dict[int, str] = {
    **{code: anyascii(chr(code)).lower() for code in range(0xC0, 0x250) if chr(code).isalpha()},  # Such as ø and ł.
    **dict.fromkeys(range(0x300, 0x370), ""),  # Accents.
    **dict(enumerate(_GREEK_NAMES.split(), ord("α"))),  # Mu is "u", as in "um" and "ug".
}


def terms_of(text: str) -> list[str]:
    """In lower case, without accents or ligatures, and with Greek letters spelled out."""
    if text.isascii():
        return [text.lower()] if text.isalnum() else _TERM.findall(text.lower())
    return [term for part in _WORD_PART.findall(text) for term in _TERM.findall(_fold(part))]


def located_terms(text: str) -> Iterator[tuple[str, int, int]]:
    """Each term of a text, with the start and the end of the characters that it comes from."""
    return ((term, *part.span()) for part in _WORD_PART.finditer(text) for term in terms_of(part[0]))


def stems_of(terms: list[str]) -> list[str]:
    """By the Snowball stemmer for English. A stem always keeps its term's first character."""
    return Stemmer("english", 0).stemWords(terms)  # One stemmer must not serve two threads.


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKD", text).casefold().translate(_SPELLINGS)
