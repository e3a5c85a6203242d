"""What indexers and publishers write where a record has no title or no abstract."""

import re
from collections.abc import Iterable

_PLACEHOLDER = re.compile(
    r"""(?ix) \W* (?:
        (?: (?:title|abstract) \s (?:is \s)? )? (?: not \s | un ) available
        | no \s (?:english \s)? (?:title|abstract) (?: (?:\s is)? \s (?:available|given|provided) )?
          (?: \s for \s this \s article )?
        | abstract \s available \s from \s the \s publisher
        | in \s process \s citation | untitled | n/a
    ) \W*"""
)


def is_placeholder(text: str) -> bool:
    return len(text) < 60 and bool(_PLACEHOLDER.fullmatch(text))


def first_real(texts: Iterable[str]) -> str | None:
    """The first that is neither empty nor a placeholder such as "[Not Available]."."""
    return next((text for text in texts if text and not is_placeholder(text)), None)
