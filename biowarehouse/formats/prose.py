"""The running text of a JATS or PubMed element: with the text of inline markup, but not tables or formulas."""

import html
import re
from html.entities import name2codepoint

from pygixml import XMLNode

from biowarehouse.formats import citations
from biowarehouse.formats.xml import nodes_at, raw_text, require_shallow, tidy

Blocks = list[tuple[int, XMLNode]]
"""The blocks inside a paragraph, each with the number of pieces of text before it."""

_NOT_PROSE = """table array graphic inline-graphic private-char fn fn-group table-wrap-foot ref-list
    mixed-citation element-citation citation nlm-citation label object-id alt-text long-desc permissions attrib
    preformat code chem-struct-wrap sec-meta kwd-group glossary index-term break hr br tex-math disp-formula
    disp-formula-group DispFormula speaker sig-block"""
_FLOATS = "fig fig-group table-wrap table-wrap-group supplementary-material media boxed-text"
NOT_PROSE = frozenset(_NOT_PROSE.split())
FLOATS = frozenset(_FLOATS.split())
_BLOCKS = FLOATS | {"p", "list", "def-list", "disp-quote", "speech", "statement", "verse-group"}
_STYLES = frozenset({"italic", "bold", "sub", "sc", "i", "b"})
_MARKER_TYPES = frozenset({"bibr", "ref", "fn", "table-fn", "author-notes", "aff", "corresp"})

_COMMON_ENTITIES = frozenset({*name2codepoint, "apos"})
_ESCAPED = re.compile(r"&(?:amp;){0,3}(#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z0-9]{2,8});")
_IS_NUMERIC = re.compile(r"[-−–+]?\d[\d.,–−/ -]*(?<![-−–])").fullmatch
_symbols = nodes_at(".//*[not(*)][ancestor::*[contains(name(), 'math')]][not(contains(name(), 'annotation'))]")


def prose(node: XMLNode) -> str:
    """The element's text, with any blocks inside it read as part of it."""
    pieces: list[str] = []
    collect(node, pieces, None)
    return finish(pieces) if pieces else ""


def finish(pieces: list[str]) -> str:
    text = citations.remove("".join(pieces))
    return tidy(_ESCAPED.sub(_unescaped, text) if "&" in text else text)


def _unescaped(match: re.Match[str]) -> str:
    """Publishers escape some characters twice, as in P&amp;lt;0.05. "H&E;" only looks like that."""
    return html.unescape(f"&{match[1]};") if match[1][0] == "#" or match[1] in _COMMON_ENTITIES else match[0]


def collect(node: XMLNode, pieces: list[str], blocks: Blocks | None) -> None:
    child = node.first_child()
    while child:
        name = child.name
        if name is None:
            pieces.append(child.value or "")
        elif name in _STYLES:
            collect(child, pieces, blocks)
        elif name == "xref":
            _link(child, pieces)
        elif name == "sup":
            _superscript(child, pieces)
        elif name in NOT_PROSE:
            pieces.append(citations.MARK if name == "fn" else " ")
        elif name == "inline-formula" or name.endswith("math"):
            _formula(child, pieces)
        elif name in _BLOCKS and blocks is not None:
            blocks.append((len(pieces), child))
            pieces.append(" ")
        else:
            collect(child, pieces, blocks)
        child = child.next_sibling


def _link(node: XMLNode, pieces: list[str]) -> None:
    kind = node.attribute("ref-type").value
    if kind in _MARKER_TYPES:
        pieces.append(citations.mark(raw_text(node).strip()))
    elif (not kind or node.child("sup")) and raw_text(node).strip("[] ").isdigit():
        pieces.append(citations.MARK)
    else:
        collect(node, pieces, None)


def _superscript(node: XMLNode, pieces: list[str]) -> None:
    """Exponents get a caret, so that 10^6 is not 106. Charges, isotopes and ordinals need none."""
    inner: list[str] = []
    collect(node, inner, None)
    text = "".join(inner)
    before = pieces[-1][-2:] if pieces else ""
    numeric = _IS_NUMERIC(text.strip())
    if citations.only_marks(text) or (numeric and before[-1:] in (".", ",") and not before[0].isdigit()):
        text = citations.MARK
    elif before[-1:].isdigit():
        if numeric or (text[:1].isalpha() and text.strip() not in ("st", "nd", "rd", "th")):
            text = "^" + text
    elif numeric and (before[-1:].isalpha() or before[-1:] == ")"):
        text = "^" + text
    pieces.append(text)


def _formula(node: XMLNode, pieces: list[str]) -> None:
    """Remove a formula as a citation is removed. A single symbol stays, as it may be part of a word: β-actin."""
    require_shallow(node)
    symbols = _symbols(node)
    symbol = raw_text(symbols[0]).strip() if len(symbols) == 1 else ""
    pieces.append(symbol if len(symbol) == 1 else citations.MARK)
