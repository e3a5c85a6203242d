"""PubTator: a title line, an abstract line, and a line for each mention."""

import re
from collections.abc import Iterable, Iterator

from biowarehouse.errors import FormatError
from biowarehouse.formats.annotated import Annotated, concept_ids, concept_type, is_offset

_TEXT = re.compile(r"([^|\t]+)\|([ta])\|(.*)", re.DOTALL)


def is_pubtator(head: str) -> bool:
    return bool(re.match(r"\s*[^|\t\n]+\|t\|", head))


def read(lines: Iterable[str]) -> Iterator[Annotated]:
    document = None
    for number, line in enumerate((line.rstrip("\r\n") for line in lines), 1):
        fields, text = line.split("\t"), _TEXT.fullmatch(line)
        if text and text[2] == "t":
            if document:
                yield document
            document = Annotated(text[1].strip(), text[3])
        elif not line.strip():
            continue
        elif not document or (text[1] if text else fields[0]).strip() != document.doc_id:
            raise FormatError(f"line {number}: it does not follow its document's title line (ID|t|...); move it there")
        elif text:
            document.text += "\n" + text[3]  # The abstract starts one character after the title ends.
        elif len(fields) >= 5 and is_offset(fields[1]) and is_offset(fields[2]):
            for concept in concept_ids(fields[5] if len(fields) > 5 else "", fields[4]):
                document.add(concept, [(int(fields[1]), int(fields[2]))], fields[3])
        elif len(fields) < 4 or fields[1].isdecimal():  # Anything else is a relation.
            raise FormatError(f"line {number}: expected id, start, end, text, type and concept, between tabs")
    if document:
        yield document


def write(documents: Iterable[Annotated]) -> Iterator[str]:
    """The format has no gaps: a discontinuous mention runs from its first fragment to its last."""
    for document in documents:
        name, flat = re.sub(r"[|\s]", "_", document.doc_id), re.sub(r"[\t\r\n]", " ", document.text)
        title = len(document.text.partition("\n")[0])
        yield f"{name}|t|{flat[:title]}\n{name}|a|{flat[title + 1 :]}\n"
        for concept, spans in document.mentions:
            start, end = spans[0][0], spans[-1][1]
            yield f"{name}\t{start}\t{end}\t{flat[start:end]}\t{concept_type(concept)}\t{concept}\n"
        yield "\n"
