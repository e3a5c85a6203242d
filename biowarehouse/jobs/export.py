"""Write runs to files that need no warehouse."""

from collections.abc import Sequence
from pathlib import Path

from biowarehouse.errors import SettingError, unknown
from biowarehouse.formats.vectors import write_vectors
from biowarehouse.jobs.vectors import StoredVectors
from biowarehouse.store.folder import replacing
from biowarehouse.store.snapshot import Snapshot

_SUFFIXES = {".txt": "word2vec-text", ".vec": "word2vec-text", ".bin": "word2vec-binary"}
FORMATS = list(dict.fromkeys(_SUFFIXES.values()))


def export(snapshot: Snapshot, names: Sequence[str], output: Path, format: str | None) -> None:
    format = format or _SUFFIXES.get(output.suffix.lower())
    if format is None:
        raise SettingError(f"Cannot tell the format from {output.name!r}. End it in {', '.join(_SUFFIXES)}, or name one.")
    if format not in FORMATS:
        raise unknown("format", format, FORMATS)
    if len(names) != 1:
        raise SettingError("A file of word vectors holds one run. Export them one at a time.")
    stored = StoredVectors(snapshot, names[0])
    with replacing(output) as draft, draft.open("wb") as file:
        write_vectors(file, stored.batches(), stored.count, stored.dim, binary=format == "word2vec-binary")
