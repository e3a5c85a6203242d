"""Strains, serovars and the like. Each is tied to its species wherever the document says which that is."""

import re
from bisect import bisect_left
from collections import defaultdict

from biowarehouse.models.taxa.arrays.document import BETWEEN_PASSAGES, DESIGNATION, Document, Mention
from biowarehouse.models.taxa.arrays.lexicon import ACRONYM, COMMON_NAME, Entry, is_one_taxon
from biowarehouse.models.taxa.arrays.spelling import HYPHENS
from biowarehouse.models.taxa.arrays.unlisted_names import IS_NEW
from biowarehouse.models.taxa.arrays.word_lists import COLLECTIONS, GENE_NOUNS, NOT_STRAINS

CUES = COLLECTIONS | {"designated", "strain", "strains", "Strain", "Strains", "isolate", "isolates", "Isolate"}

_JOINED = rf"(?:[/:._{HYPHENS}](?![a-z]{{4}})[^\W_]+)*"  # But not "K-12-derived".
_NUMBERED = rf"(?:{'|'.join(sorted(COLLECTIONS))})[\s{HYPHENS}]?(?:[A-Z]{{1,3}}[\s{HYPHENS}]?)?\d[^\W_]*{_JOINED}"
_CODE = rf"(?:[A-Z]{{2,6}}\s(?=(?:[A-Z]{{1,3}}-?)?\d[\w.-]{{2}}))?(?=[\w/:{HYPHENS}]{{0,20}}?[\dA-Z])[^\W_]+{_JOINED}"
_DESIGNATION = re.compile(rf"(?P<name>(?P<numbered>{_NUMBERED})|{_CODE}(?:\((?:\d|DE3)\))?)(?P<type>\s?\(T\)|\^T\b|ᵀ)?")
_AFTER_CUE = re.compile(r"\w+(?:,| is| being| was|:)?(?: designated| named)?(?: as)?(?: strains?)?\s\(?")
_BEFORE_CUE = re.compile(r"(?<=[Tt]he )[A-Z][A-Za-z]*[/-]?\d[\w/-]* $")  # As in "the PAO1 strain".
_AFTER_TAXON = re.compile(
    r"(?P<species>\ssp\.?)?,?\s(?P<cue>\(?(?:type |reference )?(?:[Ss]trains?|[Ii]solates?|str\.|substr\.)\s\(?)?"
    r"(?P<bracket>\()?"
)
_VARIETY = re.compile(
    r"(?:\s(?:subsp|ssp)\.\s[a-z]+)?\s(?:serovar|serotype|biovar|pathovar|cultivar|variety|sv\.|ser\.|pv\.?|bv\.|var\.|cv\.?"
    r"|f\.\s?sp\.)\s(?P<name>[A-Za-z]{4,})\b"
)
# A capital and a digit, but not as in the proteins Rad51 and HopZ1a; or a number and a letter, as in 299v.
_LIKE_STRAIN = re.compile(r"(?![A-Z][a-z]{2}[A-Z]|[A-Z][a-z]{2,}\d{1,2}$)[A-Z].*\d.*|\d{2,}[A-Za-z]")
_OF = re.compile(r"(?:\s?\(T\))?(?: strain| isolate)? (?:of|was identified as|is a strain of) ")
_SAME = re.compile(r"\s?\(?\s?=\s?")
_AND = re.compile(r"(?:\s\([^()]{0,80}(?:\(T\)[^()]{0,40}){0,4}\))?(?:,\s(?:and\s)?|\s(?:and|or)\s)")
_SENTENCE_END = re.compile(rf"(?<!\bsp)(?<!nov)(?<!gen)(?<!\b[A-Z])\.\s+[A-Z]|{BETWEEN_PASSAGES}")
_REACH = 400  # Characters between a new species and the statement of its type strain.
_MOST_SPECIES_TO_TRY = 50  # Among more, one would list a designation by chance.
_COLLECTIONS = tuple(COLLECTIONS)
_UNKNOWN = Entry("")


def add_strains(document: Document, cues: list[int]) -> None:
    finder = _Strains(document)
    mentions = document.mentions
    for mention in mentions:
        if mention.rank in ("species", "subspecies", "genus", "strain") and mention.matched_by != COMMON_NAME:
            finder.read_after(mention)
    for cue in cues:
        finder.read_at(cue)
    finder.tie_to_new_species([m for m in mentions if m.rank == "species" and IS_NEW.match(document.text, m.end)])
    finder.tie_to_named_species([m for m in mentions if m.rank != "strain" and m.matched_by != COMMON_NAME])
    finder.add_all()


class _Strains:
    def __init__(self, document: Document) -> None:
        self._document, self._text = document, document.text
        self._places: dict[str, list[tuple[int, int]]] = defaultdict(list)  # Of each designation, without its T.
        self._owners: dict[str, list[tuple[int, Entry]]] = defaultdict(list)  # With the place where each is stated.
        self._first_names: dict[str, str] = {}  # For each deposit, the designation that it equals.
        self._type_strains: dict[str, None] = {}
        self._deposit_starts: set[int] = set()
        self._list_ends: dict[str, int] = {}  # Where the list ends in which a designation last stood.
        self._genes: dict[str, bool] = {}

    def read_after(self, mention: Mention) -> None:
        text, end, owner = self._text, mention.end, mention.entry
        if variety := _VARIETY.match(text, end):
            name, end = variety["name"], variety.end()
            if not (name.islower() and variety[0].split()[-2].startswith(("sero", "bio", "cult", "variety"))):
                entry = _only(self._document.lexicon.variety(owner, name)) or self._listed(owner, name) or owner
                owner = entry if entry.species_id else owner
                self._document.add(Mention(*variety.span("name"), entry, DESIGNATION, "strain"))
        if not (gap := _AFTER_TAXON.match(text, end)) or not (match := self._designation(gap.end())):
            return
        if not gap["cue"] and ("," in gap[0] or (gap["bracket"] and not (match["numbered"] or _is_type(match)))):
            return
        name = match["name"]
        is_announced = gap["cue"] or gap["species"] or match["numbered"] or _is_type(match)
        is_of_prokaryote = owner.is_prokaryote and mention.rank != "genus" and mention.matched_by != ACRONYM
        is_like_strain = is_of_prokaryote and _LIKE_STRAIN.fullmatch(name) and not self._is_called_gene(name)
        if is_announced or ((self._listed(owner, name) or is_like_strain) and not GENE_NOUNS.match(text, match.end())):
            is_plural = bool(gap["cue"] and gap["cue"].rstrip(" (").endswith("s"))
            for listed in self._record_series(match, is_list=is_plural):
                self._owners[listed].append((mention.start, owner))

    def read_at(self, cue: int) -> None:
        text = self._text
        before = text.startswith("strain", cue) and _BEFORE_CUE.search(self._document.before(cue, 40))
        if before and (match := self._designation(cue - len(before[0]))) and match.end() == cue - 1:
            self._record(match)
        if cue in self._deposit_starts:
            return
        if (match := self._designation(cue)) and match["numbered"]:
            self._record_series(match, is_list=False)
        elif (gap := _AFTER_CUE.match(text, cue)) and (match := self._designation(gap.end())):
            word, has_digit = gap[0].split()[0].rstrip(",:").lower(), any(map(str.isdigit, match["name"]))
            if word == "designated" and not _is_type(match):
                is_strain = bool(re.search(r"strain|isolate|bacteri", self._document.before(cue, 60)[-25:]))
            else:
                is_direct = len(gap[0].split()) == 1 and gap[0][-2].isalpha()
                is_code = has_digit and not (match["name"][0].isdigit() or match["name"].islower())
                is_strain = (
                    _is_type(match) or is_code or (is_direct and word == "strain" and not match["name"].islower())
                )
                is_strain &= self._document.before(cue, 3) != "to "  # There, "isolate" is a verb.
            if is_strain and word.rstrip("s") in ("strain", "isolate", "designated"):
                self._record_series(match, is_list=word.endswith("s") or word == "designated")

    def tie_to_new_species(self, proposed: list[Mention]) -> None:
        """A type strain that no other species claims is that of the new species named before it."""
        species = list(dict.fromkeys(mention.entry for mention in proposed))
        free = [name for name in self._type_strains if name not in self._first_names and not self._owners[name]]
        ends = [mention.end for mention in proposed]
        for name in free:
            if len(species) == 1:
                self._owners[name].append((0, species[0]))
                continue
            start = self._places[name][-1][0]
            near = proposed[bisect_left(ends, start - _REACH) : bisect_left(ends, start)]
            if "respectively" in _SENTENCE_END.split(self._text[start : start + _REACH], 1)[0]:
                series = [other for other in free if near and 0 < self._places[other][-1][0] - near[-1].end < _REACH]
                series.sort(key=lambda other: self._places[other][-1])
                near = [near[series.index(name) - len(series)]] if name in series and len(series) <= len(near) else []
            if near:
                self._owners[name].append((0, near[-1].entry))

    def tie_to_named_species(self, mentions: list[Mention]) -> None:
        """Any other strain is that of a species under which the taxonomy lists it, or as in "strain X of E. coli"."""
        species = {mention.entry.tax_id: mention.entry for mention in mentions if mention.entry.species_id}
        entries = species.values() if len(species) <= _MOST_SPECIES_TO_TRY else ()
        for name, places in self._places.items():
            if not (owners := self._owners[self._first_names.get(name, name)]):
                ends = [*(end for _, end in places), self._list_ends.get(name, places[0][1])]
                joints = filter(None, (_OF.match(self._text, end) for end in ends))
                stated = [m.entry for joint in joints if (m := self._document.starting_at(joint.end()))]
                listing = [entry for entry in entries if len(name) > 2 and self._listed(entry, name)]
                if owner := next((entry for entry in stated if " " in entry.label), None) or _only(listing):
                    owners.append((0, owner))

    def add_all(self) -> None:
        for name, first in self._first_names.items():
            self._owners[first] += self._owners.pop(name, [])
        for name, places in sorted(self._places.items(), key=lambda item: len(item[0])):
            owners = sorted(self._owners[self._first_names.get(name, name)], key=lambda owner: owner[0])
            owners = [owner for owner in owners if " " in owner[1].label or owner[1].is_virus] or owners
            # A number or a pair of characters is a strain only where the text says so.
            is_code = not name.replace(".", "").isdigit() and not name.isalpha()
            is_distinctive = len(name) > 2 and (is_code or bool(owners and name.isupper()))
            elsewhere = self._document.occurrences(name, suffixes=("", "T")) if is_distinctive else ()
            typed = self._document.occurrences(f"{name}(T)") if name in self._type_strains else ()
            for start, end in {*places, *elsewhere, *((start, end - 3) for start, end in typed)}:
                if not self._document.is_covered(start) or self._document.starting_at(start):
                    self._add(start, end, name, owners)

    def _add(self, start: int, end: int, name: str, owners: list[tuple[int, Entry]]) -> None:
        earlier = self._document.starting_at(start)
        if (earlier and earlier.rank != "strain") or re.match(rf"[/.{HYPHENS}]\d", self._text[end : end + 2]):
            return
        latest = max(bisect_left(owners, start, key=lambda owner: owner[0]) - 1, 0)
        owner = owners[latest][1] if owners else _UNKNOWN
        is_deposit = not owner.species_id and " " not in owner.label and name.startswith(_COLLECTIONS)
        entry = self._listed(owner, name) or (_only(self._document.lexicon.deposit(name)) if is_deposit else None)
        self._document.add(Mention(start, end, entry or owner, DESIGNATION, "strain"))

    def _designation(self, start: int) -> re.Match[str] | None:
        if start >= len(self._text) or self._document.is_covered(start):
            return None
        match = _DESIGNATION.match(self._text, start, start + 60)
        if not match or NOT_STRAINS.match(self._text, start):
            return None
        name = match["name"]
        is_ordinary = len(name) > 2 and name.isalpha() and name.istitle() and self._document.has(name.lower())
        return None if is_ordinary else match

    def _record_series(self, match: re.Match[str] | None, *, is_list: bool) -> list[str]:
        """Record a designation, the deposits that equal it, and any others in its list. Returns all but the deposits.

        Unless a plural has announced a list, only what looks like a strain continues it.
        """
        names = []
        while match:
            names.append(first := self._record(match))
            end = match.end()
            while (same := _SAME.match(self._text, match.end())) and (deposit := self._designation(same.end())):
                self._deposit_starts.add(deposit.start())
                if (name := self._record(match := deposit)) != (root := self._first_names.get(first, first)):
                    self._first_names.setdefault(name, root)
            joint = _AND.match(self._text, end)
            match = self._designation(joint.end()) if joint else None
            if match and not self._continues(first, match, is_list):
                match = None
        self._list_ends.update(dict.fromkeys(names, end))
        return names

    def _continues(self, previous: str, match: re.Match[str], is_list: bool) -> bool:
        name = match["name"]
        if is_list:
            return name.isdigit() == previous.isdigit() and name.isalpha() == previous.isalpha()
        return not match["numbered"] and bool(_LIKE_STRAIN.fullmatch(name)) and not self._is_called_gene(name)

    def _is_called_gene(self, name: str) -> bool:
        if name not in self._genes:
            places = self._document.occurrences(name)
            self._genes[name] = any(GENE_NOUNS.match(self._text, end) for _, end in places)
        return self._genes[name]

    def _record(self, match: re.Match[str]) -> str:
        name = match["name"]
        if _is_type(match):
            name = name if match["type"] else name[:-1]
            self._type_strains[name] = None
        self._places[name].append(match.span("name"))
        return name

    def _listed(self, owner: Entry, designation: str) -> Entry | None:
        return _only(self._document.lexicon.strain(owner.species_id or owner.tax_id, designation))


def _only(entries: list[Entry]) -> Entry | None:
    """The first, if they are all of one taxon."""
    return entries[0] if is_one_taxon(entries) else None


def _is_type(match: re.Match[str]) -> bool:
    """A superscript T marks a type strain. In plain text it is in brackets, or simply follows the number."""
    return bool(match["type"] or re.search(r"\d[a-z]?T$", match["name"]))
