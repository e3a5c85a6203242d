"""Cut large XML files into records and parse each alone. No DTD or external entity is ever read."""

import codecs
import html
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from html.entities import html5
from typing import TypeVar
from xml.parsers import expat

from pygixml import ParseFlags, PygiXMLError, XMLNode, XPathQuery, parse_string

from biowarehouse.errors import FormatError
from biowarehouse.formats.streams import HEAD_BYTES, Member

T = TypeVar("T")

MAX_RECORD_BYTES = 100 << 20
MAX_DEPTH = 200  # Python's stack, which is what stops a reader, always has room for this many.
MAX_TAGS = 4_000_000  # In a record. Each takes up to 128 bytes once parsed.
MAX_ENTITY_CHARS = 200
MAX_ENTITY_USES = 100_000

_FLAGS = ParseFlags.CDATA | ParseFlags.WS_PCDATA | ParseFlags.ESCAPES | ParseFlags.EOL
_ROOT = re.compile(
    r"""(?:\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*+(?:\[.*?\]\s*)?>)*+<([\w:.-]+)[^>]*?(/?)>""", re.DOTALL
)
_ENTITY = re.compile(r"&(?!(?:amp|lt|gt|quot|apos);)([A-Za-z][\w.-]*);")
_ENTITY_OR_CDATA = re.compile(rf"<!\[CDATA\[.*?(?:\]\]>|\Z)|{_ENTITY.pattern}", re.DOTALL)
_DECLARED = re.compile(rf"""<!ENTITY\s+([\w.-]+)\s+(["'])(.{{0,{MAX_ENTITY_CHARS}}}?)\2\s*>""")
_GREEK_NAMES = "a b g d e z ee th i k l m n x o p r sf s t u ph kh ps oh"  # ISO 8879's, which NLM DTDs use.
_GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεζηθικλμνξοπρςστυφχψω", strict=True))
_ENTITIES = (
    {f"{name}gr": letter for name, letter in _GREEK.items()}
    | {f"{name.upper()}gr": letter.upper() for name, letter in _GREEK.items()}
    | {"thetas": "θ", "Thetas": "Θ", "phis": "φ"}
    | {name[:-1]: text for name, text in html5.items() if name.endswith(";")}
)

_ASCII_SPACES = ("\n", "\t", "\r")
_SPACES = (*_ASCII_SPACES, *"\xa0\xad\u2002\u2003\u2005\u2006\u2008\u2009\u200a\u2028\u202f\u3000")

_string = XPathQuery("string(.)").evaluate_string
_is_too_deep = XPathQuery("/".join("*" * MAX_DEPTH)).evaluate_boolean


def head_text(member: Member, size: int = HEAD_BYTES) -> str:
    """The start of a file as text, good enough to tell what it holds."""
    return member.head[:size].decode("utf-16" if _is_utf16(member) else "utf-8-sig", "replace")


def _root(member: Member) -> re.Match[str] | None:
    """Everything up to the root's start tag, which is seldom far in."""
    return _ROOT.match(head_text(member, 1024)) or _ROOT.match(head_text(member))


def root_name(member: Member) -> str:
    """The root element's name without its prefix; empty if the file is not XML."""
    root = _root(member)
    return root[1].rpartition(":")[2] if root else ""


def _is_utf16(member: Member) -> bool:
    return member.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


@dataclass(frozen=True)
class Slice:
    """Whole records from one file, with what is needed to parse them in another process."""

    data: bytes
    tags: Sequence[str]
    encoding: str
    entities: dict[str, str]
    first_line: int

    def read(self, extract: Callable[[XMLNode], T]) -> tuple[list[T], list[str]]:
        """Apply `extract` to each record. Returns its results, and a reason for each record that failed."""
        results, problems = [], []
        line, counted = self.first_line, 0
        for start, end, prefix in self._spans():
            try:
                text = self._text(self.data[start:end], prefix)
                document = parse_string(text, _FLAGS)  # Nodes are valid only while this is referenced.
                results.append(extract(document.root))
            except (FormatError, UnicodeError, PygiXMLError, RecursionError) as error:
                line, counted = line + self.data.count(b"\n", counted, start), start
                lines_down, cause = self._diagnose(error, self.data[start:end])
                problems.append(f"line {line + lines_down}: {cause}")
        return results, problems

    def _spans(self) -> Iterator[tuple[int, int, str]]:
        opening = re.compile(rf"<(?:!--.*?(?:-->|\Z)|((\w+:)?(?:{'|'.join(self.tags)}))[\s>])".encode(), re.S)
        end = 0
        while match := opening.search(self.data, end):
            end = match.end()
            if match[1]:
                closing = self.data.find(b"</%b>" % match[1], end)
                end = closing + len(match[1]) + 3 if closing >= 0 else len(self.data)
                yield match.start(), end, (match[2] or b"").decode()

    def _text(self, record: bytes, prefix: str) -> str:
        if len(record) > MAX_TAGS and record.count(b"<") > MAX_TAGS:
            raise FormatError(f"the record exceeds the limit of {MAX_TAGS:,} tags; split it")
        if self.entities and record.count(b"&") > MAX_ENTITY_USES:
            raise FormatError(f"the record exceeds the limit of {MAX_ENTITY_USES:,} entities; write them out")
        text = record.decode(self.encoding)
        if prefix:
            text = text.replace(f"<{prefix}", "<").replace(f"</{prefix}", "</")
        if "&" in text and _ENTITY.search(text):
            text = _ENTITY_OR_CDATA.sub(self._expand, text)
        return text

    def _expand(self, match: re.Match[str]) -> str:
        """Entities expand once, to text, so they cannot multiply. Unknown ones stay as written."""
        text = self.entities.get(match[1], _ENTITIES.get(match[1]))
        return match[0] if text is None else html.escape(text)

    def _diagnose(self, error: Exception, record: bytes) -> tuple[int, str]:
        if isinstance(error, UnicodeError):
            lines_down = record.decode(self.encoding, "replace").partition("\ufffd")[0].count("\n")
            return lines_down, f"the text is not {self.encoding}; correct the declared encoding"
        if isinstance(error, RecursionError):
            return 0, f"elements nest past the limit of {MAX_DEPTH} levels; flatten them"
        if isinstance(error, PygiXMLError):
            parser = expat.ParserCreate()  # Slower than pugixml, but it says where.
            parser.UseForeignDTD(True)
            try:
                parser.Parse(record.decode(self.encoding, "replace"), True)
            except expat.ExpatError as expat_error:
                cause = f"{expat.ErrorString(expat_error.code)} at column {expat_error.offset + 1}"
                return expat_error.lineno - 1, f"not well-formed XML ({cause}); repair or fetch the record again"
        return 0, str(error)


def slices(member: Member, tags: Sequence[str]) -> Iterator[Slice]:
    """Stream a file as slices of a few megabytes, cut after the elements named in `tags`."""
    root = _root(member)
    if not root:
        raise FormatError("line 1: not XML; check what the file holds")
    entities = {name: html.unescape(text) for name, _, text in _DECLARED.findall(root[0])}
    encoding, blocks = _encoded_blocks(member, root[0])
    prefix = root[1][: root[1].find(":") + 1]
    closings = [f"</{prefix}{tag}>".encode() for tag in tags] + [f"</{tag}>".encode() for tag in tags]

    line, pending, searched = 1, bytearray(), 0
    for block in blocks:
        if not block.isspace():  # The last slice must have the root's end, which may be a record's.
            cut = next((at + len(tag) for tag in closings if (at := pending.rfind(tag, searched)) >= 0), 0)
            if cut:
                yield Slice(data := bytes(memoryview(pending)[:cut]), tags, encoding, entities, line)
                line, pending = line + data.count(b"\n"), pending[cut:]
            searched = max(0, len(pending) - max(map(len, closings)))
        pending += block
        if len(pending) > MAX_RECORD_BYTES:
            raise FormatError(f"line {line}: a record exceeds the limit of {MAX_RECORD_BYTES >> 20} MB; split it")
    _require_end(data := bytes(pending), root[1], bool(root[2]), line)
    yield Slice(data, tags, encoding, entities, line)


def _encoded_blocks(member: Member, head: str) -> tuple[str, Iterator[bytes]]:
    """The file in an encoding that spells tags in ASCII, and that encoding's name."""
    if _is_utf16(member):
        return "utf-8", (text.encode() for text in codecs.iterdecode(member.blocks(), "utf-16", "replace"))
    declared = re.match(r"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""", head)
    if not declared or member.head.startswith(codecs.BOM_UTF8) or declared[1].lower() == "utf-16":
        return "utf-8", member.blocks()
    try:
        b"<".decode(declared[1])
    except (LookupError, UnicodeError):
        raise FormatError(f"line 1: unknown encoding {declared[1]!r}; save the file as UTF-8") from None
    return declared[1], member.blocks()


def _require_end(tail: bytes, root: str, is_empty: bool, line: int) -> None:
    at = tail.rfind(b"</" + root.encode())
    if not is_empty and not (at >= 0 and re.fullmatch(rb"[^>]*>(?>\s+|<!--.*?-->|<\?.*?\?>)*", tail[at:], re.S)):
        last_line = line + tail.count(b"\n")
        raise FormatError(f"line {last_line}: cut short, as it does not end with </{root}>; fetch it again")


def require_shallow(node: XMLNode) -> None:
    """Apply the limit on nesting to an element that is searched by XPath, where recursion would not reach it."""
    if _is_too_deep(node):
        raise RecursionError


def raw_text(node: XMLNode) -> str:
    return _string(node) or ""


def tidy(text: str) -> str:
    """Collapse white space, and drop soft hyphens. Searching for each kind is far quicker than splitting."""
    if len(text) < 100 and text.isprintable() and "  " not in text:
        return text.strip()
    for space in _ASCII_SPACES if text.isascii() else _SPACES:
        if space in text:
            text = text.replace(space, "" if space == "\xad" else " ")
    while "  " in text:
        text = text.replace("  ", " ")
    return text.strip()


def text_at(path: str) -> Callable[[XMLNode], str]:
    """A function that gives the tidied text of the first match of an XPath; empty if there is none."""
    evaluate = XPathQuery(f"normalize-space({path})").evaluate_string
    return lambda node: evaluate(node) or ""


def nodes_at(path: str) -> Callable[[XMLNode], list[XMLNode]]:
    """A function that gives the elements matching an XPath."""
    select = XPathQuery(path).evaluate_node_set
    return lambda node: [match.node for match in matches] if len(matches := select(node)) else []


def texts_at(path: str) -> Callable[[XMLNode], list[str]]:
    """A function that gives the distinct texts of the elements matching an XPath, in order."""
    select = XPathQuery(path).evaluate_node_set
    return lambda node: list(dict.fromkeys([text for match in select(node) if (text := tidy(raw_text(match.node)))]))
