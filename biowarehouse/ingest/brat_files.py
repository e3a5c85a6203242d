"""Which files are brat's or BioNLP's, and which of them belong to one document."""

import os
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from urllib.parse import unquote

from biowarehouse.errors import FormatError
from biowarehouse.formats import brat, tables
from biowarehouse.formats.standoff import Standoff
from biowarehouse.formats.streams import Member
from biowarehouse.ingest.bundles import SpooledFile

TEXT = ".txt"


@dataclass
class BratDocument:
    """One document's files, whose paths differ only in their suffix."""

    place: PurePath  # The path of one of its annotation files.
    files: dict[str, SpooledFile] = field(default_factory=dict)  # By suffix, in lower case.

    @property
    def doc_id(self) -> str:
        return unquote(self.place.stem)

    @property
    def annotation_suffixes(self) -> list[str]:
        return [suffix for suffix in brat.SUFFIXES if suffix in self.files]

    def standoff(self) -> Standoff:
        """BioNLP's answers refer to the given mentions, so those are read even if the user named only the answers."""
        wanted = {*self.files, brat.GIVEN} if brat.ANSWERS in self.files else self.files
        contents = {
            self.place.with_suffix(suffix).name: self._read(suffix) for suffix in brat.SUFFIXES if suffix in wanted
        }
        return brat.read({name: content for name, content in contents.items() if content})

    def text(self) -> str:
        text = self._read(TEXT)
        if text is None:
            raise FormatError("no .txt file lies beside it; for a system's output, use --as predictions")
        return text

    def _read(self, suffix: str) -> str | None:
        if suffix in self.files:
            return tables.decode(self.files[suffix].read())
        if path := beside(self.place, suffix):
            with path.open("rb") as stream:
                return tables.decode(Member(path, "", stream).whole())
        return None


def beside(place: PurePath, suffix: str) -> Path | None:
    """The file on disk that differs only in its suffix, of either case."""
    return next(filter(os.path.isfile, map(Path(place).with_suffix, (suffix, suffix.upper()))), None)


def by_document(files: list[SpooledFile]) -> tuple[list[BratDocument], list[str]]:
    """The documents that have annotation files, in order; and the names of the files that belong to none."""
    grouped: dict[PurePath, dict[str, SpooledFile]] = defaultdict(dict)
    for file in sorted(files, key=lambda file: file.place):
        grouped[file.place.with_suffix("")][file.place.suffix.lower()] = file
    documents, others = [], []
    for by_suffix in grouped.values():
        annotations = [file for suffix, file in by_suffix.items() if suffix in brat.SUFFIXES]
        if annotations:
            documents.append(BratDocument(annotations[0].place, by_suffix))
        others += [
            file.place.name
            for suffix, file in by_suffix.items()
            if not annotations or suffix not in (TEXT, *brat.SUFFIXES)
        ]
    return documents, others
