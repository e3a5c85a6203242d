"""Binomials that the lexicon does not match as they stand: new species, and misspelt ones."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from biowarehouse.models.taxa.arrays.choice import Support, best_of
from biowarehouse.models.taxa.arrays.document import MISSPELLING, PATTERN, Document, Mention, mention_of
from biowarehouse.models.taxa.arrays.lexicon import Entry, Lexicon, is_one_taxon
from biowarehouse.models.taxa.arrays.listed_names import Match
from biowarehouse.models.taxa.arrays.spelling import (
    HYPHENS,
    LOWER,
    fold,
    is_latin_epithet,
    is_latin_genus,
    may_be_epithet,
)
from biowarehouse.models.taxa.arrays.word_lists import ORDINARY_WORDS

IS_NEW = re.compile(
    r"[’'\"”]?,?\s\(?(?:(?:gen\.? ?(?:nov\.?|n\.|et)?|n\. ?gen\.|n\. ?g\.),? ?(?:et |& |and )?)?"
    r"(?:(?:sp|spec|comb|nom)\.? ?n(?:ov)?\b|n(?:ov)?\. ?(?:sp|spec|comb)\b)"
)
"""It follows the name of a species that a paper proposes."""

_BINOMIAL = re.compile(rf"(?:\w+[{HYPHENS}])*?([A-Z][a-z]{{2,}})(?:\s\([A-Z][a-z]+\))?\s{{1,2}}({LOWER}{{3,}})\b")
_CANDIDATUS = re.compile(r"\b(?:Candidatus|Ca\.)\s?['‘\"“]?$")
_JOINED_BINOMIAL = re.compile("[A-Z][a-z]{11,50}")
_SHORTEST_MISSPELLING = 6  # Shorter words are too easily alike.
_LEAST_LIKENESS = 0.87  # Of a misspelt word to the right one, by difflib. It allows one wrong letter in eight.


def split_binomial(lexicon: Lexicon, word: str) -> list[Entry]:
    """The species whose name has lost its space, as in "Neurosporacrassa"."""
    if not _JOINED_BINOMIAL.fullmatch(word) or lexicon.has_head(word := word.lower()):
        return []
    keys = (f"{word[:at]} {word[at:]}" for at in range(5, len(word) - 3) if lexicon.has_head(word[:at]))
    return [entry for key in keys for entry in lexicon.named(key) if entry.is_latin]


def add_unlisted(
    document: Document, genera: list[Match], latin_cues: Iterable[int], joined_cues: Iterable[int]
) -> None:
    """`genera` are the matches of single words, after which an unknown epithet may stand."""
    support, decided = Support(document.mentions), dict[tuple[str, str], tuple[Entry, str] | None]()
    known = {match.start: match.entries for match in genera}
    for cue in joined_cues:
        word = _JOINED_BINOMIAL.match(document.text, cue)
        if word and cue not in known and (entries := split_binomial(document.lexicon, word[0])):
            document.add(mention_of(cue, word.end(), best_of(entries, support), MISSPELLING))
    found = filter(None, (_BINOMIAL.match(document.text, cue) for cue in sorted({*known, *latin_cues})))
    binomials = [match for match in found if may_be_epithet(match[2]) and not document.is_covered(match.start(1))]
    # Each name is judged where there is most reason for it.
    for match in sorted(binomials, key=lambda match: not _is_proposed(document, match)):
        if not decided.get(name := (match[1], fold(match[2]))):
            as_genus = [entry for entry in known.get(match.start(1), ()) if entry.rank.endswith("genus")]
            decided[name] = _unlisted(document, match, best_of(as_genus, support) if as_genus else None)
    for match in binomials:
        if result := decided[match[1], fold(match[2])]:
            document.add(mention_of(match.start(1), match.end(), *result))


def _is_proposed(document: Document, match: re.Match[str]) -> bool:
    return bool(IS_NEW.match(document.text, match.end()) or _CANDIDATUS.search(document.before(match.start(1), 14)))


def _unlisted(document: Document, match: re.Match[str], genus: Entry | None) -> tuple[Entry, str] | None:
    name, epithet, lexicon = match[1], fold(match[2]), document.lexicon
    new = new_species(name, epithet, genus), PATTERN
    if _is_proposed(document, match):
        return new
    if not is_latin_epithet(epithet):
        return None
    if genus and (right := respelled(document, epithet, lexicon.species_of(name))):
        return right, MISSPELLING
    if not genus:
        genera = {entry.label.split()[0]: entry.label.lower() for entry in lexicon.with_epithet(epithet, name[0])}
        if right := respelled(document, name, genera):
            return right, MISSPELLING
    if name.lower() in ORDINARY_WORDS or (not (genus and genus.is_prokaryote) and document.has(name.lower())):
        return None
    # An epithet stands only after its genus, unlike "plasma" in "Drosophila plasma membranes".
    befores = {document.before(start, 30).rstrip().rpartition(" ")[2] for start, _ in document.occurrences(epithet)}
    if not all(before.lstrip("([\"'‘“").istitle() or before.endswith(")") for before in befores):
        return None
    is_used = lexicon.n_with_epithet(epithet) > 0
    is_within_sentence = not document.begins_sentence(match.start(1))
    if genus:
        return new if is_used or is_within_sentence or genus.is_prokaryote else None
    return new if is_within_sentence and is_used and is_latin_genus(name) else None


def new_species(genus_name: str, epithet: str, genus: Entry | None) -> Entry:
    name = f"{genus_name} {epithet}"
    return Entry(name, domain=genus.domain, order=genus.order, genus_id=genus.genus_id) if genus else Entry(name)


def respelled(document: Document, word: str, keys: dict[str, str]) -> Entry | None:
    """The one species whose word is nearly this one. `keys` has the names' keys by their words."""
    if len(word) < _SHORTEST_MISSPELLING:
        return None
    alike = [other for other in keys if other[0] == word[0] and abs(len(other) - len(word)) < 3]
    near = get_close_matches(word, alike, cutoff=_LEAST_LIKENESS)
    entries = [entry for other in near for entry in document.lexicon.named(keys[other]) if entry.is_latin]
    if not is_one_taxon(entries):
        return None
    # It may be a real name that the taxonomy lacks, if that is only a part, or if other species have this epithet.
    right, lexicon = entries[0], document.lexicon
    may_be_real = not lexicon.is_whole or lexicon.n_with_epithet(word) > 0
    return right if not may_be_real or lexicon.is_well_known(right) or document.has(right.label) else None


def include_candidatus(document: Document) -> None:
    """The word is part of the name that follows it."""
    if "Ca" in document.text:
        for mention in document.mentions:
            if mention.entry.domain != "Eukaryota" and (
                match := _CANDIDATUS.search(document.before(mention.start, 14))
            ):
                document.add(
                    Mention(mention.start - len(match[0]), mention.end, mention.entry, mention.matched_by, mention.rank)
                )
