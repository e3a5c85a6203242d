"""brat's standoff files, and BioNLP's, which have the same lines."""

import re
from collections import defaultdict
from collections.abc import Iterator

from biowarehouse.errors import FormatError
from biowarehouse.formats.annotated import Annotated, Spans, concept_type

SUFFIXES = (".ann", ".bionlp", ".a1")

_MENTION = re.compile(r"(T\S*)\t(\S+) ((?:\d+ \d+;?)+)(?:\t(.*))?")
_REFERENCE = re.compile(r"N\S*\t\S+ (?:Annotation:)?(T\S*) (?:Referent:)?(\S+)")


def read(content: str) -> Iterator[tuple[str, Spans, str | None]]:
    """Concept, spans and quoted text of each mention. The concept is that of its N lines, else its type."""
    mentions, references = [], defaultdict(list)
    for number, line in enumerate(re.split(r"\r?\n", content), 1):
        if found := _REFERENCE.match(line):
            # brat's own form puts its database before an identifier that may have a prefix already.
            references[found[1]].append(re.sub(r"^[^:]+:(?=[^:]+:)|^Concept:", "", found[2]))
        elif found := _MENTION.fullmatch(line):
            mentions.append(found)
        elif re.match(r"T\d", line):
            raise FormatError(f"line {number}: expected T1, tab, a type and its offsets, tab, the text; repair it")
    for found in mentions:
        spans = tuple((int(start), int(end)) for start, end in re.findall(r"(\d+) (\d+)", found[3]))
        for concept in references[found[1]] or [found[2]]:
            yield concept, spans, found[4]


def write(document: Annotated) -> str:
    lines = []
    for number, (concept, spans) in enumerate(document.mentions, 1):
        offsets = ";".join(f"{start} {end}" for start, end in spans)
        quoted = re.sub(r"[\t\r\n]", " ", " ".join(document.text[start:end] for start, end in spans))
        reference = "_".join((concept if ":" in concept else f"Concept:{concept}").split())
        lines.append(f"T{number}\t{concept_type(concept)} {offsets}\t{quoted}\n")
        lines.append(f"N{number}\tReference T{number} {reference}\t{quoted}\n")
    return "".join(lines)
