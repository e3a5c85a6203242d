"""A text with its concept mentions and their relations, as every annotation format holds it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa
from anyascii import anyascii

from biowarehouse.formats.concept_ids import concept_type

Spans = tuple[tuple[int, int], ...]
"""Start and exclusive end of each fragment, in code points from the document's start, in order."""

SPANS = pa.list_(pa.struct([("start_char", pa.int32()), ("end_char", pa.int32())]))
GAP = " ... "
TRIGGER = "Trigger"
"""The role of the words that express an event. It is the event's first argument."""
MEMBER = "Member"
"""The role of every argument of an equivalence."""


class Mention(NamedTuple):
    concept_id: str
    spans: Spans


class Entity(NamedTuple):
    """A mention with all its concepts. Without spans, it is the concepts wherever the document mentions them."""

    concept_ids: tuple[str, ...]
    type: str | None
    spans: Spans = ()

    @property
    def written_type(self) -> str:
        return self.type or concept_type(self.concept_ids[0])


class Argument(NamedTuple):
    role: str
    target: Entity | int  # A number is that of another relation, such as the event that this one regulates.


class Relation(NamedTuple):
    type: str
    arguments: tuple[Argument, ...]
    attributes: tuple[tuple[str, str], ...] = ()

    @property
    def kind(self) -> str:
        if self.arguments[0].role == TRIGGER:
            return "event"
        return "equivalence" if all(role == MEMBER for role, _ in self.arguments) else "relation"

    @property
    def entities(self) -> list[Entity]:
        return [target for _, target in self.arguments if isinstance(target, Entity)]


@dataclass
class Annotated:
    """One document with its annotations, and an account of those that were left out."""

    doc_id: str
    text: str
    mentions: list[Mention] = field(default_factory=list)
    types: dict[Mention, list[str | None]] = field(default_factory=dict)  # For the mentions that came from a file.
    relations: dict[int, Relation] = field(default_factory=dict)  # By their numbers, from 1.
    mismatches: list[str] = field(default_factory=list)  # Mentions whose offsets do not give their text.
    n_inexact: int = 0  # Mentions whose offsets give their text, but for case, spaces or punctuation.
    problems: list[str] = field(default_factory=list)  # Whatever else could not be read, each with place and remedy.
    unused: Counter[str] = field(default_factory=Counter)  # What was read and left out, by its description.

    def add(
        self, concept_id: str, spans: Iterable[tuple[int, int]], quoted: str | None, mention_type: str | None = None
    ) -> bool:
        """Keep a mention if its offsets give the text that its file quotes. Returns whether they do."""
        listed = tuple(spans)
        if not self.matches(listed, quoted):
            self.mismatches.append(f"{concept_id} {quoted!r} at {list(listed)} covers {self.covered(listed)!r}")
            self.unused["mentions whose offsets do not give their text"] += 1
            return False
        self.n_inexact += quoted is not None and re.sub(r"\s", " ", quoted) != re.sub(r"\s", " ", self.covered(listed))
        self.keep(Mention(concept_id, tuple(sorted(listed))), mention_type)
        return True

    @property
    def offset_errors(self) -> tuple[int, int]:
        """The counts of mismatched and of inexact mentions, for choosing among ways to interpret a file's offsets."""
        return len(self.mismatches), self.n_inexact

    def keep(self, mention: Mention, mention_type: str | None) -> None:
        types = self.types.setdefault(mention, [])
        if not types:
            self.mentions.append(mention)
        if mention_type in types:
            self.unused["mentions that repeat another"] += 1
        else:
            types.append(mention_type)

    def reject(self, what: str, problem: str) -> None:
        """Record something that cannot be read. `what` is its description in the plural."""
        self.unused[what] += 1
        self.problems.append(problem)

    def matches(self, spans: Spans, quoted: str | None) -> bool:
        """Files normalise the text that they quote, so only letters and digits are compared."""
        if not spans or not all(0 <= start < end <= len(self.text) for start, end in spans):
            return False
        if quoted is None or quoted == self.covered(spans):
            return True
        return _alphanumerics(quoted) in (_alphanumerics(self.covered(s)) for s in (spans, tuple(sorted(spans))))

    def covered(self, spans: Spans) -> str:
        """The text of a mention. Its fragments are joined by `GAP`."""
        return GAP.join(self.text[start:end] for start, end in spans)

    def typed_mentions(self) -> list[Entity]:
        """One for each concept and type of each mention."""
        return [
            Entity((mention.concept_id,), mention_type, mention.spans)
            for mention in self.mentions
            for mention_type in self.types.get(mention, [None])
        ]

    def numbered_entities(self) -> dict[Entity, int]:
        """The mentions in the text's order, from 1. One that is a relation's argument keeps its concepts together."""
        related = {entity: None for relation in self.relations.values() for entity in relation.entities if entity.spans}
        covered = {entity._replace(concept_ids=(concept,)) for entity in related for concept in entity.concept_ids}
        entities = [*related, *(entity for entity in self.typed_mentions() if entity not in covered)]
        return {entity: number for number, entity in enumerate(sorted(entities, key=lambda e: e.spans), 1)}


def _alphanumerics(text: str) -> str:
    return re.sub("[^a-z0-9]", "", anyascii(text).lower())


def is_offset(field: str) -> bool:
    return field.isdecimal() and len(field) < 10


def without_dangling(relations: Mapping[int, Relation]) -> dict[int, Relation]:
    """The relations that do not depend, however indirectly, on one that is absent."""
    dependants = defaultdict(list)
    for number, relation in relations.items():
        for _, target in relation.arguments:
            if isinstance(target, int):
                dependants[target].append(number)
    kept, absent = dict(relations), [number for number in dependants if number not in relations]
    while absent:
        absent += [number for number in dependants.pop(absent.pop(), ()) if kept.pop(number, None)]
    return kept
