"""Write runs to files that need no warehouse."""

from collections.abc import Sequence
from pathlib import Path

from biowarehouse.errors import SettingError, unknown
from biowarehouse.export.outputs import mark_archive
from biowarehouse.export.tables import export_tables
from biowarehouse.store.folder import replacing
from biowarehouse.store.snapshot import Snapshot


def _export_vectors(snapshot: Snapshot, names: Sequence[str], output: Path, format: str) -> None:
    from biowarehouse.formats.vectors import write_vectors
    from biowarehouse.models.embeddings.stored_vectors import StoredVectors

    if len(names) != 1:
        raise SettingError("A file of word vectors holds one run. Export them one at a time.")
    stored = StoredVectors(snapshot, names[0])
    with replacing(output) as draft, draft.open("wb") as file:
        write_vectors(file, stored.batches(), stored.count, stored.dim, binary=format == "word2vec-binary")


def _export_mentions(snapshot: Snapshot, names: Sequence[str], output: Path, format: str) -> list[str] | None:
    from biowarehouse.export.mentions import export_mentions  # It loads the formats, which tables do not need.

    return export_mentions(snapshot, names, output, format)


# Each format's writer, and the suffixes that imply it.
FORMATS = {
    "word2vec-text": (_export_vectors, (".txt", ".vec")),
    "word2vec-binary": (_export_vectors, (".bin",)),
    **{name: (export_tables, (f".{name}",)) for name in ("duckdb", "parquet", "csv", "tsv", "xlsx")},
    "bioc-xml": (_export_mentions, (".xml",)),
    "bioc-json": (_export_mentions, (".json",)),
    "pubtator": (_export_mentions, (".pubtator", ".pubtator.txt")),
    "brat": (_export_mentions, (".zip",)),
    "conll": (_export_mentions, (".conll",)),
}


def export(snapshot: Snapshot, names: Sequence[str], output: Path, format: str | None) -> list[str]:
    """Returns notes on anything that the format could not hold."""
    suffixes = {suffix: name for name, (_, listed) in FORMATS.items() for suffix in listed}
    fitting = [suffix for suffix in suffixes if output.name.lower().endswith(suffix)]
    if format is None and not fitting:
        raise SettingError(
            f"Cannot tell the format from {output.name!r}. End it in {', '.join(suffixes)}, or name one."
        )
    format = format or suffixes[max(fitting, key=len)]
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    notes = FORMATS[format][0](snapshot, names, output, format) or []
    if format == "brat" and output.is_file():
        mark_archive(output)
    return notes
