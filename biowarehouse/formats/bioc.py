"""BioC, as XML or JSON. Its offsets should count bytes but often count characters; both are read."""

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import Any
from xml.sax.saxutils import escape, quoteattr

from pygixml import XMLNode

from biowarehouse.errors import FormatError
from biowarehouse.formats import tables, xml
from biowarehouse.formats.annotated import Annotated, concept_ids, concept_type
from biowarehouse.formats.streams import BLOCK_BYTES, Member

Json = dict[str, Any]

MAX_JSON_BYTES = 32 << 20
_MAX_GAP = 10_000
_MAX_GAPS = 1_000_000  # In a document. Past this, each is one line feed.
_CONTINUATION = re.compile(rb"[\x80-\xbf]")
_CONCEPT_KEYS = re.compile(r"(?i)identifier|concept(_?id)?|cui|mesh|ncbi.*|.*_id|.*[a-z](?-i:ID)|id|goterm")


def is_bioc(root: str, head: str) -> bool:
    return root == "collection" or (
        head.lstrip().startswith(("{", "[")) and '"passages"' in head and '"offset"' in head
    )


def read(member: Member) -> Iterator[Annotated]:
    if xml.root_name(member):
        for source in xml.slices(member, ("document",)):
            documents, problems = source.read(lambda node: _document(_from_xml(node)))
            if problems:
                raise FormatError(problems[0])
            yield from documents
        return
    yield from map(_document, _json_documents(member))


def _json_documents(member: Member) -> Iterator[Json]:
    """Each object that has passages, however it is wrapped, without holding those before it."""
    import ijson

    stream, after = _MeteredJson(member), "at the start"
    opened: list[list[Any]] = [[[], None]]  # Each unfinished list or object, with its latest key.
    try:
        for event, value in ijson.basic_parse(stream, multiple_values=True, use_float=True):
            if event == "map_key":
                opened[-1][1] = value
            elif event in ("start_map", "start_array"):
                opened.append([{} if event == "start_map" else [], None])
                if len(opened) > xml.MAX_DEPTH:
                    raise FormatError(f"it nests past the limit of {xml.MAX_DEPTH} levels; flatten it")
            else:
                value = opened.pop()[0] if event in ("end_map", "end_array") else value
                holder, key = opened[-1]
                if event == "end_map" and ("passages" in value or (key is None and opened[-2:][0][1] == "documents")):
                    stream.n_bytes, after = 0, f"after document {value.get('id')}"
                    yield value
                elif key is None:
                    holder.append(value)
                else:
                    holder[key] = value
    except (ijson.JSONError, UnicodeError) as error:
        cause = " ".join(str(error).split("\n")[:2]).split()
        raise FormatError(f"{after}: not valid JSON ({' '.join(cause)}); repair it there") from error
    except FormatError as error:
        raise FormatError(f"{after}: {error}") from None


class _MeteredJson:
    """A file as UTF-8, with a count of the bytes since the last document."""

    def __init__(self, member: Member) -> None:
        self._stream, self.n_bytes = tables.as_utf8(member), 0

    def read(self, size: int) -> bytes:
        self.n_bytes += len(data := self._stream.read(size and BLOCK_BYTES))
        if self.n_bytes > MAX_JSON_BYTES:
            raise FormatError(f"a document exceeds the limit of {MAX_JSON_BYTES >> 20} MB; split it")
        return data


def _from_xml(node: XMLNode) -> Json:
    """The element as BioC JSON has it."""
    fields: Json = {"infons": {}}
    for child in node.children():
        if child.name == "infon":
            fields["infons"][child.attribute("key").value] = xml.raw_text(child)
        elif child.name == "location":
            fields.setdefault("locations", []).append({n: child.attribute(n).value for n in ("offset", "length")})
        elif child.name in ("passage", "sentence", "annotation"):
            fields.setdefault(f"{child.name}s", []).append(_from_xml(child))
        else:
            fields[child.name] = xml.raw_text(child)
    return fields


def _document(fields: Json) -> Annotated:
    try:
        readings = [_assemble(fields, encode) for encode in (str, str.encode)]
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        name = fields.get("id") if isinstance(fields, dict) else None
        raise FormatError(f"document {name}: a BioC field is missing or malformed ({error}); repair it") from error
    return min(readings, key=lambda document: len(document.mismatches))


def _assemble(fields: Json, encode: Callable[[str], str | bytes]) -> Annotated:
    """The document, if offsets count the units that `encode` gives. Gaps between passages become line feeds."""
    blocks = [
        block
        for passage in fields["passages"]
        for block in ([passage] if passage.get("text") else passage.get("sentences") or [])
    ]
    pieces, placed = list[str](), list[tuple[int, int, list[int]]]()
    end = size = n_gaps = 0
    for block in blocks:
        offset, text = int(block["offset"]), block.get("text") or ""
        gap = min(offset - end, _MAX_GAP if n_gaps < _MAX_GAPS else 1) if offset >= end else 1
        units = encode(text)
        inner = [] if isinstance(units, str) else [found.start() for found in _CONTINUATION.finditer(units)]
        pieces += "\n" * gap, text
        placed.append((offset, size + gap, inner))
        end, size, n_gaps = offset + len(units), size + gap + len(text), n_gaps + gap
    document = Annotated(str(fields["id"]).strip(), "".join(pieces))
    lowest = list(accumulate((start for start, _, _ in reversed(placed)), min))[::-1]  # Blocks may be out of order.

    def position(offset: int, is_end: bool) -> int:
        """By the last block that starts before the offset."""
        count = bisect_right(lowest, offset - is_end)
        start, shift, inner = placed[count - 1] if count else (0, 0, [])
        return shift + offset - start - bisect_left(inner, offset - start)

    holders = [
        fields,
        *fields["passages"],
        *(s for passage in fields["passages"] for s in passage.get("sentences") or []),
    ]
    for annotation in (found for holder in holders for found in holder.get("annotations") or []):
        places = [(int(place["offset"]), int(place["length"])) for place in annotation.get("locations") or []]
        spans = [(position(offset, False), position(offset + length, True)) for offset, length in places]
        infons = annotation.get("infons") or {}
        named = next((str(value) for key, value in infons.items() if value and _CONCEPT_KEYS.fullmatch(key)), "")
        for concept in concept_ids(named, str(infons.get("type") or "Concept")) if places else []:
            document.add(concept, spans, annotation.get("text") or None)
    return document


def _to_json(document: Annotated) -> Json:
    """A passage for each line, with offsets in bytes."""
    text, passages, at = document.text, [], (0, 0)
    mentions = sorted(enumerate(document.mentions, 1), key=lambda found: found[1].spans, reverse=True)
    for line in re.finditer(r"[^\n]+", text):
        at = line.start(), at[1] + len(text[at[0] : line.start()].encode())
        annotations = []
        while mentions and mentions[-1][1].spans[0][0] < line.end():
            number, (concept, spans) = mentions.pop()
            locations = [
                {"offset": at[1] + len(text[at[0] : start].encode()), "length": len(text[start:end].encode())}
                for start, end in spans
            ]
            infons = {"type": concept_type(concept), "identifier": concept}
            annotations.append(
                {"id": str(number), "infons": infons, "text": document.covered(spans), "locations": locations}
            )
        passages.append(
            {
                "infons": {},
                "offset": at[1],
                "text": line[0],
                "sentences": [],
                "annotations": annotations,
                "relations": [],
            }
        )
    return {"id": document.doc_id, "infons": {}, "passages": passages, "relations": []}


def write_json(documents: Iterable[Annotated]) -> Iterator[str]:
    yield '{"source": "biowarehouse", "date": "", "key": "", "infons": {}, "documents": ['
    for number, document in enumerate(documents):
        yield ("," if number else "") + "\n" + json.dumps(_to_json(document), ensure_ascii=False)
    yield "\n]}\n"


def write_xml(documents: Iterable[Annotated]) -> Iterator[str]:
    def text(value: str) -> str:
        return escape(re.sub("[\0-\x08\x0b\x0c\x0e-\x1f]", " ", value), {"\r": "&#13;"})

    yield '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n'
    yield "<collection><source>biowarehouse</source><date/><key/>\n"
    for document in map(_to_json, documents):
        yield f"<document><id>{text(document['id'])}</id>\n"
        for passage in document["passages"]:
            yield f"<passage><offset>{passage['offset']}</offset><text>{text(passage['text'])}</text>\n"
            for found in passage["annotations"]:
                yield f'<annotation id="{found["id"]}">'
                yield from (
                    f"<infon key={quoteattr(key)}>{text(value)}</infon>" for key, value in found["infons"].items()
                )
                yield from (f'<location offset="{at["offset"]}" length="{at["length"]}"/>' for at in found["locations"])
                yield f"<text>{text(found['text'])}</text></annotation>\n"
            yield "</passage>\n"
        yield "</document>\n"
    yield "</collection>\n"
