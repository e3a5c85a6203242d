"""The passages of a JATS body, abstract or group of figures, each once and in reading order."""

from pygixml import XMLNode

from biowarehouse.formats.documents import Passage
from biowarehouse.formats.prose import FLOATS, NOT_PROSE, Blocks, collect, finish, prose
from biowarehouse.formats.sections import section_type

_SECTIONS = frozenset({"sec", "app", "ack", "notes"})
_PARAGRAPHS = frozenset({"p", "term", "verse-line"})


def read_passages(node: XMLNode, kind: str, section: str | None, top: str | None) -> list[Passage]:
    """`kind` is that of its paragraphs. `top` is their section type; None takes it from the sections."""
    passages: list[Passage] = []
    _read(node, kind, section, top, passages)
    return passages


def _read(node: XMLNode, kind: str, section: str | None, top: str | None, out: list[Passage]) -> None:
    name = node.name
    if name in _PARAGRAPHS:
        _paragraph(node, kind, section, top, out)
    elif name == "title":
        _add(prose(node), "heading" if kind == "paragraph" else kind, section, top, out)
    elif name not in NOT_PROSE:
        is_section = name in _SECTIONS
        if is_section:
            title = prose(node.child("title"))
            section = title or section
            top = top or section_type(title, node.attribute("sec-type").value or "")
            if top == "references":
                return
            if kind != "abstract":  # An abstract's headings are the labels of its paragraphs.
                _add(title, "heading", section, top, out)
        elif name == "caption":
            kind = "caption"
        for child in node.children():
            if child.name != "title" or not (is_section or kind == "abstract"):
                _read(child, kind, section, top, out)


def _paragraph(node: XMLNode, kind: str, section: str | None, top: str | None, out: list[Passage]) -> None:
    pieces: list[str] = []
    blocks: Blocks = []
    collect(node, pieces, blocks)
    done = 0
    for at, block in blocks:
        if block.name not in FLOATS:
            _add(finish(pieces[done:at]), kind, section, top, out)
            _read(block, kind, section, top, out)
            done = at
    _add(finish(pieces[done:]), kind, section, top, out)
    for _, block in blocks:
        if block.name in FLOATS:  # It may be anchored in mid-sentence, so it waits for the paragraph's end.
            _read(block, kind, section, top, out)


def _add(text: str, kind: str, section: str | None, top: str | None, out: list[Passage]) -> None:
    if len(text) > 2 or text.isalnum():
        out.append((kind, section, top or "other", text))
