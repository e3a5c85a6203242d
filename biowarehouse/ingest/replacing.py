"""Check and record what a file replaces, once it is read. A replacement that would lose rows is refused."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq

from biowarehouse.errors import FormatError
from biowarehouse.ingest.batches import Batch
from biowarehouse.ingest.load import Load
from biowarehouse.ingest.readings import Reading, ReadingsByOwner
from biowarehouse.ingest.report import Entry
from biowarehouse.store.parts import USER_PREFIX, write_part
from biowarehouse.store.schema import arrow_schema

_COLUMN_OPTIONS = {"columns", "trait", "value"}
_VALUE_OPTIONS = {"yes", "no", "unknown"}  # With other values of these, the same cells are read.
_CONTENTS = {"records": "documents", "annotated_documents": "annotated documents", "taxon_nodes": "taxa"}


def record_readings(load: Load, entry: Entry, batch: Batch, missing: Sequence[str], is_rebuilt: bool) -> None:
    """Add the load's rows of `readings` to its batch. Raise FormatError if it would lose rows that it replaces.

    `missing` names the files of its bundle that could not be opened. `is_rebuilt` is `Kind.rebuilds`.
    """
    request = load.request
    replacements = [] if is_rebuilt else [(claim.reading, old) for claim in load.claims for old in claim.replaced]
    if replacements:
        batch.wait()
    for claim in load.claims:
        claim.reading.parts.extend(part for part in batch.change.parts if part.owner == claim.reading.owner)
    problems = [*missing, *(failure.reason or "" for failure in batch.entries)]
    is_fetched = load.member.path.is_relative_to(request.snapshot.folder.work)
    for new, old in replacements:
        _require_no_loss(new, old, request.readings, problems, is_fetched)
    if replacements:
        batch.change.runs.clear()  # A reloaded run keeps its row, so that runs built on it do not go stale.
    entry.replaced = "; ".join(filter(None, (_describe(new, old) for new, old in replacements))) or None
    for claim in load.claims:
        given = {"path": entry.path, "member": entry.member, "kind": entry.kind, "given_name": request.name}
        row = pa.Table.from_pylist([claim.reading.row() | given], arrow_schema("readings"))
        (part,) = write_part(request.workspace, "readings", [row])
        batch.change.parts.append(replace(part, **claim.reading.tags))  # type: ignore[arg-type]
        request.readings.put(claim.reading, claim.replaced)


def _require_no_loss(
    new: Reading, old: Reading, readings: ReadingsByOwner, problems: list[str], is_fetched: bool
) -> None:
    """`problems` are what could not be read. `is_fetched` says that fetch has chosen the release to replace."""

    def refuse(cause: str, remedy: str = "give another --name") -> FormatError:
        return FormatError(
            f"{cause}, so {old.name!r} keeps its {old.n_rows:,} earlier rows; {remedy}, or drop {old.name} first"
        )

    is_edited = old.digest != new.digest
    shrunk = old.sizes - new.sizes
    if problems and is_edited and shrunk:
        raise refuse(f"part of this version cannot be read ({problems[0]})", "repair it")
    if old.n_rows and not new.n_rows:
        raise refuse("this version has no rows", "check the file")
    for table, contents in _CONTENTS.items():
        if old.sizes[table] and not new.sizes[table]:
            raise refuse(f"it gave {contents} before, and read in this way it gives none")
        if shrunk[table] and is_edited and new.source is None and old.place != new.place and not is_fetched:
            raise refuse(f"it has fewer {contents} than {old.place or 'the release that is loaded'}", "give all of it")
    if old.options is None and not is_edited and old.sizes["records"] and _has_other_columns(new, old, readings):
        raise refuse("an earlier release read it with other options", "add the --set id=, text= or title= that it had")
    if lost := _lost_fields(new, old, readings):
        raise refuse(f"with these options it would no longer give {', '.join(sorted(lost)[:5])}")


def _has_other_columns(new: Reading, old: Reading, readings: ReadingsByOwner) -> bool:
    """Whether the same documents now take their text or their ids from another column."""

    def ids(reading: Reading) -> set[str]:
        files = readings.files(reading, USER_PREFIX + reading.name)
        return {doc_id for file in files for doc_id in pq.ParquetFile(file).read(["doc_id"])[0].to_pylist()}

    has_other_ids = bool(ids(old)) and ids(old).isdisjoint(ids(new))
    return has_other_ids or bool(_fields(old, readings) - _fields(new, readings))


def _lost_fields(new: Reading, old: Reading, readings: ReadingsByOwner) -> set[str]:
    """The columns and traits that other options would leave out. Those that an edit has removed may go."""
    is_edited = old.digest != new.digest
    if old.options is None:  # Any option may be new.
        changed_options = set(new.options or ()) & (_COLUMN_OPTIONS if is_edited else {*_COLUMN_OPTIONS, "text"})
    else:
        changed_options = (
            old.changed_options(new) & {*_COLUMN_OPTIONS, "recipe"} if is_edited else old.changed_options(new)
        )
    if not changed_options - {"sheet", *_VALUE_OPTIONS}:
        return set()
    return _fields(old, readings) - _fields(new, readings)


def _fields(reading: Reading, readings: ReadingsByOwner) -> set[str]:
    fields = {
        name for file in readings.files(reading, USER_PREFIX + reading.name) for name in pq.read_schema(file).names
    }
    for file in readings.files(reading, "label_rows"):
        traits = pq.ParquetFile(file).read(["trait"])["trait"].unique().to_pylist()
        fields.update(trait.partition("=")[0] for trait in traits)
    if values := (reading.options or {}).get("value"):
        fields.add(f"the values of {values}")
    return fields


def _describe(new: Reading, old: Reading) -> str | None:
    """What a reading replaces. None if it only repeats the earlier one."""
    if old.digest is None and old.place is None:
        earlier = "what was loaded before"
    elif old.digest != new.digest:
        earlier = "an earlier version of it" if old.place == new.place else str(old.place)
    elif old.changed_options(new) - {"sheet"}:
        earlier = "the same file with other options"
    elif old.reader_version != new.reader_version:
        earlier = "the same file by an older reader"
    elif old.sizes != new.sizes:
        earlier = "the same file, read in another way"
    else:
        return None
    return f"{old.n_rows:,} rows of {old.name!r}, from {earlier}; it now gives {new.n_rows:,}"
