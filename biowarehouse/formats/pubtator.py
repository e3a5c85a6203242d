"""PubTator: a line for each passage of a document, then a line for each mention and each relation."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product

from biowarehouse.formats.annotated import Annotated, is_offset
from biowarehouse.formats.concept_ids import concept_ids
from biowarehouse.formats.standoff import Standoff, StatedMention, StatedRelation

_PASSAGE = re.compile(r"([^|\t]+)\|(\w[\w -]{0,40})\|(.*)", re.DOTALL)
_FIRST_LINE = re.compile(r"(?:\s*+#[^|\n]*\n)*+\s*+([^|\t\n]+)\|(\w[\w -]{0,40})\|")
_NOVELTY = ("Novel", "No")


def is_pubtator(head: str) -> bool:
    """A table may have bars too, so a first passage that is not labelled `t` needs a second sign."""
    first = _FIRST_LINE.match(head)
    if not first:
        return False
    doc_id, label = re.escape(first[1]), first[2].lower()
    has_mention = re.search(rf"[\r\n]{doc_id}\t\d+\t\d+\t", head)
    has_passage = label in ("title", "front") and re.search(rf"[\r\n]{doc_id}\|", head)
    return label == "t" or bool(has_mention or has_passage)


@dataclass
class _Draft:
    """The lines of one document, so far."""

    doc_id: str
    first_label: str
    passages: list[str]
    standoff: Standoff = field(default_factory=Standoff)

    def is_continued_by(self, doc_id: str, label: str, text: str, after_blank: bool) -> bool:
        """Full text has many passages labelled `title`, and a file may hold one document twice in a row."""
        starts_again = label == self.first_label and (label == "t" or after_blank or text == self.passages[0])
        return doc_id == self.doc_id and not starts_again

    def read_annotation(self, fields: list[str], place: str) -> None:
        if fields[0] != self.doc_id and len(fields) > 3:
            self.standoff.problems.append(f"{place}: it does not follow the text of {fields[0][:40]}; move it there")
        elif len(fields) > 3 and is_offset(fields[1]) and is_offset(fields[2]):
            quoted, mention_type, listed = [*fields[3:], "", ""][:3]
            spans = ((int(fields[1]), int(fields[2])),)
            self.standoff.mentions.append(
                StatedMention(None, concept_ids(listed, mention_type), mention_type or None, spans, quoted)
            )
        elif len(fields) > 3 and re.match(r"[^\W\d]", fields[1]):
            attributes = [
                ("novel" if value in _NOVELTY else f"field{number}", value)
                for number, value in enumerate(fields[4:], 5)
                if value
            ]
            self.standoff.relations.append(
                StatedRelation(None, fields[1], [("Arg1", fields[2]), ("Arg2", fields[3])], attributes, place)
            )
        else:
            self.standoff.problems.append(f"{place}: expected id, start, end, text, type and concept, between tabs")

    def finish(self) -> Annotated:
        """Each passage starts one character after the one before it ends. Spaces at a line's end may be padding."""
        self.standoff.drop_layout()
        return self.standoff.annotate(self.doc_id, "\n".join(self.passages), "\n".join(map(str.rstrip, self.passages)))


def read(lines: Iterable[str]) -> Iterator[Annotated]:
    """A line that cannot be read costs only itself, and is among the problems of the document that it lies in."""
    draft, after_blank = None, False
    preamble = Standoff()
    for number, line in enumerate((line.rstrip("\r\n\t") for line in lines), 1):  # Spreadsheets pad with tabs.
        if passage := _PASSAGE.fullmatch(line):
            doc_id, label, text = passage[1].strip(), passage[2].lower(), passage[3]
            if draft and draft.is_continued_by(doc_id, label, text, after_blank):
                draft.passages.append(text)
            else:
                if draft:
                    yield draft.finish()
                draft = _Draft(doc_id, label, [text], Standoff() if draft else preamble)
        elif line.lstrip().startswith("#") and "\t" not in line:
            (draft.standoff if draft else preamble).unused["comments"] += 1
        elif line.strip() and draft:
            draft.read_annotation([cell.strip() for cell in line.split("\t")], f"line {number}")
        elif line.strip():
            preamble.problems.append(f"line {number}: it comes before any title line (ID|t|...); move or remove it")
        after_blank = not line.strip()
    if draft:
        yield draft.finish()


def write(documents: Iterable[Annotated], losses: Counter[str] | None = None) -> Iterator[str]:
    """The format has no gaps, and its relations join two concepts. `losses` counts what that alters."""
    losses = Counter() if losses is None else losses
    for document in documents:
        name, flat = re.sub(r"[|\s]", "_", document.doc_id), re.sub(r"[\t\r\n]", " ", document.text)
        title = len(document.text.partition("\n")[0])
        yield f"{name}|t|{flat[:title]}\n{name}|a|{flat[title + 1 :]}\n"
        for mention in document.typed_mentions():
            start, end = mention.spans[0][0], mention.spans[-1][1]
            losses["mentions exactly: discontinuous"] += len(mention.spans) > 1
            yield _line(name, str(start), str(end), flat[start:end], mention.written_type, *mention.concept_ids)
        yield from dict.fromkeys(_relation_lines(name, document, losses))
        yield "\n"


def _relation_lines(name: str, document: Annotated, losses: Counter[str]) -> Iterator[str]:
    for relation in document.relations.values():
        if relation.kind != "relation" or not len(relation.entities) == len(relation.arguments) == 2:
            losses["relations: events, equivalences, or not of two concepts"] += 1
            continue
        if any(entity.spans for entity in relation.entities):
            losses["relations exactly: they join concepts, without mentions or roles"] += 1
        extras = [value for key, value in relation.attributes if key == "novel" or re.fullmatch(r"field\d+", key)]
        losses["attributes of relations"] += len(relation.attributes) - len(extras)
        sides = (entity.concept_ids if entity.spans else [";".join(entity.concept_ids)] for entity in relation.entities)
        for pair in product(*sides):
            yield _line(name, relation.type, *pair, *extras)


def _line(*fields: str) -> str:
    return "\t".join(re.sub(r"[\t\r\n]", " ", text) for text in fields) + "\n"
