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
from biowarehouse.formats import bioc_infons, tables, xml
from biowarehouse.formats.annotated import Annotated
from biowarehouse.formats.standoff import Key, Standoff, StatedMention
from biowarehouse.formats.streams import BLOCK_BYTES, Member

Json = dict[str, Any]

MAX_JSON_BYTES = 32 << 20
_MAX_GAP = 10_000
_MAX_GAPS = 1_000_000  # In a document. Past this, each is one line feed.
_CONTINUATION = re.compile(rb"[\x80-\xbf]")
_IN_BYTES = {"offset_unit": "bytes"}  # Among a document's infons, as we write them.
_MALFORMED = (KeyError, TypeError, ValueError, AttributeError, OverflowError)


def is_bioc(root: str, head: str) -> bool:
    return root == "collection" or (
        head.lstrip().startswith(("{", "[")) and '"passages"' in head and '"offset"' in head
    )


def read(member: Member) -> Iterator[Annotated | FormatError]:
    """Each document, or the reason why it cannot be read."""
    if xml.root_name(member):
        for source in xml.slices(member, ("document",)):
            documents, problems = source.read(lambda node: _document(_from_xml(node)))
            yield from documents
            yield from map(FormatError, problems)
        return
    for fields in _json_documents(member):
        try:
            yield _document(fields)
        except FormatError as error:
            yield error


def _json_documents(member: Member) -> Iterator[Json]:
    """Each object that has passages, however it is wrapped, without holding those before it."""
    import ijson

    stream, after = _SizeLimitedJson(member), "at the start"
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


class _SizeLimitedJson:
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
    fields: Json = {"infons": {}, "id": node.attribute("id").value}
    for child in node.children():
        if child.name == "infon":
            fields["infons"][child.attribute("key").value] = xml.raw_text(child)
        elif child.name == "location":
            fields.setdefault("locations", []).append({n: child.attribute(n).value for n in ("offset", "length")})
        elif child.name == "node":
            fields.setdefault("nodes", []).append({n: child.attribute(n).value for n in ("refid", "role")})
        elif child.name in ("passage", "sentence", "annotation", "relation"):
            fields.setdefault(f"{child.name}s", []).append(_from_xml(child))
        else:
            fields[child.name] = xml.raw_text(child)
    return fields


def _document(fields: Json) -> Annotated:
    try:
        candidates = [_assemble(fields, encode) for encode in (str, str.encode)]
        if _IN_BYTES.items() <= (fields.get("infons") or {}).items():  # Of two that fit, the first is taken.
            candidates.reverse()
    except _MALFORMED as error:
        name = fields.get("id") if isinstance(fields, dict) else None
        raise FormatError(f"document {name}: a BioC field is missing or malformed ({error}); repair it") from error
    return min(candidates, key=lambda document: document.offset_errors)


def _assemble(fields: Json, encode: Callable[[str], str | bytes]) -> Annotated:
    """The document, if offsets count the units that `encode` gives. Gaps between passages become line feeds."""
    if fields["id"] is None:
        raise KeyError("id")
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
        continuation_bytes = (
            [] if isinstance(units, str) else [match.start() for match in _CONTINUATION.finditer(units)]
        )
        pieces += "\n" * gap, text
        placed.append((offset, size + gap, continuation_bytes))
        end, size, n_gaps = offset + len(units), size + gap + len(text), n_gaps + gap
    lowest = list(accumulate((start for start, _, _ in reversed(placed)), min))[::-1]  # Blocks may be out of order.

    def position(offset: int, is_end: bool) -> int:
        """The position in the assembled text, counted from the last block that starts before the offset."""
        count = bisect_right(lowest, offset - is_end)
        start, shift, continuation_bytes = placed[count - 1] if count else (0, 0, [])
        return shift + offset - start - bisect_left(continuation_bytes, offset - start)

    return _standoff(fields, position).annotate(str(fields["id"]).strip(), "".join(pieces))


def _standoff(fields: Json, position: Callable[[int, bool], int]) -> Standoff:
    """The annotations and relations of a document, its passages and their sentences."""
    sentences = [sentence for passage in fields["passages"] for sentence in passage.get("sentences") or []]
    standoff = Standoff()

    def read_annotation(key: Key, annotation: Json) -> None:
        places = [(int(place["offset"]), int(place["length"])) for place in annotation.get("locations") or []]
        spans = tuple((position(offset, False), position(offset + length, True)) for offset, length in places)
        concepts, mention_type = bioc_infons.read_concepts(annotation.get("infons") or {})
        if spans:
            quoted = str(annotation.get("text") or "") or None
            standoff.mentions.append(StatedMention(key, concepts, mention_type, spans, quoted))
        else:
            standoff.unused["annotations with no place in the text"] += 1
            standoff.unplaced[key] = StatedMention(key, concepts, mention_type, (), None).entity

    def read_relation(key: Key, relation: Json) -> None:
        if (stated := bioc_infons.read_relation(key, relation)).arguments:
            standoff.relations.append(stated)
        else:
            standoff.unused["relations with no nodes, and no infons such as entity1"] += 1

    for scope, holder in enumerate([fields, *fields["passages"], *sentences]):
        for name, read_one in (("annotation", read_annotation), ("relation", read_relation)):
            for number, element in enumerate(holder.get(f"{name}s") or [], 1):
                key = Key(scope, str(element.get("id") if isinstance(element, dict) else number))
                try:
                    read_one(key, element)
                except _MALFORMED as error:
                    standoff.problems.append(f"{name} {key.id}: a field is missing or malformed ({error}); repair it")
    standoff.drop_layout()
    return standoff


def _to_json(document: Annotated) -> Json:
    """A passage for each line, with offsets in bytes."""
    text, passages, at = document.text, [], (0, 0)
    numbers = document.numbered_entities()
    waiting = list(reversed(numbers))
    for line in re.finditer(r"[^\n]+", text):
        at = line.start(), at[1] + len(text[at[0] : line.start()].encode())
        annotations = []
        while waiting and waiting[-1].spans[0][0] <= line.end():
            entity = waiting.pop()
            locations = [
                {"offset": at[1] + _signed_bytes(text, at[0], start), "length": len(text[start:end].encode())}
                for start, end in entity.spans
            ]
            infons = {"type": entity.written_type, "identifier": ";".join(entity.concept_ids)}
            quoted = document.covered(entity.spans)
            annotations.append({"id": str(numbers[entity]), "infons": infons, "text": quoted, "locations": locations})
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
    relations = [bioc_infons.write_relation(*numbered, numbers) for numbered in document.relations.items()]
    return {"id": document.doc_id, "infons": _IN_BYTES, "passages": passages, "relations": relations}


def _signed_bytes(text: str, origin: int, at: int) -> int:
    """A mention may start in the blank lines before its passage."""
    return len(text[origin:at].encode()) if at >= origin else at - origin


def write_json(documents: Iterable[Annotated]) -> Iterator[str]:
    yield '{"source": "biowarehouse", "date": "", "key": "", "infons": {}, "documents": ['
    for number, document in enumerate(documents):
        yield ("," if number else "") + "\n" + json.dumps(_to_json(document), ensure_ascii=False)
    yield "\n]}\n"


def write_xml(documents: Iterable[Annotated]) -> Iterator[str]:
    def text(value: str) -> str:
        return escape(re.sub("[\0-\x08\x0b\x0c\x0e-\x1f]", " ", value), {"\r": "&#13;"})

    def infons(element: Json) -> Iterator[str]:
        return (f"<infon key={quoteattr(key)}>{text(value)}</infon>" for key, value in element["infons"].items())

    yield '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE collection SYSTEM "BioC.dtd">\n'
    yield "<collection><source>biowarehouse</source><date/><key/>\n"
    for document in map(_to_json, documents):
        yield f"<document><id>{text(document['id'])}</id>\n"
        yield from infons(document)
        for passage in document["passages"]:
            yield f"<passage><offset>{passage['offset']}</offset><text>{text(passage['text'])}</text>\n"
            for annotation in passage["annotations"]:
                yield f'<annotation id="{annotation["id"]}">'
                yield from infons(annotation)
                yield from (
                    f'<location offset="{at["offset"]}" length="{at["length"]}"/>' for at in annotation["locations"]
                )
                yield f"<text>{text(annotation['text'])}</text></annotation>\n"
            yield "</passage>\n"
        for relation in document["relations"]:
            yield f'<relation id="{relation["id"]}">'
            yield from infons(relation)
            yield from (f'<node refid="{node["refid"]}" role={quoteattr(node["role"])}/>' for node in relation["nodes"])
            yield "</relation>\n"
        yield "</document>\n"
    yield "</collection>\n"
