"""brat's standoff files, and BioNLP's, which have the same lines."""

import re
from collections import defaultdict
from collections.abc import Iterator

from biowarehouse.errors import FormatError
from biowarehouse.formats.annotated import Annotated, Spans, concept_type

SUFFIXES = (".ann", ".bionlp", ".a1")

_MENTION = re.compile(r"(T\S*)\t(\S+) ((?:\d{1,9} \d{1,9}\b;?)+) *(?:\t(.*))?")
_REFERENCE = re.compile(r"N\S*\t\S+ (?:Annotation:)?(T\S*) (?:Referent:)?(\S+)")


def read(content: str) -> Iterator[tuple[str, Spans, str | None]]:
    """Concept, spans and quoted text of each mention. The concept is that of its N lines, else its type."""
    mentions, references = [], defaultdict(list)
    for number, line in enumerate(map(str.lstrip, re.split(r"\r\n?|\n", content)), 1):
        if found := _REFERENCE.match(line):
            # brat's own form puts its database before an identifier that may have a prefix already.
            references[found[1]].append(re.sub(r"^[^:]+:(?=[^:]+:)|^Concept:", "", found[2]))
        elif found := _MENTION.fullmatch(line):
            mentions.append(found)
        elif re.match(r"T\d|[^\w#*]", line):
            raise FormatError(f"line {number}: expected T1, tab, a type and its offsets, tab, the text; repair it")
    for found in mentions:
        spans = tuple((int(start), int(end)) for start, end in re.findall(r"(\d+) (\d+)", found[3]))
        for concept in references[found[1]] or [found[2]]:
            yield concept, spans, found[4] or None


def annotate(doc_id: str, text: str, content: str) -> Annotated:
    """Git and Windows may have changed the text's line ends since the offsets were counted."""
    mentions, plain = list(read(content)), re.sub(r"\r\n?", "\n", text)
    readings = []
    for spelling in dict.fromkeys((text, plain, plain.replace("\n", "\r\n"))):
        readings.append(document := Annotated(doc_id, spelling))
        for mention in mentions:
            document.add(*mention)
        if not document.mismatches:
            break
    return min(readings, key=lambda document: len(document.mismatches))


def write(document: Annotated) -> str:
    lines = []
    for number, (concept, spans) in enumerate(document.mentions, 1):
        offsets = ";".join(f"{start} {end}" for start, end in spans)
        quoted = re.sub(r"[\t\r\n]", " ", " ".join(document.text[start:end] for start, end in spans))
        reference = "_".join((concept if ":" in concept else f"Concept:{concept}").split())
        lines.append(f"T{number}\t{concept_type(concept)} {offsets}\t{quoted}\n")
        lines.append(f"N{number}\tReference T{number} {reference}\t{quoted}\n")
    return "".join(lines)
