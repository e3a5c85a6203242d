"""How names are spelled: their keys in the lexicon, their plurals, and what looks like Latin."""

import re

from biowarehouse.models.taxa.arrays.word_lists import NOT_EPITHETS, NOT_GENERA
from biowarehouse.text.stop_words import STOP_WORDS
from biowarehouse.text.terms import terms_of

HYPHENS = "‐‑–-"
LOWER = "[a-zëïﬀ-ﬄ]"
"""A letter of an epithet, with the ligatures that text from a PDF has."""
PIECE = re.compile(r"[^\W\d_]+|\d+")
"""Names are compared by their runs of letters and of digits, so that HIV-1 is HIV1."""
WORD_START = re.compile(r"(?<![^\W_])[^\W_]")
OMITTED = re.compile(r"(?<=\w)['’]s\b|\b(?:[Ss]ubspecies|[Ss]ubsp|ssp|[Tt]ype)\b\.?|(?<=\s)(?:x\b|×)")
"""Parts of a name that writers add or leave out at will."""

_BINOMIAL = re.compile("(?![Tt]ype)[A-Za-z]+(?: (?!type|subsp|ssp)[a-z]{2,})?")  # Its key is quick to make.
_MAY_OMIT = re.compile("ype|'s|[bs]sp| x ")
_NOT_ALPHANUMERIC = bytes(code for code in range(128) if not chr(code).isalnum())
_IRREGULAR = {"mouse": "mice", "louse": "lice", "goose": "geese", "fungus": "fungi", "ox": "oxen", "wolf": "wolves"}
_SINGULARS = {plural: singular for singular, plural in _IRREGULAR.items()}
_LATIN_EPITHET = re.compile(
    r"[a-z]{3,}(?:-[a-z]+)?(?:a|ae|i|um|[^o]us|(?<!os)(?<!ys)is|[ae]ns|o[ir]des|genes|ceps|fer|ger|color|oon|ops|[aeiy]x|ense)"
)
_LATIN_GENUS = re.compile(r"[A-Z][a-z]{3,}(?:a|um|us|is|as|ys|ops|myces|bacter|vibrio|[aeiy]x|[io]des|[dlr]on|zoon)")
# As in "streptococci", "mycobacterial", "salmonellae", "pseudomonads" and "lentiviral".
_GENUS_ENDINGS = {
    "coccal": "coccus",
    "cocci": "coccus",
    "illi": "illus",
    "bacterial": "bacterium",
    "bacteria": "bacterium",
    "idial": "idium",
    "idia": "idium",
    "obia": "obium",
    "ial": "ia",
    "ae": "a",
    "monads": "monas",
    "monad": "monas",
    "monal": "monas",
    "viral": "virus",
    "plasmas": "plasma",
    "plasmal": "plasma",
    "vibrios": "vibrio",
    "bacters": "bacter",
}
_DISEASE_ENDINGS = ("itis", "iasis", "emia")
_ENDINGS = tuple(_GENUS_ENDINGS)


def fold(piece: str) -> str:
    return piece.lower() if piece.isascii() else "".join(terms_of(piece))


def key_of(name: str) -> str:
    if _BINOMIAL.fullmatch(name):
        return name.lower()
    return " ".join(map(fold, PIECE.findall(OMITTED.sub(" ", name))))


def compact(name: str) -> str:
    """A key in which even the spaces do not count."""
    if name.isascii() and not _MAY_OMIT.search(name):
        return name.lower().encode().translate(None, _NOT_ALPHANUMERIC).decode()
    return key_of(name).replace(" ", "")


def singular(word: str) -> str:
    """Of a word in lower case. It is only a key: "species" gives "specy"."""
    if not word.endswith("s"):
        return _SINGULARS.get(word, word)
    if word.endswith(("ss", "us", "is")) or len(word) < 4:
        return word
    if word.endswith(("viruses", "ches", "shes", "sses", "xes", "atoes", "itoes", "aloes", "goes")):
        return word[:-2]
    return _SINGULARS.get(word) or (f"{word[:-3]}y" if word.endswith("ies") and len(word) > 4 else word[:-1])


def plural(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if word.endswith("y") and word[-2:-1] not in "aeiou":
        return f"{word[:-1]}ies"
    return word + ("es" if word.endswith(("s", "x", "ch", "sh", "ato", "ito")) else "s")


def anglicised_genus(word: str) -> str | None:
    """The genus of which a word in lower case would be the plural or the adjective."""
    if len(word) < 7 or not word.endswith(_ENDINGS):
        return None
    ending = next(ending for ending in _ENDINGS if word.endswith(ending))
    return word.removesuffix(ending) + _GENUS_ENDINGS[ending]


def may_be_epithet(word: str) -> bool:
    is_english = word in NOT_EPITHETS or word in STOP_WORDS or word.endswith(_DISEASE_ENDINGS)
    return word.islower() and len(word) > 2 and not is_english


def is_latin_epithet(word: str) -> bool:
    return bool(_LATIN_EPITHET.fullmatch(word)) and may_be_epithet(word)


def is_latin_genus(word: str) -> bool:
    return bool(_LATIN_GENUS.fullmatch(word)) and may_be_genus(word)


def may_be_genus(word: str) -> bool:
    return may_be_epithet(word := word.lower()) and word not in NOT_GENERA and not word.endswith(("oma", "esis"))


def is_shortened(short: str, long: str) -> bool:
    """Whether the long form begins with the short one's first letter, and has the others in order."""
    rest = iter(long.lower()[1:])
    return short[:1].lower() == long[:1].lower() and all(letter in rest for letter in short.lower()[1:])
