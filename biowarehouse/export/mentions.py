"""Export a run's mentions, or a set of annotations, with their texts: for curators, and for other tools."""

import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from biowarehouse.errors import SettingError
from biowarehouse.formats import bioc, brat, pubtator
from biowarehouse.formats.annotated import Annotated, Argument, Entity, Mention, Relation, Spans
from biowarehouse.models.tagging.annotation_data import load_texts
from biowarehouse.models.tagging.arrays import iob
from biowarehouse.runs import run_table
from biowarehouse.store.connection import column, rows, value
from biowarehouse.store.folder import replacing
from biowarehouse.store.quoting import literal
from biowarehouse.store.snapshot import Snapshot

_DOCUMENTS_A_BATCH = 500
_WRITERS = {"bioc-xml": bioc.write_xml, "bioc-json": bioc.write_json}
_RELATIONS = """SELECT doc_id, relation_number, relation, arguments, attributes
FROM annotated_relations WHERE list_contains(?::VARCHAR[], annotation_set)"""


def export_mentions(snapshot: Snapshot, names: Sequence[str], output: Path, format: str) -> list[str]:
    """Several names share one file, with each document once."""
    losses: Counter[str] = Counter()
    documents = _documents(snapshot, names)
    texts = (text for text, _ in documents)
    if format == "brat":
        _write_brat(texts, output, losses)
    else:
        if format == "conll":
            lines = _conll(documents, losses)
        else:
            lines = pubtator.write(texts, losses) if format == "pubtator" else _WRITERS[format](texts)
        with replacing(output) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            file.writelines(lines)
    return [f"{format} cannot hold {count:,} {what}." for what, count in losses.items() if count]


def _documents(snapshot: Snapshot, names: Sequence[str]) -> Iterator[tuple[Annotated, iob.Tokens]]:
    db, sources, found, sets = snapshot.db, [], [], []
    for name in names:
        if name.lower() not in run_table.all_runs(snapshot) and value(
            db, "FROM annotation_sets WHERE annotation_set = ?", name
        ):
            tables, key = ("annotated_documents", "annotations"), f"annotation_set = {literal(name)}"
            mention_type = "mention_type"
            sets.append(name)
        else:
            run = run_table.finished(snapshot, name)
            tables, key = ("run_inputs", "mentions"), f"run = {literal(run['run'])}"
            mention_type = "NULL::VARCHAR"
            if not value(db, f"FROM mentions WHERE {key} LIMIT 1"):
                raise SettingError(f"Run {name!r} has no mentions. Name a tagging run, or a set of annotations.")
            if value(
                db, f"SELECT doc_id FROM run_inputs ANTI JOIN stored.current_records USING (doc_id, digest) WHERE {key}"
            ):
                raise SettingError(
                    f"Texts that run {name!r} tagged have changed, so its offsets do not hold. Predict again."
                )
        sources.append(f"SELECT doc_id FROM {tables[0]} WHERE {key}")
        found.append(f"SELECT doc_id, concept_id, spans, {mention_type} AS mention_type FROM {tables[1]} WHERE {key}")
    doc_ids = column(db, f"SELECT DISTINCT doc_id FROM ({' UNION ALL '.join(sources)}) ORDER BY 1")
    for at in range(0, len(doc_ids), _DOCUMENTS_A_BATCH):
        among = f"doc_id IN ({', '.join(map(literal, doc_ids[at : at + _DOCUMENTS_A_BATCH]))})"
        texts = load_texts(db, f"FROM documents WHERE {among}")
        mentions = f"SELECT DISTINCT * FROM ({' UNION ALL '.join(found)}) WHERE {among} ORDER BY spans, concept_id, 4"
        for doc_id, concept, spans, mention_type in rows(db, mentions):
            texts[doc_id][0].keep(Mention(concept, _spans(spans)), mention_type)
        for doc_id, number, relation, arguments, attributes in rows(db, f"{_RELATIONS} AND {among} ORDER BY 2", sets):
            named = tuple((attribute["name"], attribute["value"]) for attribute in attributes)
            if doc_id in texts:  # A document without any text is not written.
                texts[doc_id][0].relations[number] = Relation(relation, tuple(map(_argument, arguments)), named)
        yield from texts.values()


def _spans(stored: Iterable[Mapping[str, int]] | None) -> Spans:
    return tuple((span["start_char"], span["end_char"]) for span in stored or ())


def _argument(stored: Mapping[str, Any]) -> Argument:
    if stored["relation_number"]:
        return Argument(stored["role"], stored["relation_number"])
    return Argument(
        stored["role"], Entity(tuple(stored["concept_ids"]), stored["mention_type"], _spans(stored["spans"]))
    )


def _conll(documents: Iterable[tuple[Annotated, iob.Tokens]], losses: Counter[str]) -> Iterator[str]:
    """Word, start, end and IOB tag, with a blank line after each sentence."""
    for text, tokens in documents:
        tags, lost = iob.encode(tokens, text.mentions)
        losses.update({f"mentions exactly: {cause}": count for cause, count in lost.items()})
        losses["relations"] += len(text.relations)
        yield f"# doc_id = {' '.join(text.doc_id.split())}\n"
        for first, last in tokens.sentences():
            yield from (
                f"{tokens.words[i]}\t{tokens.starts[i]}\t{tokens.ends[i]}\t{tags[i]}\n" for i in range(first, last)
            )
            yield "\n"


def _write_brat(documents: Iterable[Annotated], output: Path, losses: Counter[str]) -> None:
    """As a zip file, or as a folder."""

    def files() -> Iterator[tuple[str, str]]:
        writer = brat.Writer(losses)
        for document in documents:
            name = quote(document.doc_id, safe="")
            yield from ((f"{name}.txt", document.text), (f"{name}.ann", writer.annotations(document)))
        yield "annotation.conf", writer.configuration()

    if output.suffix.lower() == ".zip":
        with replacing(output) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files():
                archive.writestr(name, content)
    else:
        _fill_folder(output, files())


def _fill_folder(folder: Path, files: Iterable[tuple[str, str]]) -> None:
    """Only a new or empty one, since another may hold a curator's work. A failure removes just what it wrote."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SettingError(f"{folder} exists, and may hold corrections. Export to a new folder.")
    try:
        with ExitStack() as undo:
            if not folder.exists():
                folder.mkdir()
                undo.callback(_remove_if_empty, folder)
            for name, content in files:
                with (folder / name).open("xb") as file:  # Even a file that has appeared since is not replaced.
                    undo.callback((folder / name).unlink, missing_ok=True)
                    file.write(content.encode())
            undo.pop_all()
    except OSError as error:
        raise SettingError(
            f"Cannot write {error.filename or folder}: {error.strerror}. Choose another place."
        ) from error


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
