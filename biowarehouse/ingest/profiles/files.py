"""Read a command's files, and join each table of features to its taxonomy."""

import re
from dataclasses import dataclass, replace
from pathlib import PurePath

from biowarehouse.errors import FormatError
from biowarehouse.formats import tables
from biowarehouse.formats.profiles.features import classify
from biowarehouse.formats.profiles.matrix import FeatureTaxonomy, Matrix
from biowarehouse.formats.profiles.reader import read_file
from biowarehouse.formats.profiles.recognition import format_of
from biowarehouse.ingest.bundles import SpooledFile
from biowarehouse.ingest.load import Load

_LEVEL = re.compile(r"(?i)level-(\d+)\.csv")


@dataclass(frozen=True)
class ProfileFile:
    file: SpooledFile
    matrix: Matrix
    notes: list[str]
    sheet: str | None = None  # The one that the user chose.

    @property
    def path(self) -> PurePath:
        return outer_path(self.file)

    @property
    def source(self) -> str:
        """What its samples belong to: a later version of this replaces them."""
        return f"{self.path} (sheet {self.sheet})" if self.sheet else str(self.path)


def outer_path(file: SpooledFile) -> PurePath:
    """A file's path as the user knows it: for a QIIME artifact's data, the artifact's."""
    return next((path for path in file.place.parents if path.suffix.lower() in (".qza", ".qzv")), file.place)


def read_files(load: Load) -> list[ProfileFile]:
    """The files that give samples. The others go to the load's problems, or to its notes if they may be anything."""
    tables_read, taxonomies = list[ProfileFile](), dict[SpooledFile, FeatureTaxonomy]()
    passed_over: list[str] = []

    def refuse(file: SpooledFile, reason: object, *, is_doubtful: bool) -> None:
        is_meant = file.was_named or (load.request.kind and not is_doubtful)
        (load.problems if is_meant else passed_over).append(f"{outer_path(file)}: {reason}")

    for file in _deepest_levels(sorted(load.files, key=lambda file: file.place)):
        member, notes = file.member(), list[str]()
        member.sheet = load.request.options.get("sheet")
        format = format_of(member, tables.first_rows(member))
        try:
            content = read_file(member, format, notes)
        except FormatError as error:
            refuse(file, error, is_doubtful=format is None)
            continue
        if isinstance(content, FeatureTaxonomy):
            taxonomies[file] = content
        else:
            tables_read.append(ProfileFile(file, content, notes, member.sheet))

    by_place: dict[PurePath, FeatureTaxonomy] = {file.place: taxonomy for file, taxonomy in taxonomies.items()}
    read, used = [], set()
    for table in tables_read:
        try:
            if table.matrix.may_be_features:
                matrix, place = classify(table.matrix, table.file.place, by_place, table.notes)
                used.add(place)
                table = replace(table, matrix=matrix)
            elif table.matrix.is_doubtful and not table.file.was_named:
                raise FormatError("its header does not say that it holds taxa; name the file itself to load it")
            read.append(table)
        except FormatError as error:
            refuse(table.file, error, is_doubtful=table.matrix.is_doubtful)
    for file, taxonomy in taxonomies.items():
        if file.place not in used and taxonomy.sizes:
            read.append(ProfileFile(file, taxonomy.sizes, ["without a .shared file, its sizes make one sample"]))
        elif file.place not in used and not load.problems:
            refuse(file, "a taxonomy has no abundances; give its feature table in the same command", is_doubtful=True)
    if not read and (load.request.kind or any(outer_path(file) != file.place for file in load.files)):
        load.problems += passed_over
    elif passed_over:
        load.notes.append(f"files that were not read as profiles: {len(passed_over):,} ({passed_over[0]})")
    return read


def _deepest_levels(files: list[SpooledFile]) -> list[SpooledFile]:
    """QIIME's barplot has the same samples once for each rank. Only the deepest table of a folder is read."""
    levels = {file: int(match[1]) for file in files if (match := _LEVEL.fullmatch(file.place.name))}
    deepest = {file.place.parent: file for file in sorted(levels, key=levels.__getitem__)}
    return [file for file in files if file not in levels or deepest[file.place.parent] is file]
