"""The passages of a JATS body, abstract or group of figures, each once and in reading order."""

from pygixml import XMLNode

from biowarehouse.formats.documents import Passage
from biowarehouse.formats.prose import FLOATS, NOT_PROSE, finish, prose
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
        if kind != "abstract":  # An abstract's headings are the labels of its paragraphs.
            _paragraph(node, "caption" if kind == "caption" else "heading", section, top, out)
    elif name not in NOT_PROSE:
        if name in _SECTIONS:
            title = prose(node.child("title"))
            section = title or section
            top = top or section_type(title, node.attribute("sec-type").value or "")
            if top == "references":
                return
        elif name == "caption":
            kind = "caption"
        for child in node.children():
            _read(child, kind, section, top, out)


def _paragraph(node: XMLNode, kind: str, section: str | None, top: str | None, out: list[Passage]) -> None:
    floats = []

    def add(text: str) -> None:
        if len(text) > 2 or text.isalnum():
            out.append((kind, section, top or "other", text))

    def on_block(block: XMLNode, before: list[str]) -> None:
        if block.name in FLOATS:  # It may be anchored in mid-sentence, so it waits for the paragraph's end.
            floats.append(block)
            before.append(" ")
        else:
            add(finish(before))
            before.clear()
            _read(block, kind, section, top, out)

    add(prose(node, on_block))
    for block in floats:
        _read(block, kind, section, top, out)
