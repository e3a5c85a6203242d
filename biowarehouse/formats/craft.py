"""The files of a CRAFT release: Knowtator's concept annotations, and CoNLL-U's parts of speech."""

from collections.abc import Iterator

from pygixml import XMLNode

from biowarehouse.errors import FormatError
from biowarehouse.formats import xml
from biowarehouse.formats.annotated import Annotated, is_offset
from biowarehouse.formats.streams import Member

_classes = xml.nodes_at("classMention")
_annotations = xml.nodes_at("annotation")
_spans = xml.nodes_at("span")


def read_knowtator(member: Member, document: Annotated) -> None:
    """Add a file's mentions to the document. An annotation's class is in a separate element."""

    def read(root: XMLNode) -> None:
        classes = {
            node.attribute("id").value: node.child("mentionClass").attribute("id").value for node in _classes(root)
        }
        for node in _annotations(root):
            mention = node.child("mention").attribute("id").value
            offsets = [
                (span.attribute("start").value or "", span.attribute("end").value or "") for span in _spans(node)
            ]
            if not classes.get(mention) or not all(is_offset(start) and is_offset(end) for start, end in offsets):
                raise FormatError(f"annotation {mention} lacks its class or its offsets; repair it")
            if offsets:  # One annotation in CRAFT has no place in the text.
                document.add(
                    classes[mention],
                    [(int(start), int(end)) for start, end in offsets],
                    node.child_value("spannedText"),
                )

    for source in xml.slices(member, ("annotations",)):
        for problem in source.read(read)[1]:
            raise FormatError(problem)


def read_pos_tags(conllu: str, text: str) -> Iterator[tuple[int, int, str]]:
    """Start, end and Penn tag of each token that can be found in the text, in order."""
    at = 0
    for line in conllu.split("\n"):
        fields = line.split("\t")
        if (
            len(fields) > 4
            and fields[0].isdecimal()
            and (start := text.find(fields[1], at, at + len(fields[1]) + 100)) >= 0
        ):
            at = start + len(fields[1])
            yield start, at, fields[4]
