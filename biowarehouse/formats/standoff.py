"""A document's annotations as BioC, brat and PubTator state them, and how they are joined to its text."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from biowarehouse.formats.annotated import Annotated, Argument, Entity, Relation, Spans, without_dangling
from biowarehouse.formats.concept_ids import UNTYPED, Spellings, concept_ids

_LAYOUT_TYPES = ("title", "paragraph", "abstract", "section", "sentence")
_TYPES_IN_ARGUMENTS = "Gene Chemical Disease Species CellLine Variant Mutation DNAMutation ProteinMutation SNP"


class Key(NamedTuple):
    """An annotation's id in its file. Ids may start again in each scope: a BioC passage, or one of brat's files."""

    scope: int
    id: str


class StatedMention(NamedTuple):
    key: Key | None
    concept_ids: tuple[str, ...]
    type: str | None
    spans: Spans
    quoted: str | None

    @property
    def entity(self) -> Entity:
        """Where the file gives no concept, the type stands in."""
        return Entity(self.concept_ids or (self.type or UNTYPED,), self.type, tuple(sorted(self.spans)))


class StatedRelation(NamedTuple):
    key: Key | None
    type: str
    arguments: list[tuple[str, Key | str]]  # A role, with an annotation's key or a field of concept identifiers.
    attributes: list[tuple[str, str]]
    place: str


@dataclass
class Standoff:
    mentions: list[StatedMention] = field(default_factory=list)
    relations: list[StatedRelation] = field(default_factory=list)
    unplaced: dict[Key, Entity] = field(default_factory=dict)  # Concepts without offsets, which relations may join.
    problems: list[str] = field(default_factory=list)  # One for each line or element that could not be read.
    unused: Counter[str] = field(default_factory=Counter)

    def drop_layout(self, scope: int | None = None) -> None:
        """Remove the marks of titles and paragraphs, which BioNLP's files write like mentions.

        In other corpora a Title may be a real mention. So unless the document marks paragraphs too, only the marks in
        `scope` are removed.
        """
        marks = {m for m in self.mentions if not m.concept_ids and (m.type or "").lower() in _LAYOUT_TYPES}
        if not any((mark.type or "").lower() == "paragraph" for mark in marks):
            marks = {mark for mark in marks if mark.key and mark.key.scope == scope}
        if marks:
            self.unused["marks of titles and paragraphs, which are no mentions"] += len(marks)
            self.mentions = [mention for mention in self.mentions if mention not in marks]

    def start(self, doc_id: str, text: str) -> Annotated:
        """The document without annotations, but with the account of those that were left out in reading."""
        document = Annotated(doc_id, text, unused=self.unused.copy())
        for problem in self.problems:
            document.reject("malformed lines or annotations", problem)
        return document

    def annotate(self, doc_id: str, *texts: str) -> Annotated:
        """Check each mention against the text, and join each relation to its arguments.

        `texts` are variants of one text, such as with other line ends. The one that fits the offsets best is kept.
        """
        candidates = []
        for text in dict.fromkeys(texts):
            candidates.append(document := self._annotate_one(doc_id, text))
            if not any(document.offset_errors):
                break
        return min(candidates, key=lambda document: document.offset_errors)

    def _annotate_one(self, doc_id: str, text: str) -> Annotated:
        document = self.start(doc_id, text)
        targets: dict[Key | str, Entity | int | None] = {}

        def define(key: Key | None, target: Entity | int | None) -> None:
            for name in (key, key.id) if key else ():
                targets.setdefault(name, target)

        for mention in self.mentions:
            entity = mention.entity
            fits = [document.add(concept, mention.spans, mention.quoted, entity.type) for concept in entity.concept_ids]
            define(mention.key, entity if all(fits) else None)
        for key, entity in self.unplaced.items():
            define(key, entity)
        for number, relation in enumerate(self.relations, 1):
            define(relation.key, number)
        if self.relations:
            document.relations = without_dangling(dict(self._resolved_relations(document, targets)))
        for number, relation in enumerate(self.relations, 1):
            if number not in document.relations:
                document.reject(
                    "relations that lack an argument",
                    f"{relation.place}: an argument of this {relation.type} is missing or was left out; repair that",
                )
        return document

    def _resolved_relations(
        self, document: Annotated, targets: dict[Key | str, Entity | int | None]
    ) -> Iterator[tuple[int, Relation]]:
        concepts = _MentionedConcepts(self.mentions)
        for number, stated in enumerate(self.relations, 1):
            resolved = [
                (role, concepts.find(named) if isinstance(named, str) else targets.get(named, targets.get(named.id)))
                for role, named in stated.arguments
            ]
            arguments = tuple(Argument(role, target) for role, target in resolved if target)
            if arguments and len(arguments) == len(resolved):
                yield number, Relation(stated.type, arguments, tuple(stated.attributes))


class _MentionedConcepts:
    """A relation between concepts seldom states their types. The document's mentions of them do."""

    def __init__(self, mentions: list[StatedMention]) -> None:
        self._types = {concept: m.type for m in reversed(mentions) for concept in m.entity.concept_ids}
        self._type_names = {*self._types.values(), *_TYPES_IN_ARGUMENTS.split()}
        self._spellings = Spellings(self._types)

    def find(self, written: str) -> Entity | None:
        """From a field such as `673`, or PubTator's `Gene|673`. An id that fits no one mention stays as it is."""
        before, _, after = written.partition("|")
        stated_type, listed = (before, after) if after and before in self._type_names else (None, written)
        concepts = tuple(self._spellings.find(concept) or concept for concept in concept_ids(listed, stated_type))
        if not concepts:
            return None
        return Entity(concepts, stated_type or self._types.get(concepts[0]))
