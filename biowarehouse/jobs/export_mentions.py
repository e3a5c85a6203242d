"""Export a run's mentions, or a set of annotations, with their texts: for curators, and for other tools."""

import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from biowarehouse.errors import SettingError
from biowarehouse.formats import bioc, brat, pubtator
from biowarehouse.formats.annotated import Annotated, concept_type
from biowarehouse.jobs import runs
from biowarehouse.jobs.annotation_data import load_mentions, load_texts
from biowarehouse.store.connection import column, value
from biowarehouse.store.folder import replacing
from biowarehouse.store.quoting import literal
from biowarehouse.store.snapshot import Snapshot
from biowarehouse.tagging import iob

_DOCUMENTS_A_BATCH = 500
_WRITERS = {"bioc-xml": bioc.write_xml, "bioc-json": bioc.write_json, "pubtator": pubtator.write}


def export_mentions(snapshot: Snapshot, names: Sequence[str], output: Path, format: str) -> list[str]:
    """Several names share one file, with each document once."""
    losses: Counter[str] = Counter()
    documents = _documents(snapshot, names)

    def texts() -> Iterator[Annotated]:
        for text, _ in documents:
            if format == "pubtator":
                losses["discontinuous"] += sum(len(mention.spans) > 1 for mention in text.mentions)
            yield text

    if format == "brat":
        _write_brat(texts(), output)
    else:
        with replacing(output) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            file.writelines(_conll(documents, losses) if format == "conll" else _WRITERS[format](texts()))
    return [f"{format} cannot hold {count:,} mentions exactly: {cause}." for cause, count in losses.items() if count]


def _documents(snapshot: Snapshot, names: Sequence[str]) -> Iterator[tuple[Annotated, iob.Tokens]]:
    db, sources, found = snapshot.db, [], []
    for name in names:
        if name.lower() not in runs.all_runs(snapshot) and value(
            db, "FROM annotation_sets WHERE annotation_set = ?", name
        ):
            tables, key = ("annotated_documents", "annotations"), f"annotation_set = {literal(name)}"
        else:
            run = runs.finished(snapshot, name)
            tables, key = ("run_inputs", "mentions"), f"run = {literal(run['run'])}"
            if not value(db, f"FROM mentions WHERE {key} LIMIT 1"):
                raise SettingError(f"Run {name!r} has no mentions. Name a tagging run, or a set of annotations.")
            if value(
                db, f"SELECT doc_id FROM run_inputs ANTI JOIN stored.current_records USING (doc_id, digest) WHERE {key}"
            ):
                raise SettingError(
                    f"Texts that run {name!r} tagged have changed, so its offsets do not hold. Predict again."
                )
        sources.append(f"SELECT doc_id FROM {tables[0]} WHERE {key}")
        found.append(f"SELECT doc_id, concept_id, spans FROM {tables[1]} WHERE {key}")
    doc_ids = column(db, f"SELECT DISTINCT doc_id FROM ({' UNION ALL '.join(sources)}) ORDER BY 1")
    for at in range(0, len(doc_ids), _DOCUMENTS_A_BATCH):
        among = f"doc_id IN ({', '.join(map(literal, doc_ids[at : at + _DOCUMENTS_A_BATCH]))})"
        mentions = load_mentions(db, f"FROM ({' UNION ALL '.join(found)}) WHERE {among}")
        for doc_id, (text, tokens) in load_texts(db, f"FROM documents WHERE {among}").items():
            text.mentions = mentions.get(doc_id, [])
            yield text, tokens


def _conll(documents: Iterable[tuple[Annotated, iob.Tokens]], losses: Counter[str]) -> Iterator[str]:
    """Word, start, end and IOB tag, with a blank line after each sentence."""
    for text, tokens in documents:
        tags, lost = iob.encode(tokens, text.mentions)
        losses.update(lost)
        yield f"# doc_id = {' '.join(text.doc_id.split())}\n"
        for first, last in tokens.sentences():
            yield from (
                f"{tokens.words[i]}\t{tokens.starts[i]}\t{tokens.ends[i]}\t{tags[i]}\n" for i in range(first, last)
            )
            yield "\n"


def _write_brat(documents: Iterable[Annotated], output: Path) -> None:
    """As a zip file; or as a new folder, since an existing one may hold a curator's work."""

    def files() -> Iterator[tuple[str, str]]:
        types = set()
        for document in documents:
            name = quote(document.doc_id, safe="")
            types |= {concept_type(mention.concept_id) for mention in document.mentions}
            yield from ((f"{name}.txt", document.text), (f"{name}.ann", brat.write(document)))
        yield (
            "annotation.conf",
            "\n".join(["[entities]", *sorted(types), "[relations]", "[events]", "[attributes]", ""]),
        )

    if output.suffix.lower() == ".zip":
        with replacing(output) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files():
                archive.writestr(name, content)
        return
    if output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise SettingError(f"{output} exists, and may hold corrections. Export to a new folder.")
    output.mkdir(exist_ok=True)
    for name, content in files():
        (output / name).write_bytes(content.encode())
