"""Common names that a document sets beside a scientific one, as in "the brown trout (Salmo trutta)"."""

import re

from biowarehouse.models.taxa.arrays.document import Document, Mention
from biowarehouse.models.taxa.arrays.lexicon import COMMON_NAME
from biowarehouse.models.taxa.arrays.spelling import HYPHENS, plural, singular
from biowarehouse.models.taxa.arrays.word_lists import DESCRIPTIVE_WORDS, GENERAL_NOUNS, ORDINARY_ENDINGS, PESTS
from biowarehouse.text.stop_words import STOP_WORDS

_JOINT = re.compile(r"(?: \([A-Z]{2,5}\))?(?:, | [(\[]| )$")
_MOST_WORDS = 5
_PEST = re.compile(
    rf"(?:\s(?:stem|leaf|root|gall|seed|bark|smut|blast|fruit))?\s(?:{'|'.join(sorted(PESTS))})(?:e?s)?\b"
)
_IN_LIST = re.compile(r",?\s(?:and\s|or\s)?(?:[A-Z][a-z]*\.?\s[a-z]{4,})")


def add_defined(document: Document) -> None:
    defined: dict[str, Mention] = {}
    for mention in document.mentions:
        entry = mention.entry
        if mention.matched_by == COMMON_NAME:
            if entry.domain == "Eukaryota" and _PEST.match(document.text, mention.end):
                document.remove(mention)  # A rice weevil is no rice.
            continue
        may_have_one = entry.domain in ("Eukaryota", None) and mention.rank.endswith("species") and entry.is_latin
        if may_have_one and (name := _name_before(document, mention)):
            defined.setdefault(name, mention)
    for name, meant in sorted(defined.items(), key=lambda item: len(item[0])):
        *modifiers, noun = name.split(" ")
        for form in {" ".join([*modifiers, last]) for last in (noun, singular(noun), plural(singular(noun)))}:
            for spelling in {form, form.lower(), form[0].upper() + form[1:]}:
                for start, end in document.occurrences(spelling):
                    document.add(Mention(start, end, meant.entry, COMMON_NAME, "species"))


def _name_before(document: Document, mention: Mention) -> str | None:
    before = document.before(mention.start, 10)
    if before[:-1].rpartition(" ")[2] in STOP_WORDS or not (joint := _JOINT.search(before)):
        return None
    end = mention.start - len(joint[0])
    nouns, modifiers, groups = document.lexicon.common_name_words
    last = singular(document.before(end, 30).replace("-", " ").rpartition(" ")[2].lower())
    if not (last in nouns or document.ending_at(end)):
        return None
    if not (words := [word for _, word in document.words_before(end, _MOST_WORDS)]):
        return None
    noun, known = singular(re.split(f"[{HYPHENS}]", words[-1].lower())[-1]), document.ending_at(end)
    is_bracketed = joint[0][-1] in "(["
    if known and known.matched_by != COMMON_NAME:
        return None
    if known and known.rank == "species" and known.entry.genus_id != mention.entry.genus_id and not is_bracketed:
        return None  # A list, or a host and its parasite.
    if not (known or noun in nouns) or noun in GENERAL_NOUNS or noun in ORDINARY_ENDINGS or noun in DESCRIPTIVE_WORDS:
        return None
    if _IN_LIST.match(document.text, mention.end) and words[-1].lower() != singular(words[-1].lower()):
        return None  # As in "two mosquitoes, Aedes aegypti and Culex pipiens".

    n_words = 1
    while n_words < len(words):
        word = words[-n_words - 1]
        if word.lower() in STOP_WORDS or word.lower() in DESCRIPTIVE_WORDS:
            break
        is_usual = all(part in modifiers for part in re.split(f"[{HYPHENS}]", word.lower()))
        if not (is_usual or len(list(document.occurrences(" ".join([*words[-n_words - 1 : -1], noun])))) > 1):
            break
        n_words += 1
    name = " ".join(words[-n_words:])
    if known and known.start <= end - len(name):
        is_redefined = (
            known.rank == "species" and bool(mention.entry.tax_id) and (is_bracketed or not known.entry.tax_id)
        )
        return document.written(known) if is_redefined else None
    is_known_already = known and known.rank == "species" and known.entry.tax_id == mention.entry.tax_id
    if is_known_already and len(list(document.occurrences(name, suffixes=("", "s")))) < 2:
        return None  # The longer name is only a description, as in "the giant red bull ant".
    is_group = " ".join([*words[-n_words:-1], noun]).lower() in groups
    return None if is_group or n_words == 1 else name
