"""Viruses under names that the lexicon spells otherwise or lacks, and phages by their designations."""

import re

from biowarehouse.models.taxa.arrays.acronyms import DEFINED, long_form_start
from biowarehouse.models.taxa.arrays.choice import Support, best_of
from biowarehouse.models.taxa.arrays.document import DESIGNATION, PATTERN, Document, mention_of
from biowarehouse.models.taxa.arrays.lexicon import ACRONYM, SYNONYM, Entry, is_one_taxon
from biowarehouse.models.taxa.arrays.spelling import HYPHENS, key_of
from biowarehouse.models.taxa.arrays.word_lists import KINDS_OF_VIRUS, NOT_PHAGES

_VIRUS = re.compile(rf"[\w{HYPHENS}]*?(?P<group>[^\W\d_]*?)[Vv]ir(?:us|oid)(?P<plural>es|s)?\b")
_NUMBER = re.compile(r"(?:[ -]type|[ -]serotype)?[ -](?:\d{1,2}|[A-Z]|I{1,3})\b(?![.,]\d|[-/%])")
_TYPE_BEFORE = re.compile(r"\btype ([A-Z]|\d) (?:human )?(\w+) $")
_REACH = 120  # Characters from a cue.
_MOST_WORDS = 6  # Of a name, before its last.
_PHAGE = re.compile(
    r"\w+,?\s(?:named |designated )?(?P<name>(?:[Pp]hi[ -]?|[φϕΦ])[A-Z\d][\w-]*|[A-Za-z][\w-]*\d\w*|[A-Z][a-z]*[A-Z]\w*"
    r"|lambda|λ|Mu)\b"
)


def is_cue(word: str) -> bool:
    """The word is in lower case."""
    if "vir" not in word and "phage" not in word:
        return False
    is_phage = word.endswith(("phage", "phages")) and word.startswith(("phage", "bact", "pro", "coli", "cyano", "myco"))
    return is_phage or word.endswith(("virus", "viruses", "viroid", "viroids"))


def add_viruses(document: Document, cues: list[int]) -> None:
    if not cues:
        return
    support, text = Support(document.mentions), document.text
    named: dict[str, Entry] = {}
    for cue in cues:
        if virus := _VIRUS.match(text, cue, cue + _REACH):
            if found := _name(document, virus, support):
                start, end, entry = found
                if document.add(mention_of(start, end, entry, SYNONYM if entry.tax_id else PATTERN)):
                    named.setdefault(text[start:end], entry)
        elif (phage := _PHAGE.match(text, cue, cue + _REACH)) and not NOT_PHAGES.fullmatch(name := phage["name"]):
            listed = document.lexicon.phage(name)
            entry = best_of(listed, support) if listed else Entry(f"phage {name}", domain="Viruses")
            if earlier := document.ending_at(phage.end()):  # The lexicon has matched the host's name too.
                entry = earlier.entry
            else:
                document.add(mention_of(*phage.span("name"), entry, DESIGNATION))
            if len(name) > 2:
                named.setdefault(name, entry)
    for name, entry in named.items():
        for start, end in document.occurrences(name, suffixes=("", "es")):
            if not (document.is_covered(start) and document.ending_at(end)):
                matched_by = DESIGNATION if " " not in name else SYNONYM if entry.tax_id else PATTERN
                document.add(mention_of(start, end, entry, matched_by))


def _name(document: Document, virus: re.Match[str], support: Support) -> tuple[int, int, Entry] | None:
    """The name that ends in this word, or in a number after it, unless it has been matched whole."""
    text, lexicon, end = document.text, document.lexicon, virus.end()
    matched = document.ending_at(end)
    if document.is_covered(end - 1) and not (matched and matched.start >= virus.start()):
        return None
    number = _NUMBER.match(text, end)
    ends = [number.end(), end] if number else [end]
    word = text[virus.start() : virus.start("plural") if virus["plural"] else end]

    typed = _TYPE_BEFORE.search(document.before(virus.start(), 40))
    if typed and (listed := lexicon.virus(f"{typed[2]} {typed[1]} {word}")):
        return virus.start() - len(typed[0]), end, best_of(listed, support)
    starts = [start for start, _ in document.words_before(virus.end(), _MOST_WORDS + 1)][:-1]
    for start in (start for start in starts if lexicon.may_be_virus(text[start:end])):
        for stop in ends:
            # Taxonomists rename a "mosaic virus" or a "mosaic rhabdovirus" as its genus changes.
            for last in dict.fromkeys((word, "virus")) if start < starts[-1] or not virus["group"] else [word]:
                if listed := lexicon.virus(text[start : virus.start()] + last + text[end:stop]):
                    return start, stop, best_of(listed, support)

    for stop in ends:
        defined = DEFINED.match(text, stop)
        if defined and "V" in defined["short"] and not (defined["plural"] or virus["plural"]):
            first = long_form_start(document, stop, defined["short"])
            if first is not None and first < virus.start("group") and not KINDS_OF_VIRUS.match(text, first):
                by_acronym = [e for e in lexicon.named(key_of(defined["short"])) if e.kind == ACRONYM and e.is_virus]
                is_unique = is_one_taxon(by_acronym) and len(defined["short"]) > 3
                return first, stop, by_acronym[0] if is_unique else Entry(text[first:stop], domain="Viruses")
    host = document.ending_at(virus.start() - 1)
    if host and host.entry.is_latin and host.rank == "species" and virus["group"] and not virus["plural"]:
        return host.start, end, Entry(text[host.start : end], domain="Viruses")
    return None
