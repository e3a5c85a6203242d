"""Decide which of the lexicon's matches are mentions, and which taxon each means where several share its name."""

import re
from collections import defaultdict
from collections.abc import Iterable

from biowarehouse.models.taxa.arrays.document import Document, Mention, mention_of
from biowarehouse.models.taxa.arrays.lexicon import ACRONYM, COMMON_NAME, NAME, Entry, is_one_taxon
from biowarehouse.models.taxa.arrays.listed_names import Match
from biowarehouse.models.taxa.arrays.spelling import is_latin_genus, key_of, singular
from biowarehouse.models.taxa.arrays.word_lists import NOT_ORGANISMS, ORDINARY_ENDINGS, ORDINARY_WORDS

_AS_GENUS = re.compile(r"\s(?:spp?\b|gen\. ?n|n\. ?gen)")
_CALLED_GENUS = re.compile(r"\b(?:sub)?gen(?:us|era),?\s['‘“\"]?$")
# A name that nothing in its document supports must be long, and a genus also large, or longer still.
_SHORTEST_OBSCURE_NAME, _TAXA_OF_A_LARGE_GENUS, _LONG_GENUS = 6, 12, 11
_SPECIES_OF_A_COMMON_EPITHET = 20
_DOMINANCE = 5  # Of homonyms that nothing supports, one must have so many times the other's taxa below it.


class Support:
    """The taxa that a document names beyond doubt, with their species, genera and orders."""

    def __init__(self, mentions: Iterable[Mention]) -> None:
        entries = {id(mention.entry): mention.entry for mention in mentions}.values()
        self.ids = {tax_id for e in entries for tax_id in (e.tax_id, e.species_id, e.genus_id) if tax_id}
        self.orders = {entry.order for entry in entries if entry.order}
        self.genera = {entry.label.partition(" ")[0] for entry in entries if entry.is_latin}

    def level(self, entry: Entry) -> int:
        """3 for the taxon or its species, 2 for its genus, 1 for its order, or else 0."""
        if entry.tax_id in self.ids or entry.species_id in self.ids:
            return 3
        return 2 if entry.genus_id in self.ids else int(entry.order in self.orders)


def is_certain(match: Match) -> bool:
    """A scientific name of several words needs no support."""
    return " " in match.entries[0].label and any(entry.is_latin or entry.is_virus for entry in match.entries)


def add_matches(document: Document, matches: Iterable[Match]) -> None:
    """Add those that the mentions found so far, and the matches themselves, give enough reason for."""
    text, by_name = document.text, defaultdict[str, list[Match]](list)
    for match in matches:
        if not document.is_covered(match.start):
            by_name[text[match.start : match.end]].append(match)
    support = Support(document.mentions if by_name else ())
    for written, places in by_name.items():
        entries = [entry for entry in places[0].entries if _is_plausible(document, support, entry, written)]
        if len(entries) < len(places[0].entries) and any(_is_called_genus(document, *at[:2]) for at in places):
            entries = places[0].entries
        if not entries:
            continue
        entry = best_of(entries, support)
        # Within a sentence, "Rice" and "Wheat" are proper names, unless the document has the noun too.
        is_noun = entry.kind == COMMON_NAME and not entry.is_prokaryote and written.isalpha()
        if is_noun and written.istitle() and not document.has(written.lower()):
            places = [match for match in places if document.begins_sentence(match.start)]
        like = mention_of(0, 0, entry)
        for start, end, _ in places:
            if " " in written or not NOT_ORGANISMS.match(text, start):
                document.add(Mention(start, end, entry, like.matched_by, like.rank))


def best_of(entries: list[Entry], support: Support) -> Entry:
    """In doubt, an entry without a taxon."""
    if len(entries) == 1:
        return entries[0]
    if is_one_taxon(entries):
        return min(entries, key=lambda entry: (not entry.is_usual, entry.kind != NAME))

    def merit(entry: Entry) -> tuple[bool, ...]:
        """The reasons to prefer it, the weightiest first."""
        level = support.level(entry)
        is_named = level == 3 and not (entry.rank == "genus" and entry.kind == COMMON_NAME)
        is_beside_usual = any(other.is_usual and other.genus_id == entry.genus_id for other in entries)
        return (
            is_named and entry.is_usual,  # The document names the taxon that the word usually means,
            is_named and not is_beside_usual,  # or one of another genus.
            entry.is_usual,
            entry.kind == NAME and level > 0 and entry.is_prokaryote,  # It names a bacterium of the same order.
            level > 1,  # It names the taxon or its genus.
            entry.kind == NAME,
            level > 0,
            entry.is_prokaryote,
            entry.rank in ("species", "genus", "phylum"),  # Rather than the subgenus or class of that name.
        )

    top = max(map(merit, entries))
    first, *others = sorted({e.tax_id: e for e in entries if merit(e) == top}.values(), key=lambda e: -e.n_below)
    if others and first.n_below <= _DOMINANCE * others[0].n_below:
        return Entry(first.label, kind=first.kind, rank="species" if first.species_id else first.rank)
    return first


def _is_called_genus(document: Document, start: int, end: int) -> bool:
    text = document.text
    return text[start].isupper() and bool(
        _AS_GENUS.match(text, end) or _CALLED_GENUS.search(document.before(start, 12))
    )


def _is_plausible(document: Document, support: Support, entry: Entry, written: str) -> bool:
    if entry.is_usual:
        return True
    level, word = support.level(entry), written.lower()
    is_ordinary = word in ORDINARY_WORDS or singular(word) in ORDINARY_WORDS
    if entry.kind == ACRONYM:
        is_numbered_virus = written[-1].isdigit() and written.rstrip("0123456789- ").endswith("V") and len(written) > 4
        return level == 3 or (
            entry.is_virus and len(entry.label) > 3 and (document.is_about_viruses or is_numbered_virus)
        )
    if entry.kind == COMMON_NAME and entry.domain == "Eukaryota":
        first, *others = key_of(written).split()
        # A paper's "wild rice" is any wild Oryza, and NCBI's is Zizania.
        is_ordinary |= bool(others) and (singular(others[-1]) in ORDINARY_ENDINGS or first == "wild")
        return level == 3 or (len(word) >= _SHORTEST_OBSCURE_NAME and not is_ordinary)
    if is_ordinary:
        return level == 3 and entry.is_latin and entry.rank == "genus" and not document.has(word)
    if entry.domain != "Eukaryota" or not written.isalpha() or level == 3:
        return True
    if not entry.rank.endswith("genus"):
        return entry.kind == NAME and len(word) >= _SHORTEST_OBSCURE_NAME
    # Thousands of genera are also names of people, places, products and varieties.
    if document.lexicon.is_well_known(entry):
        return True
    is_large = entry.n_below >= _TAXA_OF_A_LARGE_GENUS or len(word) >= _LONG_GENUS
    is_distinctive = is_large and len(word) >= _SHORTEST_OBSCURE_NAME and entry.kind == NAME
    is_epithet = document.lexicon.n_with_epithet(word) > _SPECIES_OF_A_COMMON_EPITHET  # Such as "Japonica".
    return (is_distinctive or (level > 0 and is_latin_genus(written))) and not (is_epithet or document.has(word))
