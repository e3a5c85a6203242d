"""Take citation markers out of prose, with the brackets, commas and author names that belong to them.

While a paragraph is assembled, `mark` stands in for each citation, using characters that XML cannot hold.
"""

import re
from functools import lru_cache

MARK = "\0"
_YEAR = "\1"  # The link covers only the year, and the authors stand before it.
_NAMED = re.compile("\2([^\2\3]*)\3")

_IS_YEAR = re.compile(r"(?:1[89]|20)\d\d[a-z]?").fullmatch
_HAS_AUTHOR = re.compile(r"(?!Refs?\b)[^\W\d_]{2}").match
_BRACKETS = re.compile(r"[(\[][^()\[\]]*+[)\]]")
_SEARCH_CHARS = 1000  # How far from a citation its brackets are looked for.
_CLOSING_PUNCTUATION = tuple(space + mark for space in ("", " ") for mark in ".,;)")
_NAME = r"(?:(?:v[ao]n|de[lnr]?|d[aiou]s?|l[ae]|te[nr]) ){0,2}[^\W\da-z_][\w'’.‐-]{0,30}+"
_NAMES = rf"{_NAME}(?: {_NAME}){{0,3}}"
_AUTHORS = re.compile(rf"{_NAMES}(?:(?:, {_NAME}){{0,6}},? (?:and|&) {_NAMES}|,? et\.? al\.?)?[, ]*\x01")
_LEAD_IN = re.compile(
    r"(?i)(?:[\W_]|\b(?:see|also|and|e\.? ?g|i\.? ?e|cf|refs?|references?|therein|for|an?|example|but"
    r"|review(?:s|ed)?|in|by|from|as)\b)*+"
).fullmatch


def mark(text: str) -> str:
    """What stands in for a citation link with this text."""
    if text.isdigit() and len(text) < 4:
        return MARK
    if _IS_YEAR(text):
        return _YEAR
    return f"\2{text}\3" if _HAS_AUTHOR(text) else MARK


def only_marks(text: str) -> bool:
    """Whether a superscript holds citations and nothing else."""
    return MARK in text and not text.strip(MARK + " ,;–−-[]()")


def remove(text: str) -> str:
    if "\2" in text:
        text = _NAMED.sub(_authors_or_mark, text)
    if MARK not in text and _YEAR not in text:
        return text
    first, *rest = _without_brackets(text).split(MARK)
    kept = [first.rstrip()]
    for number, piece in enumerate(rest, 1 - len(rest)):
        if number and len(piece) < 8 and piece.strip(" ,;–−-") in ("", "and"):
            continue
        piece = piece.rstrip()
        if piece.startswith(_CLOSING_PUNCTUATION):
            kept[-1], piece = kept[-1].rstrip(",;"), piece.lstrip()
            if kept[-1].endswith("("):  # The citation had brackets of its own inside these.
                piece = piece.lstrip(",; ")
                if piece.startswith(")"):
                    kept[-1], piece = kept[-1][:-1].rstrip(), piece[1:]
                kept.append(piece)
                continue
        kept.append(f" {piece}" if piece[:1].isalnum() else piece)
    return "".join(kept)


def _without_brackets(text: str) -> str:
    """Clean each innermost pair of brackets that holds a citation. Only the text near citations is looked at."""
    marked, kept, done = text.replace(_YEAR, MARK), list[str](), 0
    at = marked.find(MARK)
    while at >= 0:
        low = max(done, at - _SEARCH_CHARS)
        start = max(text.rfind("(", low, at), text.rfind("[", low, at))
        if start >= 0 and (group := _BRACKETS.match(text, start, at + _SEARCH_CHARS)) and group.end() > at:
            kept += marked[done:start], _bracketed(group[0])
            at = done = group.end()
        else:
            at += 1
        at = marked.find(MARK, at)
    return "".join(kept) + marked[done:]


def _authors_or_mark(match: re.Match[str]) -> str:
    """Authors outside brackets are part of the sentence ("Tsai et al. observed"), so they stay."""
    before = match.string[max(0, match.start() - _SEARCH_CHARS) : match.start()]
    if max(before.rfind("("), before.rfind("[")) > max(before.rfind(")"), before.rfind("]")):
        return MARK
    return re.sub(r"\s*(?:\([^()]*\)|\[[^][]*\])$", "", match[1])


@lru_cache(maxsize=4096)
def _bracketed(group: str) -> str:
    kept = []
    for segment in " ".join(group[1:-1].split()).split(";"):
        if _YEAR in segment:
            segment = _AUTHORS.sub(MARK, segment)
            segment = re.sub(r"[\x00\x01](?:, ?[a-z]\b)*", MARK, segment)  # 2010a,b
        if not _LEAD_IN(segment):
            kept.append(remove(segment).strip(" ,;"))
    return f"{group[0]}{'; '.join(kept)}{group[-1]}" if kept else MARK
