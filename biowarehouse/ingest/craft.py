"""The reader of a CRAFT release, packed or not."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

import pyarrow as pa

from biowarehouse.errors import FormatError
from biowarehouse.formats import craft, tables
from biowarehouse.formats.annotated import Annotated
from biowarehouse.formats.streams import members
from biowarehouse.ingest.annotation_counts import AnnotationCounts
from biowarehouse.ingest.bundles import SpooledFile
from biowarehouse.ingest.gold import GOLD_TABLES, parse_gold, parse_ontology
from biowarehouse.ingest.load import Load
from biowarehouse.ingest.tasks import Piece
from biowarehouse.store.schema import arrow_schema

_CONCEPT_FOLDERS = ("concept-annotation", "ontology-concepts")  # The second is release 3.0's.
_SET = rf"/(?:{'|'.join(_CONCEPT_FOLDERS)})/[^/]+/([^/]+)/"
_INSIDE = re.compile(
    r"/(articles/(ids|txt|nxml)|schema|\.knowtator2|(concept|structural|coreference)-annotation|ontology-concepts)/"
)
_RELEASE_FOLDER = re.compile(r"(?:^|/)CRAFT-v?\d[\d.]*(?=/[^/]+/)")
_TEXT = re.compile(r"/articles/txt/(\d{1,12})\.txt$")
_SPLIT = re.compile(r"/articles/ids/craft-ids-(train|dev|test)\.txt$")
_CONCEPTS = re.compile(rf"{_SET}(?:.*/)?knowtator[^/]*/(?:.*/)?(\d+)(?:\.txt)?(?:\.knowtator)?\.xml$")
_ONTOLOGY = re.compile(rf"{_SET}.*\.obo$")
_CONLLU = re.compile(r"/conllu/(\d+)\.conllu$")

Matches = dict[tuple[str, ...], SpooledFile]


def root_of(load: Load) -> str:
    """The top folder of the release that a file lies in, or "". A folder called articles is not enough of a sign."""
    member = load.member
    if release := _RELEASE_FOLDER.search(member.name):  # As GitHub packs it, with folders that vary by release.
        return f"{member.path}/{member.name[: release.end()]}"
    match = _INSIDE.search(load.source)
    if not match:
        return ""
    root = Path(load.source[: match.start()])
    is_craft = (
        load.request.kind == "craft"
        or "craft" in f"{root.name} {member.path.name if member.name else ''}".lower()
        or any((root / folder).is_dir() for folder in _CONCEPT_FOLDERS)
        or (member.name and _has_concept_files(member.path, load.digest))
    )
    return str(root) if is_craft else ""


@lru_cache(maxsize=1)
def _has_concept_files(archive: Path, digest: str) -> bool:
    """Look ahead in an archive whose name says nothing, since its texts may come before their annotations."""
    with suppress(OSError, FormatError), archive.open("rb") as file:
        return any(_CONCEPTS.search(f"/{name}") for name, _ in members(archive, file))
    return False


def read_craft(load: Load) -> Iterator[Piece]:
    """A release takes the place of any other. What is not read, such as its JATS copies, is named in the notes."""
    texts, concepts, splits, ontology_files, conllu = matches = [
        _matching(pattern, load.files) for pattern in (_TEXT, _CONCEPTS, _SPLIT, _ONTOLOGY, _CONLLU)
    ]
    if not texts or not concepts:
        raise FormatError("a CRAFT release needs articles/txt and concept-annotation; give its archive or top folder")
    load.replace_all("corpus:craft")
    counts, sets = AnnotationCounts(load), sorted({name for name, _ in concepts})
    load.notes.append(f"sets {', '.join(sets)}")
    _write_splits(load, sorted(pmid for (pmid,) in texts), splits)

    annotations: dict[str, dict[str, SpooledFile]] = defaultdict(dict)
    for (name, pmid), file in sorted(concepts.items()):
        annotations[pmid][name] = file
        if (pmid,) not in texts:
            counts.reject(
                "files of annotations without a text", f"{name}/{file.place.name}: add articles/txt/{pmid}.txt"
            )
    ontologies = {name: f"craft_{name}" for (name,) in ontology_files}
    for (name,), file in sorted(ontology_files.items()):  # First, so that the workers parse them meanwhile.
        yield Piece(partial(parse_ontology, file, ontologies[name], arrow_schema("ontology_terms")), file.size)
    schemas = {table: arrow_schema(table) for table in GOLD_TABLES}
    for (pmid,), file in sorted(texts.items()):
        doc_id, text = f"craft:{pmid}", tables.decode(file.read())
        annotated = _read_sets(doc_id, text, annotations[pmid], counts)
        parse = partial(parse_gold, schemas, doc_id, text, annotated, ontologies, conllu.get((pmid,)))
        yield Piece(parse, 20 * file.size)
        counts.used["documents"] += 1

    read = {file for matched in matches for file in matched.values()}
    unread = Counter(_describe(file, load.source) for file in load.files if file not in read)
    counts.unused.update({f"files in {folder}": count for folder, count in sorted(unread.items())})
    counts.finish()


def _matching(pattern: re.Pattern[str], files: list[SpooledFile]) -> Matches:
    """The files that match, keyed by the pattern's groups. Of several with one key, the shortest path wins."""
    ordered = sorted(files, key=lambda file: (-len(str(file.place)), file.place))
    return {match.groups(): file for file in ordered if (match := pattern.search(str(file.place)))}


def _describe(file: SpooledFile, root: str) -> str:
    """Where an unread file lies. A set's lists of classes are counted together, and its other files by set."""
    folders = str(file.place).removeprefix(root).strip("/").split("/")[:-1] or ["the top folder"]
    if folders[0] in _CONCEPT_FOLDERS:
        is_list = file.place.suffix in (".txt", ".md") and len(folders) <= 3
        return (
            f"{folders[0]} that list classes" if is_list else f"{'/'.join(folders[:3])} ending in {file.place.suffix}"
        )
    return "/".join(folders[:2])


def _write_splits(load: Load, pmids: list[str], files: Matches) -> None:
    splits = {pmid: split for (split,), file in files.items() for pmid in tables.decode(file.read()).split()}
    listed = [{"doc_id": f"craft:{pmid}", "pmid": int(pmid), "split": splits.get(pmid, "train")} for pmid in pmids]
    load.write("craft_splits", [pa.Table.from_pylist(listed)])
    if not files:
        load.notes.append("the release has no split files, so craft_train has every article and craft_test none")
    elif unlisted := set(pmids) - splits.keys():
        load.notes.append(f"{len(unlisted):,} articles are in no split file, and are put in craft_train")


def _read_sets(
    doc_id: str, text: str, files: Mapping[str, SpooledFile], counts: AnnotationCounts
) -> dict[str, Annotated]:
    sets = {}
    for name, file in files.items():
        try:
            craft.read_knowtator(file.member(), annotated := Annotated(doc_id, text))
        except FormatError as error:
            counts.reject("files of annotations that cannot be read", f"{name}/{file.place.name}, {error}")
        else:
            counts.add(annotated, name)
            sets[name] = annotated
    return sets
