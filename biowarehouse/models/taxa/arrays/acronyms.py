"""Acronyms that a document defines, as in "Plutella xylostella granulovirus (PxGV)"."""

import re

from biowarehouse.models.taxa.arrays.document import BETWEEN_PASSAGES, Document, Mention
from biowarehouse.models.taxa.arrays.lexicon import ACRONYM, COMMON_NAME
from biowarehouse.models.taxa.arrays.spelling import HYPHENS, PIECE, WORD_START, is_shortened
from biowarehouse.text.stop_words import STOP_WORDS

DEFINED = re.compile(
    r"['’\"”]?\s?[(\[](?:hereafter |or |abbreviated )?"
    rf"(?P<short>[^\W\d_][\w{HYPHENS}]{{1,13}}?)(?P<plural>(?<=[A-Z])s)?(?: [A-Z]+\d+)?[)\];,]"
)
"""A short form in brackets, after its long form."""

_ORGANISM = re.compile("(?i)vir|phage|bacill|cocc|aureus|coli")  # A long form with this is the taxon, misspelt.
_VARIETY = re.compile(r"\s(?:pv\.?|bv\.|var\.|f\.\s?sp\.|type)\s(?P<name>[a-z]+)(?:\s[A-Z]+\d+)?(?=\s\()")
_LINK = re.compile(r"\b(?:of|from|in|and|with)\b")
_INNER = re.compile(r"\((\w+)\) virus")  # As in "tick-borne encephalitis (TBE) virus".
_CLAUSE_END = re.compile(rf".*(?:[,;:()\[\]{BETWEEN_PASSAGES}]|\w\w\.\s(?![a-z]))", re.DOTALL)


def long_form_start(document: Document, end: int, short: str) -> int | None:
    """Where the shortest phrase begins that ends at `end` and has the short form's letters in order.

    The rule is that of Schwartz and Hearst (2003).
    """
    letters = "".join(PIECE.findall(short))
    before = _CLAUSE_END.sub("", document.before(end, 120), count=1)
    starts = [word.start() for word in WORD_START.finditer(before)][-(len(letters) + 4) :]
    start = next((start for start in reversed(starts) if is_shortened(letters, before[start:])), None)
    return None if start is None else end - len(before) + start


def add_defined(document: Document) -> None:
    """A document's own definition of an acronym overrides the taxonomy's, also where it is no organism's."""
    text, mentions, defined = document.text, document.mentions, dict[str, Mention]()
    for mention in mentions:
        long = _with_variety(document, mention)
        match = DEFINED.match(text, long.end) if mention.matched_by != ACRONYM else None
        if match and match["short"] not in defined and _defines(document, long, match):
            defined[match["short"]] = long
        if mention.entry.is_virus and (inner := _INNER.search(text, mention.start, mention.end)):
            defined.setdefault(f"{inner[1]} virus", mention)
    listed = [mention for mention in mentions if mention.matched_by == ACRONYM]
    undefined = {document.written(mention) for mention in listed} - defined.keys()
    others = {short for short in undefined if _is_defined_otherwise(document, short)}
    for mention in listed:
        if document.written(mention) in others:
            document.remove(mention)
    for short, long in sorted(defined.items(), key=lambda item: len(item[0])):
        for start, end in document.occurrences(short, suffixes=("", "s", "es")):
            document.add(Mention(start, end, long.entry, ACRONYM, long.rank))


def _with_variety(document: Document, species: Mention) -> Mention:
    """The long form of "Xoo" is all of "Xanthomonas oryzae pv. oryzae"."""
    if not (variety := _VARIETY.match(document.text, species.end)):
        return species
    listed = document.lexicon.variety(species.entry, variety["name"])
    return Mention(species.start, variety.end(), listed[0] if listed else species.entry, species.matched_by, "strain")


def _defines(document: Document, long: Mention, match: re.Match[str]) -> bool:
    short, known = match["short"], document.starting_at(match.start("short"))
    if known:
        is_same = known.entry.species_id == long.entry.species_id
        return known.matched_by == ACRONYM and long.rank == "species" and (long.entry.is_virus or is_same)
    n_capitals = sum(map(str.isupper, short))
    if not n_capitals or (n_capitals == 1 and len(short) > 4) or short.lower() in STOP_WORDS:
        return False
    written, letters = document.written(long), "".join(piece for piece in PIECE.findall(short) if piece.isalpha())
    if len(set(letters)) < 2:  # "AA" is a genome's formula.
        return False
    if long.entry.is_virus:
        # Virologists add a V, and reorder: "Chikungunya (CHIKV)", "bracovirus of Cotesia plutellae (CpBV)".
        is_reordered = short.rstrip("0123456789-").endswith("V") and set(letters.lower()) <= {*written.lower(), "v"}
        return is_reordered or long_form_start(document, long.end, letters) is not None
    start = long_form_start(document, long.end, short)
    if start is None:
        return False
    if long.matched_by == COMMON_NAME or len(written.split()) < 2:
        # "Wild-type mice (WT)" and "spontaneously hypertensive rats (SHR)" name kinds of the animal.
        return start == long.start and " " in written and len(letters) > 2
    # It may begin earlier, as in "enterohaemorrhagic Escherichia coli (EHEC)", but not "oil of Ocimum sanctum (OOS)".
    genus, epithet = (re.escape(word[0]) for word in written.split()[:2])
    ends_with_initials = re.search(rf"(?i:{genus})[a-z]{{0,2}}(?i:{epithet})[a-z]{{0,3}}$|^[A-Z][a-z]+$", short)
    return start <= long.start and bool(ends_with_initials) and not _LINK.search(document.text, start, long.start)


def _is_defined_otherwise(document: Document, short: str) -> bool:
    for start, _ in document.occurrences(short, suffixes=("", "s")):
        end = start - 2
        is_in_brackets = end > 0 and document.text[end:start] == " (" and DEFINED.match(document.text, end)
        if is_in_brackets and (long := long_form_start(document, end, short)) is not None:
            return not _ORGANISM.search(document.text, long, end)
    return False
