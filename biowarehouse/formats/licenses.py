"""Name an article's licence from its statement."""

import re
from functools import lru_cache

_ADDRESS = re.compile(r"creativecommons\.org/licen[cs]es?/(by(?:-(?:nc|nd|sa))*)")
_SHORT = re.compile(r"\bcc[ ‐-]?(by(?:[ ‐-](?:nc|nd|sa)\b)*)")
_CLAUSES = {"NC": r"non[ ‐-]?commercial", "ND": r"no[ ‐-]?deriv", "SA": r"share[ ‐-]?alike"}


@lru_cache(maxsize=1024)
def license_name(statement: str) -> str | None:
    """CC BY, CC BY-NC-ND and the like, CC0, "public domain", or "other" for any other statement.

    Where a statement's words and its link disagree, every restriction that either names is kept.
    """
    text = statement.lower()
    codes = "-".join(_ADDRESS.findall(text) + _SHORT.findall(text)).upper()
    if codes or re.search(r"creative ?commons.{0,20}attribution", text):
        clauses = [code for code, words in _CLAUSES.items() if code in codes or re.search(words, text)]
        return "-".join(["CC BY", *clauses])
    if re.search(r"\bcc0\b|publicdomain/zero|public domain de(dic|clar)ation", text):
        return "CC0"
    if re.search(r"public ?domain", text):
        return "public domain"
    return "other" if text.strip() else None
