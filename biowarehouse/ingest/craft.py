"""The reader of a CRAFT release, packed or not."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

import pyarrow as pa

from biowarehouse.errors import FormatError
from biowarehouse.formats import craft, obo, tables
from biowarehouse.formats.annotated import Annotated
from biowarehouse.ingest.bundles import Gathered
from biowarehouse.ingest.gold import parse_gold
from biowarehouse.ingest.load import Load
from biowarehouse.ingest.tasks import Parsed, Piece

_INSIDE = re.compile(r"/(articles/(ids|txt|nxml)|schema|(concept|structural|coreference)-annotation)/")
_TEXT = re.compile(r"/articles/txt/(\d{1,12})\.txt$")
_SPLIT = re.compile(r"/articles/ids/craft-ids-(train|dev|test)\.txt$")
_CONCEPTS = re.compile(r"/concept-annotation/[^/]+/([^/]+)/knowtator/(\d+)\.txt\.knowtator\.xml$")
_ONTOLOGY = re.compile(r"/concept-annotation/[^/]+/([^/]+)/.*\.obo$")
_CONLLU = re.compile(r"/conllu/(\d+)\.conllu$")


def root_of(load: Load) -> str:
    """The folder of the release that a file lies in, or an empty text. Others have folders called articles too."""
    found = _INSIDE.search(load.source)
    if not found:
        return ""
    root = Path(load.source[: found.start()])
    is_named = "craft" in f"{root.name} {load.member.path.name if load.member.name else ''}".lower()
    return str(root) if is_named or load.request.kind == "craft" or (root / "concept-annotation").is_dir() else ""


def read_craft(load: Load) -> Iterator[Piece]:
    """A release takes the place of any other. Its JATS copies of the articles are not read."""

    def matching(pattern: re.Pattern[str]) -> dict[tuple[str, ...], Gathered]:
        return {found.groups(): file for file in load.files if (found := pattern.search(str(file.place)))}

    texts, conllu = matching(_TEXT), matching(_CONLLU)
    annotations: dict[str, dict[str, Gathered]] = defaultdict(dict)
    for (name, pmid), file in sorted(matching(_CONCEPTS).items()):
        annotations[pmid][name] = file
    if not texts or not annotations:
        raise FormatError("a CRAFT release needs articles/txt and concept-annotation; give its archive or top folder")
    load.replace_all("corpus:craft")
    splits = {pmid: split for (split,), file in matching(_SPLIT).items() for pmid in tables.decode(file.read()).split()}
    listed = [
        {"doc_id": f"craft:{pmid}", "pmid": int(pmid), "split": splits.get(pmid, "train")} for (pmid,) in sorted(texts)
    ]
    load.write("craft_splits", [pa.Table.from_pylist(listed)])

    ontologies = {name: f"craft_{name}" for (name,) in matching(_ONTOLOGY)}
    for (pmid,), file in sorted(texts.items()):
        article = partial(_parse_article, f"craft:{pmid}", file, annotations[pmid], ontologies, conllu.get((pmid,)))
        yield Piece(article, 20 * file.size)
    for (name,), file in sorted(matching(_ONTOLOGY).items()):
        yield Piece(partial(_parse_ontology, file, ontologies[name]), file.size)


def _parse_ontology(file: Gathered, name: str) -> Parsed:
    return Parsed(tables={"ontology_terms": obo.read_terms(tables.lines(file.member()), name)})


def _parse_article(
    doc_id: str,
    file: Gathered,
    annotations: Mapping[str, Gathered],
    ontologies: Mapping[str, str],
    conllu: Gathered | None,
) -> Parsed:
    text, sets, problems = tables.decode(file.read()), {}, []
    for name, knowtator in annotations.items():
        try:
            craft.read_knowtator(knowtator.member(), annotated := Annotated(doc_id, text))
            sets[name] = annotated
        except FormatError as error:
            problems.append(f"{name}/{knowtator.place.name}, {error}")
    parsed = parse_gold(doc_id, text, sets, ontologies, tables.decode(conllu.read()) if conllu else "")
    parsed.problems += problems
    return parsed
