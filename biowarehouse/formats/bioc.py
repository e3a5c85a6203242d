"""BioC, as XML or JSON. Its offsets should count bytes but often count characters; both are read."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any
from xml.sax.saxutils import escape, quoteattr

from pygixml import XMLNode

from biowarehouse.errors import FormatError
from biowarehouse.formats import xml
from biowarehouse.formats.annotated import Annotated, concept_ids, concept_type
from biowarehouse.formats.streams import Member

Json = dict[str, Any]

MAX_JSON_BYTES = 1 << 30
_MAX_GAP = 10_000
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
    data = member.read(MAX_JSON_BYTES)
    if len(data) == MAX_JSON_BYTES:
        raise FormatError("BioC JSON is read whole, up to a limit of 1 GB; split the file, or use XML")
    try:
        content = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise FormatError(f"not valid JSON ({error}); repair it there") from error
    for collection in content if isinstance(content, list) else [content]:
        wrapped = isinstance(collection, dict) and (collection.get("documents") or collection.get("PubTator3"))
        yield from map(_document, wrapped if isinstance(wrapped, list) else [collection])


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
    except (KeyError, TypeError, ValueError, AttributeError) as error:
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
    document, placed, end = Annotated(str(fields["id"]).strip(), ""), [], 0
    for block in blocks:
        offset, text = int(block["offset"]), block.get("text") or ""
        document.text += "\n" * (min(offset - end, _MAX_GAP) if offset >= end else 1)
        placed.append((offset, len(document.text), encode(text)))
        document.text += text
        end = offset + len(placed[-1][2])

    def position(offset: int, is_end: bool) -> int:
        start, shift, units = next((p for p in reversed(placed) if p[0] + is_end <= offset), (0, 0, ""))
        before = units[: offset - start]
        beyond = offset - start - len(before)
        return shift + beyond + len(before.decode(errors="replace") if isinstance(before, bytes) else before)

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
        for concept in concept_ids(named, infons.get("type") or "Concept") if places else []:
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
