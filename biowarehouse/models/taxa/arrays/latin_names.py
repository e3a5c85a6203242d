"""Binomials that the lexicon does not match as they stand: new species, misspellings and abbreviations."""

import re
from collections import defaultdict
from collections.abc import Iterable
from difflib import get_close_matches

from biowarehouse.models.taxa.arrays.choice import Support, best_of
from biowarehouse.models.taxa.arrays.document import ABBREVIATION, MISSPELLING, PATTERN, Document, Mention, mention_of
from biowarehouse.models.taxa.arrays.lexicon import NAME, Entry, Lexicon
from biowarehouse.models.taxa.arrays.listed_names import Match
from biowarehouse.models.taxa.arrays.spelling import (
    HYPHENS,
    fold,
    is_latin_epithet,
    is_latin_genus,
    is_shortened,
    may_be_epithet,
    may_be_genus,
)
from biowarehouse.models.taxa.arrays.word_lists import ORDINARY_WORDS

SHORT_GENUS = re.compile(
    r"(?!No|In|Dr|Mr|Ms)[A-Z][a-z]?|Sal|Salm|Staph|Strep|Str|Esch|Lact|Bif|Bact|Pse|Ent|Cl|Sch|Myc|Asp|Can"
)
IS_NEW = re.compile(
    r"[’'\"”]?,?\s\(?(?:(?:gen\.? ?(?:nov\.?|n\.|et)?|n\. ?gen\.|n\. ?g\.),? ?(?:et |& |and )?)?"
    r"(?:(?:sp|spec|comb|nom)\.? ?n(?:ov)?\b|n(?:ov)?\. ?(?:sp|spec|comb)\b)"
)
"""It follows the name of a species that a paper proposes."""

_LOWER = r"[a-zëïﬀ-ﬄ]"
_BINOMIAL = re.compile(rf"(?:\w+[{HYPHENS}])*?([A-Z][a-z]{{2,}})(?:\s\([A-Z][a-z]+\))?\s{{1,2}}({_LOWER}{{3,}})\b")
_ABBREVIATED = re.compile(
    rf"(?:\w+[{HYPHENS}])*?(?<![A-Z]\.)(?<!\bU\. )(?P<genus>{SHORT_GENUS.pattern})(?P<stop>\.\s{{0,2}}|\s)(?:\([A-Z][a-z]*\.?\)\s)?"
    rf"(?P<epithet>[A-Z]{_LOWER}{{3,}}|{_LOWER}{{2,}})\b(?P<more>-[a-z]+\b)?"
)
_SUBSPECIES = re.compile(r"\s(?:(?P<rank>subsp|ssp|subspecies)\.?\s?)?(?P<epithet>[A-Za-z][a-z]{2,})\b")
_TWICE_ABBREVIATED = re.compile(r"([A-Z])\.\s?([a-z])\.\s?([a-z]{4,})\b")
_CANDIDATUS = re.compile(r"\b(?:Candidatus|Ca\.)\s?['‘\"“]?$")
_IN_LIST = re.compile(r",?\s(?:and\s|or\s)?$")
_JOINED_BINOMIAL = re.compile("[A-Z][a-z]{11,50}")
_LEAST_LIKENESS = 0.87  # Of a misspelt word to the right one, by difflib. It allows one wrong letter in eight.


def split_binomial(lexicon: Lexicon, word: str) -> list[Entry]:
    """The species whose name has lost its space, as in "Neurosporacrassa"."""
    if not _JOINED_BINOMIAL.fullmatch(word) or lexicon.has_head(word := word.lower()):
        return []
    keys = (f"{word[:at]} {word[at:]}" for at in range(5, len(word) - 4) if lexicon.has_head(word[:at]))
    return [entry for key in keys for entry in lexicon.named(key) if entry.is_latin]


def add_unlisted(document: Document, genera: list[Match], latin_cues: Iterable[int], other_cues: Iterable[int]) -> None:
    """`genera` are the matches of single words, after which an unknown epithet may stand."""
    support, decided = Support(document.mentions), dict[tuple[str, str], tuple[Entry, str] | None]()
    known = {match.start: match.entries for match in genera}
    for cue in other_cues:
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
    new = _new_species(name, epithet, genus), PATTERN
    if _is_proposed(document, match):
        return new
    if not is_latin_epithet(epithet):
        return None
    if genus and (right := _respelled(epithet, lexicon.species_of(name))):
        return right, MISSPELLING
    if not genus and (right := _respelled(name, {e.label.split()[0]: e for e in lexicon.with_epithet(epithet)})):
        return right, MISSPELLING
    if name.lower() in ORDINARY_WORDS or (not (genus and genus.is_prokaryote) and document.has(name.lower())):
        return None
    # An epithet stands only after its genus, unlike "plasma" in "Drosophila plasma membranes".
    befores = {document.before(start, 30).rstrip().rpartition(" ")[2] for start, _ in document.occurrences(epithet)}
    if not all(before.lstrip("([\"'‘“").istitle() or before.endswith(")") for before in befores):
        return None
    is_used = bool(lexicon.with_epithet(epithet))
    is_within_sentence = not document.begins_sentence(match.start(1))
    if genus:
        return new if is_used or is_within_sentence or genus.is_prokaryote else None
    return new if is_within_sentence and is_used and is_latin_genus(name) else None


def _new_species(genus_name: str, epithet: str, genus: Entry | None) -> Entry:
    name = f"{genus_name} {epithet}"
    return Entry(name, domain=genus.domain, order=genus.order, genus_id=genus.genus_id) if genus else Entry(name)


def _respelled(word: str, entries: dict[str, Entry]) -> Entry | None:
    """The one taxon whose word is nearly this one. Short words are too easily alike."""
    alike = [other for other in entries if other[0] == word[0] and abs(len(other) - len(word)) < 3]
    near = get_close_matches(word, alike, cutoff=_LEAST_LIKENESS) if len(word) > 5 else []
    return entries[near[0]] if len({entries[other].tax_id for other in near}) == 1 else None


def add_abbreviated(document: Document, cues: Iterable[int], genera: list[Match]) -> None:
    """Add names such as "E. coli". One that the document leaves in doubt gets an entry whose label is abbreviated."""
    text, lexicon = document.text, document.lexicon
    by_name: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
    for match in filter(None, (_ABBREVIATED.match(text, cue) for cue in cues)):
        epithet, end = fold(match["epithet"]), match.end("epithet")
        if match["more"] and lexicon.with_epithet(epithet + match["more"]):
            epithet, end = epithet + match["more"], match.end()
        # Without its stop, or with a capital, it may be a vitamin or an author.
        is_doubtful = "." not in match["stop"] or match["epithet"][0].isupper()
        is_epithet = may_be_epithet(epithet) or (len(epithet) == 2 and _is_expected(document, match["genus"], epithet))
        if is_epithet and (not is_doubtful or _is_expected(document, match["genus"], epithet)):
            by_name[match["genus"], epithet].append((match.start("genus"), end))
    if by_name:
        expander = _Expander(document, genera)
        # A well-known species implies its genus, which may then settle the others.
        for (short, epithet), places in sorted(by_name.items(), key=lambda item: not expander.well_known(*item[0])):
            expander.add(short, epithet, places)


def _is_expected(document: Document, short: str, epithet: str) -> bool:
    candidates = candidates_for(document.lexicon, short, epithet)
    return any(
        (document.lexicon.is_well_known(entry) and (is_latin_epithet(epithet) or epithet == "coli"))
        or document.has(entry.label)
        or (entry.label.startswith("Salmonella ") and "Salmonella" in document.text)
        for entry in candidates
    )


def candidates_for(lexicon: Lexicon, short: str, epithet: str) -> list[Entry]:
    return [
        e for e in lexicon.with_epithet(epithet) if e.label[0] == short[0] and is_shortened(short, e.label.split()[0])
    ]


class _Expander:
    def __init__(self, document: Document, genera: list[Match]) -> None:
        self._document, self._lexicon = document, document.lexicon
        mentions = document.mentions
        self._support = Support(mentions)
        self._genera = self._support.genera | {
            word for start, end, _ in genera if (word := document.text[start:end]).lower() not in ORDINARY_WORDS
        }
        self._spelled: dict[str, list[Mention]] = defaultdict(list)  # By epithet.
        for mention in mentions:
            if mention.entry.is_latin and " " in mention.entry.label:
                for epithet in {mention.entry.label.split()[1], fold(document.written(mention).split()[-1])}:
                    self._spelled[epithet].append(mention)

    def well_known(self, short: str, epithet: str) -> list[Entry]:
        return list(filter(self._lexicon.is_well_known, candidates_for(self._lexicon, short, epithet)))

    def add(self, short: str, epithet: str, places: list[tuple[int, int]]) -> None:
        spelled = [m for m in self._spelled[epithet] if is_shortened(short, m.entry.label.split()[0])]
        if not spelled and (is_latin_epithet(epithet) or self._lexicon.with_epithet(epithet) or len(places) > 1):
            spelled = self._add_spelled_out(short, epithet)
        entry = None if spelled else self._implied(short, epithet, places)
        for start, end in places if spelled or entry else ():
            if spelled:
                entry = self._species(
                    next((m for m in reversed(spelled) if m.start < start), spelled[0]).entry, epithet
                )
            assert entry
            self._document.add(mention_of(start, *self._with_subspecies(entry, end), ABBREVIATION))
        if entry and entry.tax_id:
            self._genera.add(entry.label.split()[0])

    def _species(self, entry: Entry, epithet: str) -> Entry:
        """The document may have spelled out a subspecies only."""
        words = entry.label.split()
        key = f"{words[0].lower()} {epithet if epithet in words[:2] else words[1]}"
        return best_of(listed, self._support) if len(words) > 2 and (listed := self._lexicon.named(key)) else entry

    def _with_subspecies(self, entry: Entry, end: int) -> tuple[int, Entry]:
        if match := _SUBSPECIES.match(self._document.text, end):
            listed = [e for e in self._lexicon.named(f"{entry.label} {match['epithet']}".lower()) if e.is_latin]
            if listed:
                return match.end(), best_of(listed, self._support)
        return end, entry

    def _add_spelled_out(self, short: str, epithet: str) -> list[Mention]:
        """A species that the taxonomy lacks shows itself by being both spelled out and abbreviated."""
        document, added = self._document, []
        for start, end in document.occurrences(epithet):
            word = re.search(r"\b([A-Z][a-z]{2,})\s$", document.before(start, 40))
            if word and is_shortened(short, word[1]) and not document.is_covered(start):
                if word[1] in self._genera or not document.has(word[1].lower()):
                    genus = [entry for entry in self._lexicon.named(word[1].lower()) if entry.rank == "genus"]
                    entry = _new_species(word[1], epithet, best_of(genus, self._support) if genus else None)
                    if may_be_genus(word[1]) and document.add(
                        mention := mention_of(start - len(word[0]), end, entry, PATTERN)
                    ):
                        added.append(mention)
        return added

    def _implied(self, short: str, epithet: str, places: list[tuple[int, int]]) -> Entry | None:
        candidates, in_doubt = candidates_for(self._lexicon, short, epithet), Entry(f"{short}. {epithet}")
        of_named_genus = [entry for entry in candidates if entry.label.split()[0] in self._genera]
        of_named_genus = of_named_genus or [e for e in candidates if e.genus_id in self._support.ids and e.kind == NAME]
        well_known = self.well_known(short, epithet)
        if of_named_genus and well_known and not {e.tax_id for e in well_known} & {e.tax_id for e in of_named_genus}:
            return self._between(best_of(of_named_genus, self._support), well_known[0], places) or in_doubt._replace(
                kind=PATTERN
            )
        for entries in ([e for e in of_named_genus if e in well_known], of_named_genus, well_known):
            if entries and (entry := best_of(entries, self._support)).tax_id:
                return entry
        named = [genus for genus in self._genera if is_shortened(short, genus)]
        if not candidates:
            species = {word: entry for genus in named for word, entry in self._lexicon.species_of(genus).items()}
            if right := _respelled(epithet, species):
                return right
        return in_doubt if candidates or is_latin_epithet(epithet) else None

    def _between(self, obscure: Entry, well_known: Entry, places: list[tuple[int, int]]) -> Entry | None:
        """Beside Entamoeba, "E. coli" is the amoeba in a list of its species, and the bacterium with a strain."""
        document = self._document
        for _, end in places:
            following = document.text[end : end + 30].split()[:1]
            if following and self._lexicon.strain(well_known.tax_id, following[0].rstrip(".,;)")):
                return well_known
        for start, _ in places:
            gap = _IN_LIST.search(document.before(start, 6))
            previous = gap and document.before(start - len(gap[0]), 40).split()[-2:]
            if previous and any(
                entry.genus_id == obscure.genus_id and entry.label[0] == previous[0].lstrip("(")[:1]
                for entry in self._lexicon.with_epithet(previous[-1])
            ):
                return obscure
        return None


def add_twice_abbreviated(document: Document) -> None:
    """Add names such as "M. m. musculus", of a species that the document has named."""
    if ". " not in document.text:
        return
    species = {m.entry.label.lower() for m in document.mentions if m.entry.is_latin and " " in m.entry.label}
    initials = {(name[0].upper(), name.split()[1][0]): " ".join(name.split()[:2]) for name in sorted(species)}
    for genus, epithet in initials:
        for start, _ in document.occurrences(f"{genus}. {epithet}."):
            if match := _TWICE_ABBREVIATED.match(document.text, start):
                if listed := document.lexicon.named(f"{initials[genus, epithet]} {match[3]}"):
                    document.add(mention_of(start, match.end(), listed[0], ABBREVIATION))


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
