"""Normalise English words, so that their variants match.

A *stem* ignores case, number and British spelling. A *root* also ignores derivational suffixes. Porter's stemmer is
of no use here, since it gives different stems to nucleus and nuclear, and to apoptosis and apoptotic.
"""

import re
import struct
import unicodedata
from functools import lru_cache

import numpy as np

from biowarehouse.models.tagging.arrays.matching.hashes import hash_text

CONTENT, LINK, SLASH, DETERMINER, CONJUNCTION, COMMA, OPEN, CLOSE, STOP = range(9)
"""A piece's role in a phrase. LINK is a preposition, and STOP is punctuation that no phrase crosses."""
LOWER, CAPITALISED, ACRONYM, INITIAL, NUMBER, MARK = range(6)
"""A piece's word shape. INITIAL is a single capital letter, and MARK is punctuation or a symbol."""

_FUNCTION_WORDS = {
    LINK: "of in to from into by at on for with within during via through toward towards between across",
    SLASH: "/",
    DETERMINER: "the a an its their these this those both",
    CONJUNCTION: "and or",
    COMMA: ",",
    OPEN: "( [",
    CLOSE: ") ]",
}
_ROLES = {word: role for role, words in _FUNCTION_WORDS.items() for word in words.split()}
_NUMERALS = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "′": "'", "’": "'"}
_PREFIX = re.compile(
    "(?:post|pre|peri|un|non|co|over|under|hyper|hypo|mis|dys|de|re|sub|trans|inter|intra|extra|micro|macro"
    "|nano|mono|multi|poly|juxta|anti|pro|auto|hetero|homo|neo|up|down)(?=[a-z]{4})"
)
_MAYBE_BRITISH = re.compile("[ao]e|our|all[ie]|[iy]s[eia]")
_BRITISH = re.compile(r"[ao](?=e[a-z]{2})|(?<=[a-z]{3}o)u(?=r(?:s|al|ed)?$)|(?<=[a-z]{3}al)l(?=ing|ed)")
_BRITISH_Z = re.compile(r"(?<=[a-z]{3}[iy])s(?=e[sd]?$|ing|ation)")
_SINGULAR = re.compile(r"(?<=..)ies$|(?<=ss|.x|ch|sh)es$|(?<=..[^sui])s$")
_SUFFIXES = "at|it|iz|ion|iv|ing|ed|er|or|al|ar|ul|ic|ous|ism|ment|an[ct]|en[ct]|ly|us|um|is|[aeiy]"
# A short root keeps its "at", or "lactation" and "lactic" would share a root.
_ROOT = re.compile(
    rf"(.{{3,}}?[oeyap])(?:s(?:is|e|ed|ing)|tic(?:al(?:ly)?)?)|(.{{3,}}?[cb])le|(...)(?:e|ed|ing)|(.{{4}}(?!at)|.{{5,}}?)(?:{_SUFFIXES}){{1,4}}"
)
_IRREGULAR = {"nx": "ng", "ex": "ic", "ix": "ic"}

WORD = np.dtype([(name, np.int64) for name in ("form", "stem", "root", "base", "prefix", "ending", "role", "shape")])
"""The analysis of one word.

`form`, `stem` and `root` are hashes of the word in lower case, of its stem and of its root. `prefix` is the length of a
prefix such as "post" or "over", and `base` the hash of the root without it. `ending` hashes the last two letters.
"""
_pack = struct.Struct(f"={WORD.itemsize // 8}q").pack


@lru_cache(maxsize=1 << 18)
def analyse(word: str) -> bytes:
    """A `WORD` record."""
    form, stem, role, shape = _inflection(word)
    prefix = match.end() if (match := _PREFIX.match(form)) else 0
    base = hash_text(root_of(stem_of(form[prefix:]))) if prefix else 0
    root = stem if shape == ACRONYM and len(stem) < 6 else root_of(stem)
    return _pack(hash_text(form), hash_text(stem), hash_text(root), base, prefix, hash_text(form[-2:]), role, shape)


@lru_cache(maxsize=1 << 18)
def analyse_inflection(word: str) -> bytes:
    """A `WORD` record with only its stem, role and shape, which is much quicker."""
    _, stem, role, shape = _inflection(word)
    return _pack(0, hash_text(stem), 0, 0, 0, 0, role, shape)


def _inflection(word: str) -> tuple[str, str, int, int]:
    form, shape = word.lower(), _shape(word)
    role = _ROLES.get(form, STOP if shape == MARK and word not in "+′" else CONTENT)
    if word == "A" or (shape == ACRONYM and len(word) == 2):
        role = CONTENT
    # Only a short word in capitals counts as an acronym. A longer one is probably part of a heading.
    stem = word.removesuffix("s").lower() if shape == ACRONYM and 2 < len(word) < 6 else stem_of(form)
    return form, stem, role, shape


def stem_of(form: str) -> str:
    """In the singular and American spelling, with Greek letters spelt out and accents removed."""
    if form in _NUMERALS:
        return _NUMERALS[form]
    if not form.isascii():
        if (name := unicodedata.name(form[0], "")).startswith("GREEK SMALL LETTER"):
            return name.split()[-1].lower().replace("lamda", "lambda")
        form = "".join(c for c in unicodedata.normalize("NFKD", form) if not unicodedata.combining(c))
    if len(form) > 5 and _MAYBE_BRITISH.search(form):
        form = _BRITISH_Z.sub("z", _BRITISH.sub("", form))
    if form.endswith("s") and (match := _SINGULAR.search(form)):
        return form[: match.start()] + "y" * (match[0] == "ies")
    return form


def root_of(stem: str) -> str:
    if len(stem) > 5 and stem[-2:] in _IRREGULAR:
        stem = stem[:-2] + _IRREGULAR[stem[-2:]]
    root = match[match.lastindex or 0] if (match := _ROOT.fullmatch(stem)) else stem
    return root[:-1] if len(root) > 4 and (root[-1] in "aeoy" or root[-1] == root[-2]) else root


def _shape(word: str) -> int:
    if word.islower():
        return LOWER
    if word.isupper() and len(word) == 1:
        return INITIAL
    if word.isdigit():
        return NUMBER
    if not word[0].isalnum():
        return MARK
    return CAPITALISED if word.istitle() else ACRONYM if word != word.lower() else LOWER
