"""Add a command's samples to their profiles. A profile is written again whole, with the earlier samples that stay."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path, PurePath

import numpy as np
import pyarrow as pa

from biowarehouse import sql_files
from biowarehouse.errors import FormatError
from biowarehouse.formats.profiles.matrix import Taxon
from biowarehouse.ingest.claims import AlreadyLoadedError
from biowarehouse.ingest.load import Load
from biowarehouse.ingest.profiles.files import ProfileFile, read_files
from biowarehouse.ingest.profiles.naming import by_profile, folder_of
from biowarehouse.ingest.profiles.samples import Sample, read_samples
from biowarehouse.store.connection import rows, value
from biowarehouse.store.schema import arrow_schema

_CELLS_PER_GROUP = 1 << 18


def store_profiles(load: Load) -> None:
    profiles = by_profile(files, load.request.name) if (files := read_files(load)) else {}
    load.request.begin_rebuilding()
    n_samples = 0
    for name, members in sorted(_by_stored_name(load, profiles).items()):
        n_samples += _Profile(load, name).add(members)
    if load.problems and not n_samples and len(load.problems) == 1:
        raise FormatError(load.problems[0].removeprefix(f"{load.files[0].path}: " * (len(load.files) == 1)))
    if profiles and not n_samples and not load.problems:
        raise AlreadyLoadedError(f"these samples are already in {', '.join(sorted(profiles))}")
    load.n_records = n_samples


def _by_stored_name(load: Load, profiles: dict[str, list[ProfileFile]]) -> dict[str, list[ProfileFile]]:
    """A name keeps its first letter case."""
    merged: dict[str, list[ProfileFile]] = defaultdict(list)
    for name, files in profiles.items():
        stored = value(load.db, "SELECT profile FROM stored.profile_samples WHERE lower(profile) = lower(?)", name)
        merged[stored or name] += files
    return merged


class _Profile:
    def __init__(self, load: Load, name: str) -> None:
        self._load, self._name = load, name
        stored = rows(load.db, "SELECT * EXCLUDE (profile) FROM stored.profile_samples WHERE profile = ?", name)
        self._earlier = {row[0]: Sample(*row) for row in stored}
        self._samples = dict(self._earlier)
        self._taxa: dict[int, Taxon] = {}

    def add(self, files: list[ProfileFile]) -> int:
        """Store the files' samples, and return how many they have; or 0, if the profile stays as it is."""
        notes = defaultdict(list)
        folder = folder_of(files)
        for file in files:
            try:
                self._add_file(file, folder)
            except FormatError as error:
                self._load.problems.append(f"{file.path}: {error}")
                continue
            for note in file.notes:
                notes[note].append(file.path.name)
        if self._samples == self._earlier:
            return 0
        for note, (first, *others) in list(notes.items())[:10]:
            self._load.notes.append(f"{first}{f' and {len(others):,} more' if others else ''}: {note}")
        self._note_changes()
        self._write()
        return sum(sample.is_new for sample in self._samples.values())

    def _add_file(self, file: ProfileFile, folder: PurePath) -> None:
        """A file replaces its own earlier version, and takes over identical samples. It replaces nothing else."""
        samples, taxa = read_samples(file)
        others = {name: held for name, held in self._samples.items() if held.file != file.source or held.is_new}
        for sample in samples:
            if (held := others.get(sample.sample)) and held.digest != sample.digest:
                raise FormatError(
                    f"the profile {self._name!r} has another sample named {held.sample!r}, from {held.file}; "
                    f"rename one, or give another --name, or drop {self._name} first"
                )
        names = {sample.sample for sample in samples}
        strangers = [
            held for name, held in others.items() if name not in names and folder not in PurePath(held.file).parents
        ]
        is_known = len(others) < len(self._samples) or not names.isdisjoint(others)
        if strangers and not is_known and not self._load.request.name:
            raise FormatError(
                f"the profile {self._name!r} already holds {strangers[0].file}; "
                f"give another --name, or --name {self._name} to add these samples to it"
            )
        # While the original is in place the samples stay its own, so that a later edit of a copy cannot remove them.
        copied = {name for name in names & others.keys() if _is_in_place(others[name])}
        self._samples = others | {sample.sample: sample for sample in samples if sample.sample not in copied}
        self._taxa |= taxa

    def _note_changes(self) -> None:
        now = self._samples
        changed = [name for name, held in self._earlier.items() if name in now and now[name].digest != held.digest]
        gone = [name for name in self._earlier if name not in now]
        for listed, what in ((changed, "replaced by a new version of their file"), (gone, "that their file has lost")):
            if listed:
                self._load.notes.append(f"samples of {self._name} {what}: {len(listed):,} ({listed[0]})")

    def _write(self) -> None:
        load, samples = self._load, sorted(self._samples.values(), key=lambda sample: sample.sample)
        new = [sample for sample in samples if sample.is_new]
        given = {"profile": self._name, "kept": [sample.sample for sample in samples if not sample.is_new]}
        load.replace_all(f"profile:{self._name}")
        described = [vars(sample) | {"profile": self._name} for sample in samples]
        load.write("profile_samples", [pa.Table.from_pylist(described, arrow_schema("profile_samples"))])
        used = np.unique(np.concatenate([np.empty(0, np.int64), *(sample.entries for sample in new)]))
        taxa = {entry: self._taxa[entry] for entry in used.tolist()}
        kept_taxa = rows(load.db, sql_files.load(__file__, "kept_entries"), **given)
        taxa |= {entry: Taxon(*taxon) for entry, *taxon in kept_taxa}
        entries = [
            {"profile": self._name, "entry": entry, "taxon": taxon.written, "lineage": taxon.lineage}
            for entry, taxon in sorted(taxa.items())
        ]
        load.write("profile_entries", [pa.Table.from_pylist(entries, arrow_schema("profile_entries"))])
        kept = load.db.sql(sql_files.load(__file__, "kept_cells"), params=given).to_arrow_reader(_CELLS_PER_GROUP)
        batches = chain((pa.Table.from_batches([batch]) for batch in kept), self._cells(new))
        load.write("profile_cells", (batch.cast(arrow_schema("profile_cells")) for batch in batches))

    def _cells(self, samples: list[Sample]) -> Iterator[pa.Table]:
        pending, n_cells = [], 0
        for sample in samples:
            size = len(sample.entries)
            names = {"profile": pa.repeat(self._name, size), "sample": pa.repeat(sample.sample, size)}
            pending.append(pa.table(names | {"entry": sample.entries, "abundance": sample.abundances}))
            if (n_cells := n_cells + size) >= _CELLS_PER_GROUP or sample is samples[-1]:
                yield pa.concat_tables(pending)
                pending, n_cells = [], 0


def _is_in_place(sample: Sample) -> bool:
    return sample.is_new or Path(sample.file).is_file()
