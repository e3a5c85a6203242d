"""A text with its concept mentions, as every annotation format holds it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa
from anyascii import anyascii

Spans = tuple[tuple[int, int], ...]
"""Start and exclusive end of each fragment, in code points from the document's start, in order."""

SPANS = pa.list_(pa.struct([("start_char", pa.int32()), ("end_char", pa.int32())]))
GAP = " ... "


class Mention(NamedTuple):
    concept_id: str
    spans: Spans


@dataclass
class Annotated:
    doc_id: str
    text: str
    mentions: list[Mention] = field(default_factory=list)
    mismatches: list[str] = field(default_factory=list)  # Mentions that were read but not kept, and why.

    def add(self, concept_id: str, spans: Iterable[tuple[int, int]], quoted: str | None) -> None:
        """Keep a mention if its offsets give the text that its file quotes."""
        listed = tuple(spans)
        if self.matches(listed, quoted):
            self.mentions.append(Mention(concept_id, tuple(sorted(listed))))
        else:
            self.mismatches.append(f"{concept_id} {quoted!r} at {list(listed)} covers {self.covered(listed)!r}")

    def matches(self, spans: Spans, quoted: str | None) -> bool:
        """Files normalise the text that they quote, so only letters and digits are compared."""
        if not spans or not all(0 <= start < end <= len(self.text) for start, end in spans):
            return False
        return quoted is None or _skeleton(quoted) in (
            _skeleton(self.covered(s)) for s in (spans, tuple(sorted(spans)))
        )

    def covered(self, spans: Spans) -> str:
        """The text of a mention. Its fragments are joined by `GAP`."""
        return GAP.join(self.text[start:end] for start, end in spans)


def _skeleton(text: str) -> str:
    return re.sub("[^a-z0-9]", "", anyascii(text).lower())


def is_offset(field: str) -> bool:
    return field.isdecimal() and len(field) < 10


def concept_ids(field: str, otherwise: str) -> list[str]:
    """The concepts in a field that may list several, or none; then the mention's type stands in."""
    return [found for part in re.split("[|;]", field) if (found := part.strip()) not in ("", "-", "-1")] or [otherwise]


def concept_type(concept_id: str) -> str:
    """A type for formats that need one: the identifier's prefix."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", concept_id.partition(":")[0]) if ":" in concept_id else "Concept"
