"""brat's standoff files, and BioNLP's, which have the same lines."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import count

from biowarehouse.formats.annotated import MEMBER, TRIGGER, Annotated, Entity, Relation, without_dangling
from biowarehouse.formats.concept_ids import UNTYPED, as_word, concept_ids
from biowarehouse.formats.standoff import Key, Standoff, StatedMention, StatedRelation

GIVEN, ANSWERS = ".a1", ".a2"
"""BioNLP divides a document's annotations into those that a task gives and those that it asks for."""
SUFFIXES = (".ann", ".bionlp", GIVEN, ANSWERS, ".rel")

_MENTION = re.compile(r"(T\S*)\s+(\S+)\s+((?:\d{1,9} \d{1,9}\b(?: ?; ?)?)+)(?:\s+(.*))?")
_EXPECTED = {
    "T": "T1, tab, a type and its offsets, tab, the text",
    "N": "N1, tab, Reference, a mention's id and a concept",
    "R": "R1, tab, a type and arguments such as Arg1:T1",
    "E": "E1, tab, a type with its trigger such as Binding:T1, and arguments",
    "*": "*, tab, a type and the ids of two mentions or more",
    **dict.fromkeys("AM", "A1, tab, a name and an annotation's id"),
}


def read(files: Mapping[str, str]) -> Standoff:
    """One document's annotations, from the content of each of its files by name. They may refer to one another."""
    reader, earlier = _Reader(), set[str]()
    for scope, (name, content) in enumerate(files.items()):
        lines = [line.strip() for line in re.split(r"\r\n?|\n", content)]
        for number, line in enumerate(lines, 1):
            if line in earlier:
                reader.standoff.unused["lines that another file repeats"] += 1
            elif line:
                reader.read_line(line, scope, f"{name}, line {number}")
        earlier.update(filter(None, lines))
    standoff = reader.finish()
    standoff.drop_layout(next((scope for scope, name in enumerate(files) if name.lower().endswith(GIVEN)), None))
    return standoff


class _Reader:
    def __init__(self) -> None:
        self.standoff = Standoff()
        # These may come before the line that they are about.
        self._references: list[tuple[Key, str, str | None, str]] = []  # Mention, concepts, database, place.
        self._attributes: list[tuple[Key, str, str]] = []  # Annotation, name, value.

    def read_line(self, line: str, scope: int, place: str) -> None:
        name, rest = [*line.split(None, 1), ""][:2]
        words, kind = rest.partition("\t")[0].split(), line[0]
        pairs = [(role, Key(scope, target)) for role, _, target in (word.rpartition(":") for word in words)]
        roles = dict(word.split(":", 1) for word in words if ":" in word)
        if match := _MENTION.fullmatch(line):
            spans = tuple((int(start), int(end)) for start, end in re.findall(r"(\d+) (\d+)", match[3]))
            self.standoff.mentions.append(StatedMention(Key(scope, name), (), match[2], spans, match[4]))
        elif kind == "#":
            self.standoff.unused["comments"] += 1
        elif kind == "N" and {"Annotation", "Referent"} <= roles.keys():
            self._references.append((Key(scope, roles["Annotation"]), roles["Referent"], words[0], place))
        elif kind == "N" and len(words) > 2:
            self._references.append((Key(scope, words[1]), words[2], None, place))
        elif kind == "R" and len(words) > 2 and all(role for role, _ in pairs[1:]):
            self.standoff.relations.append(StatedRelation(Key(scope, name), words[0], [*pairs[1:]], [], place))
        elif kind == "E" and words and all(role for role, _ in pairs):
            arguments: list[tuple[str, Key | str]] = [(TRIGGER, pairs[0][1]), *pairs[1:]]
            self.standoff.relations.append(StatedRelation(Key(scope, name), pairs[0][0], arguments, [], place))
        elif kind == "E" and len(words) > 1 and all(role for role, _ in pairs[1:]):  # An event without a trigger.
            self.standoff.relations.append(StatedRelation(Key(scope, name), words[0], [*pairs[1:]], [], place))
        elif kind == "*" and len(words) > 2:
            members: list[tuple[str, Key | str]] = [(MEMBER, key) for _, key in pairs[1:]]
            self.standoff.relations.append(StatedRelation(None, words[0], members, [], place))
        elif kind in "AM" and len(words) > 1 and re.fullmatch(r"[TRE]\S+", words[1]):
            self._attributes.append((Key(scope, words[1]), words[0], " ".join(words[2:]) or "true"))
        else:
            expected = _EXPECTED.get(kind, "a line that starts with an id such as T1, N1, R1, E1 or *")
            self.standoff.problems.append(f"{place}: expected {expected}; repair it")

    def finish(self) -> Standoff:
        mentions, relations = self.standoff.mentions, self.standoff.relations
        mention_at, relation_at = _positions([m.key for m in mentions]), _positions([r.key for r in relations])
        for key, referent, database, place in self._references:
            if (at := mention_at.get(key, mention_at.get(key.id))) is not None:
                concepts = (*mentions[at].concept_ids, *_concepts(referent, database, mentions[at].type))
                mentions[at] = mentions[at]._replace(concept_ids=tuple(dict.fromkeys(concepts)))
            elif key.id in relation_at:
                self.standoff.unused["concepts of events"] += 1
            else:
                self.standoff.problems.append(f"{place}: there is no mention {key.id}; add it, or remove this line")
        for at, mention in enumerate(mentions):
            if not mention.concept_ids and mention.type and ":" in mention.type:  # CRAFT's scorer wants it there.
                mentions[at] = mention._replace(concept_ids=(mention.type,), type=None)
        for key, name, value in self._attributes:
            if (at := relation_at.get(key, relation_at.get(key.id))) is not None:
                relations[at].attributes.append((name, value))
            else:
                self.standoff.unused["attributes of mentions"] += 1
        return self.standoff


def _positions(keys: list[Key | None]) -> dict[Key | str, int]:
    """Where each key first stands in the list, and each id whatever its file."""
    return {name: at for at, key in reversed(list(enumerate(keys))) if key for name in (key, key.id)}


def _concepts(referent: str, database: str | None, mention_type: str | None) -> tuple[str, ...]:
    if referent.startswith(f"{UNTYPED}:"):  # As `write` marks an identifier that must stay as it is.
        return (referent.partition(":")[2],)
    # brat puts its database before an identifier that may have a prefix already.
    return concept_ids(re.sub(r"^[\w.-]+:(?=\w+:)", "", referent), database, mention_type)


def annotate(doc_id: str, text: str, standoff: Standoff) -> Annotated:
    """Git and Windows may have changed the text's line ends since the offsets were counted."""
    plain = re.sub(r"\r\n?", "\n", text)
    return standoff.annotate(doc_id, text, plain, plain.replace("\n", "\r\n"))


class Writer:
    """Writes each document's .ann file, and then the annotation.conf that declares all that they use."""

    def __init__(self, losses: Counter[str]) -> None:
        self._losses = losses
        self._numbers = count(1)  # For a document's N and A lines.
        self._entities: set[str] = set()
        self._relations: set[str] = set()
        self._events: dict[str, set[str]] = defaultdict(set)  # The roles of each type.
        self._attributes: dict[str, set[str]] = defaultdict(set)  # The values of each.

    def annotations(self, document: Annotated) -> str:
        entities, self._numbers = document.numbered_entities(), count(1)
        relations = without_dangling({n: r for n, r in document.relations.items() if _is_writable(r)})
        self._losses["relations: not between two mentions"] += len(document.relations) - len(relations)
        ids: dict[Entity | int, str] = {entity: f"T{number}" for entity, number in entities.items()}
        ids |= {n: f"{'E' if relation.kind == 'event' else 'R'}{n}" for n, relation in relations.items()}
        lines = [line for entity in entities for line in self._mention_lines(ids[entity], entity, document.text)]
        lines += [line for n, relation in relations.items() for line in self._relation_lines(ids[n], relation, ids)]
        return "".join(f"{line}\n" for line in lines)

    def _mention_lines(self, name: str, entity: Entity, text: str) -> Iterator[str]:
        offsets = ";".join(f"{start} {end}" for start, end in entity.spans)
        quoted = re.sub(r"[\t\r\n]", " ", " ".join(text[start:end] for start, end in entity.spans))
        self._entities.add(mention_type := as_word(entity.written_type))
        self._losses["types exactly: spaces or punctuation"] += mention_type != entity.written_type
        yield f"{name}\t{mention_type} {offsets}\t{quoted}"
        for concept in entity.concept_ids if entity.concept_ids != (mention_type,) else ():
            is_plain = ":" in concept and _concepts(concept, None, None) == (concept,)
            referent = "_".join((concept if is_plain else f"{UNTYPED}:{concept}").split())
            yield f"N{next(self._numbers)}\tReference {name} {referent}\t{quoted}"

    def _relation_lines(self, name: str, relation: Relation, ids: Mapping[Entity | int, str]) -> Iterator[str]:
        relation_type, roles = as_word(relation.type), [as_word(role) for role, _ in relation.arguments]
        targets = [ids[target] for _, target in relation.arguments]
        pairs = list(map("{}:{}".format, roles, targets))
        if relation.kind == "equivalence":
            self._relations.add(f"{relation_type}\tArg1:<ENTITY>, Arg2:<ENTITY>, <REL-TYPE>:symmetric-transitive")
            self._losses["attributes of equivalences"] += len(relation.attributes)
            yield f"*\t{relation_type} {' '.join(targets)}"
            return
        if relation.kind == "event":
            self._events[relation_type].update(role.rstrip("0123456789") for role in roles[1:])
            yield f"{name}\t{' '.join([f'{relation_type}:{targets[0]}', *pairs[1:]])}"
        else:
            self._relations.add(f"{relation_type}\t{', '.join(f'{role}:<ANY>' for role in roles)}")
            yield f"{name}\t{relation_type} {' '.join(pairs)}"
        for attribute, value in relation.attributes:
            self._attributes[as_word(attribute)].add(value := "_".join(value.split()))
            yield f"A{next(self._numbers)}\t{as_word(attribute)} {name}{'' if value == 'true' else f' {value}'}"

    def configuration(self) -> str:
        events = [f"{name}\t{', '.join(f'{r}*:<ANY>' for r in sorted(roles))}" for name, roles in self._events.items()]
        attributes = [
            f"{name}\tArg:<ANY>" + ("" if values == {"true"} else f", Value:{'|'.join(sorted(values))}")
            for name, values in self._attributes.items()
        ]
        sections = {
            "entities": self._entities - self._events.keys(),
            "relations": self._relations,
            "events": events,
            "attributes": attributes,
        }
        return "".join(f"{line}\n" for name, lines in sections.items() for line in (f"[{name}]", *sorted(lines)))


def _is_writable(relation: Relation) -> bool:
    n_arguments = len(relation.arguments)
    fits = {"event": True, "equivalence": n_arguments >= 2, "relation": n_arguments == 2}[relation.kind]
    return fits and all(entity.spans for entity in relation.entities)
