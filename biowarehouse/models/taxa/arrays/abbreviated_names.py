"""Names with an abbreviated genus, such as "E. coli", by what their document makes likely."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable

from biowarehouse.models.taxa.arrays.choice import Support, best_of
from biowarehouse.models.taxa.arrays.document import ABBREVIATION, PATTERN, Document, Mention, mention_of
from biowarehouse.models.taxa.arrays.lexicon import NAME, Entry, Lexicon
from biowarehouse.models.taxa.arrays.listed_names import Match
from biowarehouse.models.taxa.arrays.spelling import (
    HYPHENS,
    LOWER,
    fold,
    is_latin_epithet,
    is_shortened,
    may_be_epithet,
    may_be_genus,
)
from biowarehouse.models.taxa.arrays.unlisted_names import new_species, respelled
from biowarehouse.models.taxa.arrays.word_lists import ORDINARY_WORDS

SHORT_GENUS = re.compile(
    r"(?!No|In|Dr|Mr|Ms)[A-Z][a-z]?|Sal|Salm|Staph|Strep|Str|Esch|Lact|Bif|Bact|Pse|Ent|Cl|Sch|Myc|Asp|Can"
)
_ABBREVIATED = re.compile(
    rf"(?:\w+[{HYPHENS}])*?(?<![A-Z]\.)(?<!\bU\. )(?<![Vv]itamin )(?P<genus>{SHORT_GENUS.pattern})"
    r"(?P<stop> ?\.\s{0,2}|\s)(?:\([A-Z][a-z]*\.?\)\s)?"
    rf"(?P<epithet>[A-Z]{LOWER}{{3,}}|{LOWER}{{2,}})\b(?P<more>-[a-z]+\b)?"
)
_SUBSPECIES = re.compile(r"\s(?:(?P<rank>subsp|ssp|subspecies)\.?\s?)?(?P<epithet>[A-Za-z][a-z]{2,})\b")
_TWICE_ABBREVIATED = re.compile(r"([A-Z])\.\s?([a-z])\.\s?([a-z]{4,})\b")
_IN_LIST = re.compile(r",?\s(?:and\s|or\s)?$")
_MOST_GENERA_TO_TRY = 200  # For a misspelt epithet.


def add_abbreviated(document: Document, cues: Iterable[int], genera: list[Match]) -> None:
    """Add names such as "E. coli". One that the document leaves in doubt gets an entry whose label is abbreviated."""
    text, lexicon = document.text, document.lexicon
    by_name: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
    for match in filter(None, (_ABBREVIATED.match(text, cue) for cue in cues)):
        epithet, end = fold(match["epithet"]), match.end("epithet")
        if match["more"] and lexicon.n_with_epithet(epithet + match["more"]):
            epithet, end = epithet + match["more"], match.end()
        # Without its stop, or with a capital, it may be a vitamin or an author. Yet "P. larvae" is a species.
        is_doubtful = "." not in match["stop"] or match["epithet"][0].isupper() or not may_be_epithet(epithet)
        if not is_doubtful or _is_expected(document, match["genus"], epithet):
            by_name[match["genus"], epithet].append((match.start("genus"), end))
    if by_name:
        expander = _Expander(document, genera)
        # The surer names show which genera the document is about, which bears on the others.
        for (short, epithet), places in sorted(by_name.items(), key=lambda item: expander.doubt(*item[0])):
            expander.add(short, epithet, places)


def _is_expected(document: Document, short: str, epithet: str) -> bool:
    candidates = candidates_for(document.lexicon, short, epithet)
    return any(
        (document.lexicon.is_well_known(entry) and is_latin_epithet(epithet))
        or document.has(entry.label)
        or (entry.label.startswith("Salmonella ") and document.has("Salmonella"))
        for entry in candidates
    )


def candidates_for(lexicon: Lexicon, short: str, epithet: str) -> list[Entry]:
    entries = lexicon.with_epithet(epithet, short[0])
    return entries if len(short) == 1 else [entry for entry in entries if is_shortened(short, entry.label.split()[0])]


class _Expander:
    def __init__(self, document: Document, genera: list[Match]) -> None:
        self._document, self._lexicon = document, document.lexicon
        mentions = document.mentions
        self._support = Support(mentions)
        self._genera = self._support.genera | {
            word for start, end, _ in genera if (word := document.text[start:end]).lower() not in ORDINARY_WORDS
        }
        self._spelled: dict[str, list[Mention]] = defaultdict(list)  # By epithet.
        self._unlisted_genera: dict[str, set[str]] = defaultdict(set)  # By initial.
        for mention in mentions:
            if mention.entry.is_latin and " " in mention.entry.label:
                self._note_genus(mention.entry)
                for epithet in {mention.entry.label.split()[1], fold(document.written(mention).split()[-1])}:
                    self._spelled[epithet].append(mention)

    def doubt(self, short: str, epithet: str) -> int:
        """0 for a well-known species, 1 for one that the taxonomy lacks, and 2 for any other."""
        return 0 if self._well_known(short, epithet) else 1 + bool(candidates_for(self._lexicon, short, epithet))

    def _well_known(self, short: str, epithet: str) -> list[Entry]:
        return list(filter(self._lexicon.is_well_known, candidates_for(self._lexicon, short, epithet)))

    def add(self, short: str, epithet: str, places: list[tuple[int, int]]) -> None:
        spelled = [m for m in self._spelled[epithet] if is_shortened(short, m.entry.label.split()[0])]
        is_repeated = len(places) > 1 and len(epithet) > 4 and not epithet.endswith("s")  # But not "Ae. parents".
        if not spelled and (is_latin_epithet(epithet) or self._lexicon.n_with_epithet(epithet) or is_repeated):
            spelled = self._add_spelled_out(short, epithet)
        if spelled:
            latest = (max(bisect_left(spelled, start, key=lambda m: m.start) - 1, 0) for start, _ in places)
            entries = [self._species(spelled[at].entry, epithet) for at in latest]
        else:
            entries = [entry] * len(places) if (entry := self._implied(short, epithet, places)) else []
        for (start, end), entry in zip(places, entries, strict=False):
            self._document.add(mention_of(start, *self._with_subspecies(entry, end), ABBREVIATION))
        self._support.ids.update(entry.genus_id for entry in entries[:1] if entry.genus_id)

    def _note_genus(self, species: Entry) -> None:
        if not (species.tax_id or species.genus_id):
            self._unlisted_genera[species.label[0]].add(species.label.split()[0])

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
            if not (word and is_shortened(short, word[1]) and may_be_genus(word[1])) or document.is_covered(start):
                continue
            if word[1] in self._genera or not document.has(word[1].lower()):
                genus = [entry for entry in self._lexicon.named(word[1].lower()) if entry.rank == "genus"]
                entry = new_species(word[1], epithet, best_of(genus, self._support) if genus else None)
                mention = mention_of(start - len(word[0]), end, entry, PATTERN)
                added += [mention] * document.add(mention)
                self._note_genus(entry)
        return added

    def _implied(self, short: str, epithet: str, places: list[tuple[int, int]]) -> Entry | None:
        candidates, in_doubt = candidates_for(self._lexicon, short, epithet), Entry(f"{short}. {epithet}")
        of_named_genus = [entry for entry in candidates if entry.label.split()[0] in self._genera]
        of_named_genus = of_named_genus or [e for e in candidates if e.genus_id in self._support.ids and e.kind == NAME]
        well_known = self._well_known(short, epithet)
        if of_named_genus and well_known and not {e.tax_id for e in well_known} & {e.tax_id for e in of_named_genus}:
            # If the document does not choose between them, the corpus must not either.
            chosen = self._between(best_of(of_named_genus, self._support), well_known[0], places)
            return chosen or in_doubt._replace(kind=PATTERN)
        for entries in ([e for e in of_named_genus if e in well_known], of_named_genus, well_known):
            if entries and (entry := best_of(entries, self._support)).tax_id:
                return entry
        if not candidates and len(self._genera) <= _MOST_GENERA_TO_TRY:
            named = sorted(genus for genus in self._genera if is_shortened(short, genus))
            species = {word: key for genus in named for word, key in self._lexicon.species_of(genus).items()}
            if right := respelled(self._document, epithet, species):
                return right
        if candidates and any(is_shortened(short, genus) for genus in self._unlisted_genera[short[0]]):
            return in_doubt._replace(kind=PATTERN)  # It may be of that genus, whose species we cannot know.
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
            rivals = self._lexicon.with_epithet(previous[-1], previous[0].lstrip("(")[:1]) if previous else []
            if any(entry.genus_id == obscure.genus_id for entry in rivals):
                return obscure
        return None


def add_twice_abbreviated(document: Document, cues: Iterable[int]) -> None:
    """Add names such as "M. m. musculus", of a species that the document has named."""
    if found := list(filter(None, (_TWICE_ABBREVIATED.match(document.text, cue) for cue in cues))):
        labels = (m.entry.label.lower().split() for m in document.mentions if m.entry.is_latin and m.entry.tax_id)
        species: dict[tuple[str, str], set[str]] = defaultdict(set)  # By their initials.
        for genus, epithet, *_ in (words for words in labels if len(words) > 1):
            species[genus[0], epithet[0]].add(f"{genus} {epithet}")
        for match in found:
            names = sorted(species[match[1].lower(), match[2]])
            if listed := [entry for name in names for entry in document.lexicon.named(f"{name} {match[3]}")]:
                document.add(mention_of(*match.span(), listed[0], ABBREVIATION))
