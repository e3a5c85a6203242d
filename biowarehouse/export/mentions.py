"""Export a run's mentions, or a set of annotations, with their texts: for curators, and for other tools."""

import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from biowarehouse.export.annotated_documents import annotated_documents
from biowarehouse.export.folders import fill_folder
from biowarehouse.formats import bioc, brat, pubtator
from biowarehouse.formats.annotated import Annotated
from biowarehouse.models.tagging.arrays import iob
from biowarehouse.store.folder import replacing
from biowarehouse.store.snapshot import Snapshot

_WRITERS = {"bioc-xml": bioc.write_xml, "bioc-json": bioc.write_json}


def export_mentions(snapshot: Snapshot, names: Sequence[str], output: Path, format: str) -> list[str]:
    """Write all of `names` to one output, and return notes on what its format could not hold."""
    losses: Counter[str] = Counter()
    documents = annotated_documents(snapshot, names)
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
    """Write a zip file if the output's name ends in .zip, and else a folder."""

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
        fill_folder(output, files())
