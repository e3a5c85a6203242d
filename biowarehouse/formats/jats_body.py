"""The passages of a JATS body, abstract or group of figures, each once and in reading order."""

from pygixml import XMLNode

from biowarehouse.formats.documents import Passage
from biowarehouse.formats.prose import FLOATS, NOT_PROSE, Blocks, collect, finish, prose
from biowarehouse.formats.sections import section_type

_SECTIONS = frozenset({"sec", "app", "ack", "notes"})
_PARAGRAPHS = frozenset({"p", "term", "verse-line"})


def read_passages(node: XMLNode, kind: str, section: str | None, main_type: str | None) -> list[Passage]:
    """`kind` is that of its paragraphs. `main_type` is their section type; None takes it from each section."""
    passages: list[Passage] = []
    _read(node, kind, section, main_type, passages)
    return passages


def _read(node: XMLNode, kind: str, section: str | None, main_type: str | None, passages: list[Passage]) -> None:
    name = node.name
    if name in _PARAGRAPHS:
        _paragraph(node, kind, section, main_type, passages)
    elif name == "title":
        _add(prose(node), "heading" if kind == "paragraph" else kind, section, main_type, passages)
    elif name not in NOT_PROSE:
        is_section = name in _SECTIONS
        if is_section:
            title = prose(node.child("title"))
            section = title or section
            main_type = main_type or section_type(title, node.attribute("sec-type").value or "")
            if main_type == "references":
                return
            if kind != "abstract":  # An abstract's headings are the labels of its paragraphs.
                _add(title, "heading", section, main_type, passages)
        elif name == "caption":
            kind = "caption"
        for child in node.children():
            if child.name != "title" or not (is_section or kind == "abstract"):
                _read(child, kind, section, main_type, passages)


def _paragraph(node: XMLNode, kind: str, section: str | None, main_type: str | None, passages: list[Passage]) -> None:
    pieces: list[str] = []
    blocks: Blocks = []
    collect(node, pieces, blocks)
    done = 0
    for at, block in blocks:
        if block.name not in FLOATS:
            _add(finish(pieces[done:at]), kind, section, main_type, passages)
            _read(block, kind, section, main_type, passages)
            done = at
    _add(finish(pieces[done:]), kind, section, main_type, passages)
    for _, block in blocks:
        if block.name in FLOATS:  # It may be anchored in mid-sentence, so it waits for the paragraph's end.
            _read(block, kind, section, main_type, passages)


def _add(text: str, kind: str, section: str | None, main_type: str | None, passages: list[Passage]) -> None:
    if len(text) > 2 or text.isalnum():
        passages.append((kind, section, main_type or "other", text))
