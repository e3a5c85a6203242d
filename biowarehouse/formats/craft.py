"""The files of a CRAFT release: Knowtator's concept annotations, and CoNLL-U's parts of speech."""

from collections.abc import Iterator

from pygixml import XMLNode

from biowarehouse.errors import FormatError
from biowarehouse.formats import xml
from biowarehouse.formats.annotated import GAP, Annotated, is_offset
from biowarehouse.formats.concept_ids import from_iri
from biowarehouse.formats.streams import Member

_ROOTS = ("annotations", "knowtator-project")  # Of Knowtator, and of Knowtator 2.
_classes = xml.nodes_at("classMention")
_annotations = xml.nodes_at("annotation | document/annotation")
_spans = xml.nodes_at("span")
_links = xml.nodes_at("complexSlotMention | document/graph-space/triple")


def read_knowtator(member: Member, document: Annotated) -> None:
    """Add a file's mentions to the document. Knowtator keeps their classes apart; Knowtator 2 has them inside."""

    def read(root: XMLNode) -> None:
        classes = {
            node.attribute("id").value: node.child("mentionClass").attribute("id").value for node in _classes(root)
        }
        for node in _annotations(root):
            spans = _spans(node)
            offsets = [(span.attribute("start").value or "", span.attribute("end").value or "") for span in spans]
            if root.name == "annotations":
                name = node.child("mention").attribute("id").value
                concept, quoted = classes.get(name), node.child_value("spannedText")
            else:
                name = node.attribute("id").value
                concept, quoted = node.child("class").attribute("id").value, GAP.join(map(xml.raw_text, spans)) or None
            if not concept or not all(is_offset(start) and is_offset(end) for start, end in offsets):
                problem = f"{member.filename}: annotation {name} lacks its class or its offsets; repair it"
                document.reject("malformed annotations", problem)
            elif offsets:
                document.add(from_iri(concept), [(int(start), int(end)) for start, end in offsets], quoted)
            else:
                document.unused["annotations with no place in the text"] += 1
        if links := _links(root):
            document.unused["links between annotations"] += len(links)

    if xml.root_name(member) not in _ROOTS:
        raise FormatError("line 1: not Knowtator's XML; fetch the file again")
    for source in xml.slices(member, _ROOTS):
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
