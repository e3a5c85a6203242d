"""A user's list of species: a name or tax id a line, or a table with a column of them."""

from pathlib import Path

from biowarehouse.errors import FormatError
from biowarehouse.formats import tables
from biowarehouse.formats.labels import TAXON_COLUMNS
from biowarehouse.formats.streams import members


def read_species(path: Path) -> list[str]:
    """Without a header, the first cell of each row counts."""
    try:
        with path.open("rb") as file:
            _, member = next(members(path, file), ("", FormatError("the archive is empty")))
            if isinstance(member, FormatError):
                raise member
            listed = [cells for _, cells in tables.rows(member) if not cells[0].startswith("#")]
        if found := _species(listed):
            return found
        raise FormatError("it lists no species; give a name or tax id a line")
    except FormatError as error:
        raise FormatError(f"{path}: {error}") from error


def _species(listed: list[list[str]]) -> list[str]:
    for at, header in enumerate(listed[:10]):
        keys = [tables.column_key(cell) for cell in header]
        if columns := [keys.index(key) for key in TAXON_COLUMNS if key in keys]:
            found = ([cells[i] for i in columns if i < len(cells) and cells[i]] for cells in listed[at + 1 :])
            return [cells[0] for cells in found if cells]
    return [next(filter(None, cells)) for cells in listed]
