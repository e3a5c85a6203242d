"""Tell lineages and Latin names from other text. The SQL macro `resolve_taxa` says what they stand for."""

import re

_PREFIX = r"(?:[a-z]{1,2}|D_\d+)__"
_TOP = r"(?:root|cellular[ _]organisms|bacteria|archaea|eukaryota|viruses|fungi|unassigned|unknown)"
_FROM_TOP = re.compile(rf"(?i)\W*(?:{_PREFIX}|{_TOP}\"?(?: ?\(.{{1,20}}\))? ?[;|])")
_MANY_RANKS = re.compile(r"(?i)\W*(?:[a-z][^;|]{2,60}[;|] ?){3}")
_UNCLASSIFIED = re.compile(r"(?i)(unclassified|unassigned|unknown)[;_ ]*")
_LATIN = re.compile(
    r"(?i)\W*(candidatus[ _])?[a-z]{3,}(a|ae|es|is|us|as|um|er|io|ix|ex|ax|on|oc|ces|ota)\]?([ _-]+[a-z]{2,}.*)?"
)


def starts_at_top(text: str) -> bool:
    """Whether it begins as only a lineage does: with a rank's prefix, or with a domain before other ranks."""
    return bool(_FROM_TOP.match(text))


def is_lineage(text: str) -> bool:
    """Whether it lists ranks, or has the prefix of one."""
    return starts_at_top(text) or bool(_MANY_RANKS.match(text))


def is_unclassified(text: str) -> bool:
    return bool(_UNCLASSIFIED.fullmatch(text))


def may_be_taxon(text: str) -> bool:
    """Whether it is a lineage, or ends as the names of taxa do."""
    return is_lineage(text) or is_unclassified(text) or bool(_LATIN.fullmatch(text))


def are_lineages(cells: list[str]) -> bool:
    """Whether most of the filled cells are, not counting those of unclassified reads."""
    named = [cell for cell in cells if cell and not is_unclassified(cell)]
    return 2 * sum(map(is_lineage, named)) > len(named)


def with_id(name: str, tax_id: str) -> str:
    """A name and its tax id as Kraken writes them. Tools write 0, -1 or nothing where there is no id."""
    stated = re.fullmatch(r"([1-9]\d{0,17})(?:\.0)?", re.sub(r"[,\s]", "", tax_id))
    return f"{name} (taxid {stated[1]})" if stated else name
