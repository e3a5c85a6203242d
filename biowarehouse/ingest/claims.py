"""Decide which of the readings that a name holds a new one replaces: only those of the same file and sheet."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from biowarehouse.ingest.inputs import is_read_once
from biowarehouse.ingest.readings import Reading
from biowarehouse.ingest.sheets import Workbook
from biowarehouse.store.parts import file_digest


class AlreadyLoadedError(Exception):
    """The name already holds the rows of an identical file, so it is skipped."""


@dataclass(frozen=True)
class Claim:
    """A new reading of a name, and the earlier readings that it replaces."""

    reading: Reading
    replaced: list[Reading]
    others: list[Reading] = field(default_factory=list)  # The name's other readings, which stay.
    notes: list[str] = field(default_factory=list)


def make_claim(new: Reading, held: Sequence[Reading], workbook: Workbook | None, is_shared: bool) -> Claim:
    """`held` are the name's readings so far. With `is_shared`, two files with the same bytes may both add rows."""
    if held and all(other.owner != new.owner for other in held):
        new = replace(new, owner=held[0].owner)  # A name keeps its first letter case.
    held = [other for other in held if other.owner == new.owner]
    new = _with_unique_place(new, {other.place for other in held if other.is_new})

    def has_same_sheet(other: Reading) -> bool:
        return workbook is None or workbook.is_same_sheet(other)

    replaced = [other for other in held if other.place == new.place and has_same_sheet(other)]
    identical = [] if replaced else [other for other in held if other.digest == new.digest and has_same_sheet(other)]
    notes = []
    if moved := next(
        (earlier for earlier in identical if not earlier.is_new and not _is_unchanged_on_disk(earlier)), None
    ):
        replaced = [moved]
    elif copies := [earlier for earlier in identical if not is_shared or _is_copy(new, earlier)]:
        original = copies[0]
        if original.is_new or (original.reader_version == new.reader_version and original.options == new.options):
            # The rows stay the original's, so that a later edit of the copy cannot take them away.
            raise AlreadyLoadedError(f"the same as {original.source}, which {new.name!r} holds")
        replaced = [original]
    elif identical:
        notes.append(f"it has the same bytes as {identical[0].source}, and {new.name!r} now holds the rows of both")
    return Claim(new, replaced, [other for other in held if other not in replaced], notes)


def _with_unique_place(new: Reading, taken: set[str | None]) -> Reading:
    """Number an archive's members that share one name, so that none replaces another."""
    if new.place not in taken:
        return new
    mark = next(f" #{number}" for number in count(2) if f"{new.place} #{number}" not in taken)
    place, digest = f"{new.place}{mark}", f"{new.digest}{mark}"
    return Reading.new(new.owner, place, digest, new.sheet, new.options or {}, new.reader_version)


def _is_copy(new: Reading, earlier: Reading) -> bool:
    """Whether a file is a copy of an identical earlier one, and not another sample that has the same values.

    It is taken for another sample if it has another file name, or is given in the same command.
    """
    place = Path(new.place or "")
    return not earlier.is_new and (place.name == Path(earlier.place or "").name or not _on_disk(place))


def _on_disk(place: Path) -> Path | None:
    """The file that is at a place, or the archive that it leads into."""
    return next((path for path in (place, *place.parents) if path.is_file() and not is_read_once(path)), None)


def _is_unchanged_on_disk(reading: Reading) -> bool:
    """Whether its file is still where it was, and as it was."""
    place = Path(reading.place or "")
    earlier_digest, is_one_file, _ = (reading.digest or "").partition(" ")
    with suppress(OSError):
        file = _on_disk(place)
        return bool(file and file_digest(file) == earlier_digest) if is_one_file else bool(file) or place.is_dir()
    return False
