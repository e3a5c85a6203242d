"""Normalise the many titles of a paper's top-level sections."""

import re
from functools import lru_cache

# The first match wins: "Results and discussion" is results, and "Supplementary methods" is supplementary.
_PATTERNS = {
    "references": r"^\W*(references?|ref-list|bibliography|literature cited)\W*$",
    "supplementary": r"^\W*(electronic )?supplement(ary|al)|supporting information|additional (files?|data f)"
    r"|associated.data|source data",
    "declarations": r"acknowledg|author.{0,4} ?contribution|contribution statement|conflicts? of interest|^coi"
    r"|competing interest|^\W*funding|(data|code).availability|availability of data|^\W*ethics statement"
    r"|^\W*declarations?\W*$|^\W*disclosures?\W*$",
    "results": r"\bresults?\b|^\W*findings\W*$",
    "methods": r"method|^\W*materials?\W*$|^\W*experimental( (section|procedures?|design|details))?\W*$"
    r"|^\W*(implementation|statistical analys[ie]s|study design)\W*$",
    "introduction": r"\bintro(duction)?\b|^\W*background",
    "discussion": r"\bdiscussions?\b",
    "conclusions": r"\bconclu(sions?|ding)\b|^\W*summary\b",
    "case": r"^\W*cases?( (reports?|presentations?|descriptions?|study|history))?\W*$",
}


@lru_cache(maxsize=4096)
def section_type(title: str, declared: str = "") -> str:
    """The type of a section from its title, else from its `sec-type` attribute, else "other"."""
    for text in (re.sub(r"^(\d[\d.]*|[IVX]+\.)", "", title), declared):
        for name, pattern in _PATTERNS.items():
            if re.search(pattern, text.lower()):
                return name
    return "other"
