"""The reader of a CRAFT release, packed or not."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

import pyarrow as pa

from biowarehouse.errors import FormatError
from biowarehouse.formats import craft, obo, tables
from biowarehouse.formats.annotated import Annotated
from biowarehouse.formats.streams import members
from biowarehouse.ingest.annotation_counts import AnnotationCounts
from biowarehouse.ingest.bundles import Gathered
from biowarehouse.ingest.gold import parse_gold
from biowarehouse.ingest.load import Load
from biowarehouse.ingest.tasks import Parsed, Piece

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

Matches = dict[tuple[str, ...], Gathered]


def root_of(load: Load) -> str:
    """The folder of the release that a file lies in, or an empty text. Others have folders called articles too."""
    member = load.member
    if release := _RELEASE_FOLDER.search(member.name):  # As GitHub packs it, with folders that vary by release.
        return f"{member.path}/{member.name[: release.end()]}"
    found = _INSIDE.search(load.source)
    if not found:
        return ""
    root = Path(load.source[: found.start()])
    is_craft = (
        load.request.kind == "craft"
        or "craft" in f"{root.name} {member.path.name if member.name else ''}".lower()
        or any((root / folder).is_dir() for folder in _CONCEPT_FOLDERS)
        or (member.name and _packs_concepts(member.path, load.digest))
    )
    return str(root) if is_craft else ""


@lru_cache(maxsize=1)
def _packs_concepts(archive: Path, digest: str) -> bool:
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

    annotations: dict[str, dict[str, Gathered]] = defaultdict(dict)
    for (name, pmid), file in sorted(concepts.items()):
        annotations[pmid][name] = file
        if (pmid,) not in texts:
            counts.reject(
                "files of annotations without a text", f"{name}/{file.place.name}: add articles/txt/{pmid}.txt"
            )
    ontologies = {name: f"craft_{name}" for (name,) in ontology_files}
    for (name,), file in sorted(ontology_files.items()):  # First, so that the workers parse them meanwhile.
        yield Piece(partial(_parse_ontology, file, ontologies[name]), file.size)
    for (pmid,), file in sorted(texts.items()):
        doc_id, text = f"craft:{pmid}", tables.decode(file.read())
        annotated = _read_sets(doc_id, text, annotations[pmid], counts)
        yield Piece(partial(_parse_article, doc_id, text, annotated, ontologies, conllu.get((pmid,))), 20 * file.size)
        counts.used["documents"] += 1

    read = {file for matched in matches for file in matched.values()}
    unread = Counter(_describe(file, load.source) for file in load.files if file not in read)
    counts.unused.update({f"files in {folder}": count for folder, count in sorted(unread.items())})
    counts.finish()


def _matching(pattern: re.Pattern[str], files: list[Gathered]) -> Matches:
    """By the pattern's groups. Of several forms of one thing, that with the shortest path is the plain one."""
    ordered = sorted(files, key=lambda file: (-len(str(file.place)), file.place))
    return {found.groups(): file for file in ordered if (found := pattern.search(str(file.place)))}


def _describe(file: Gathered, root: str) -> str:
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


def _read_sets(doc_id: str, text: str, files: Mapping[str, Gathered], counts: AnnotationCounts) -> dict[str, Annotated]:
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


def _parse_ontology(file: Gathered, name: str) -> Parsed:
    ontology = obo.read_terms(tables.lines(file.member()), name)
    problems = [f"{file.place.name}, {problem}" for problem in ontology.problems]
    return Parsed(tables={"ontology_terms": ontology.terms}, problems=problems)


def _parse_article(
    doc_id: str, text: str, sets: Mapping[str, Annotated], ontologies: Mapping[str, str], conllu: Gathered | None
) -> Parsed:
    return parse_gold(doc_id, text, sets, ontologies, tables.decode(conllu.read()) if conllu else "")
