"""One spelling for each identifier of a paper."""

import re
from urllib.parse import unquote

_PMID = re.compile(r"\s*(?:PMID:?\s*)?0*([1-9][0-9]{0,11})(?:\.0)?\s*", re.IGNORECASE)
_PMCID = re.compile(r"\s*(?:PMC)?0*([1-9][0-9]{0,11})(?:\.[0-9]+)?\s*", re.IGNORECASE)
_DOI = re.compile(r"10\.[0-9.]+/\S+")


def pmid(text: str) -> int | None:
    found = _PMID.fullmatch(text)
    return int(found[1]) if found else None


def pmcid(text: str) -> str | None:
    found = _PMCID.fullmatch(text)
    return f"PMC{found[1]}" if found else None


def doi(text: str) -> str | None:
    """DOIs ignore case, so they are kept in lower case, without a resolver's address."""
    found = _DOI.search(unquote(text) if text.startswith("http") else text)
    return found[0].lower() if found else None
