"""One spelling for each identifier of a paper."""

import re
from urllib.parse import unquote

_PMID = re.compile(r"\s*(?:PMID:?\s*)?0*([1-9][0-9]{0,11})(?:\.0)?\s*", re.IGNORECASE)
_PMCID = re.compile(r"\s*(?:PMC)?0*([1-9][0-9]{0,11})(?:\.[0-9]+)?\s*", re.IGNORECASE)
_DOI = re.compile(r"10\.[0-9.]+/\S+")


def pmid(text: str) -> int | None:
    match = _PMID.fullmatch(text)
    return int(match[1]) if match else None


def pmcid(text: str) -> str | None:
    match = _PMCID.fullmatch(text)
    return f"PMC{match[1]}" if match else None


def doi(text: str) -> str | None:
    """DOIs ignore case, so they are kept in lower case, without a resolver's address."""
    match = _DOI.search(unquote(text) if text.startswith("http") else text)
    return match[0].lower() if match else None
