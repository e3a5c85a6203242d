"""Find a profile's header among comments and titles, and give the rows below it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from biowarehouse.errors import FormatError
from biowarehouse.formats import tables
from biowarehouse.formats.lineages import is_lineage, is_unclassified, may_be_taxon
from biowarehouse.formats.profiles.amounts import is_number
from biowarehouse.formats.tables import Row

_SAMPLE_CELLS = 200_000
_DIRECTIVES = ("#q2:types", "# constructed from")


@dataclass(frozen=True)
class Headed:
    header: list[str]  # Empty cells, if the file has none.
    line: int  # The header's.
    comments: list[list[str]]  # The rows above the header.
    top: list[list[str]]  # The first rows below it.
    rows: Iterator[Row]  # All the rows below it, each as wide as the header.

    @property
    def keys(self) -> list[str]:
        return list(map(tables.column_key, self.header))

    def require(self, *names: str) -> list[int]:
        """The positions of columns that the file's format must have."""
        keys = self.keys
        if missing := [name for name in names if tables.column_key(name) not in keys]:
            raise FormatError(f"line {self.line}: no column named {missing[0]}; give the file as its tool wrote it")
        return [keys.index(tables.column_key(name)) for name in names]


def headed(rows: Iterator[Row]) -> Headed:
    first = list(islice(rows, 30))
    first += islice(rows, min(1000, _SAMPLE_CELLS // max((len(cells) for _, cells in first), default=1)))
    plain = [i for i, (_, cells) in enumerate(first) if not _is_comment(cells)]
    if not plain:
        raise FormatError("the file has no rows of data")
    start = plain[tables.find_header([first[i][1] for i in plain[:50]])]
    candidate = first[start][1]
    commented = [i for i in range(start) if i not in plain and _may_be_header(first[i][1])]
    has_data = any(map(is_number, candidate[1:])) or any(map(is_lineage, candidate))
    at: int | None = start
    is_known = bool(commented) and tables.column_key(first[commented[-1]][1][0]) in ("otuid", "cladename")
    if is_known or (commented and has_data and not _heads_samples(candidate)):
        at = commented[-1]
    elif has_data and _is_data(candidate):
        at = None
    body = [first[i] for i in plain if i >= start and i != at] if at in (None, start) else _after(first, at or 0)
    if not body:
        raise FormatError("the file has a header, but no rows of data")
    width = max(len(cells) for _, cells in body)
    header = [""] * width if at is None else first[at][1]
    if len(header) == width - 1 and all(len(cells) == width and cells[-1] for _, cells in body):
        header = ["", *header]  # R names no column for its row names.
    line = first[start if at is None else at][0]
    rest = _padded(chain(body, (row for row in rows if not _is_comment(row[1]))), len(header), line)
    top = [cells for _, cells in _padded(iter(body), len(header), line)]
    return Headed(header, line, [cells for _, cells in first[: start if at is None else at]], top, rest)


def _after(rows: list[Row], at: int) -> list[Row]:
    return [row for row in rows[at + 1 :] if not _is_comment(row[1])]


def _is_comment(cells: list[str]) -> bool:
    return next(filter(None, cells)).startswith("#")


def _may_be_header(cells: list[str]) -> bool:
    return sum(map(bool, cells)) > 1 and not cells[0].lower().startswith(_DIRECTIVES)


def _heads_samples(cells: list[str]) -> bool:
    """Whether a row with numbers in it is a header all the same, over samples that are numbered."""
    return tables.column_key(cells[0]) in ("", "id", "cladename", "taxon", "taxonomy", "species", "genus", "name")


def _is_data(cells: list[str]) -> bool:
    """Whether a first row is a taxon and its amounts, or a feature and its lineage."""
    if _heads_samples(cells) or cells[0].lower() in ("index", "taxa", "bacteria", "phylum"):
        return False
    is_classified = len(cells) in (2, 3, 4) and (is_lineage(cells[1]) or is_unclassified(cells[1]))
    return (may_be_taxon(cells[0]) and not is_classified) or (
        is_classified and not any(map(is_lineage, cells[2:])) and "sample" not in cells[0].lower()
    )


def _padded(rows: Iterator[Row], width: int, header_line: int) -> Iterator[Row]:
    for line, cells in rows:
        if any(cells[width:]):
            raise FormatError(
                f"line {line}: {len(cells)} cells, but line {header_line} has {width}; "
                "quote cells that contain the separator"
            )
        yield line, cells if len(cells) == width else (cells + [""] * width)[:width]
