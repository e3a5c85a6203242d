"""A user's list of species: a name, tax id or lineage a line, or a table with a column of them."""

import re
from collections.abc import Callable, Iterable
from itertools import pairwise
from os import PathLike
from pathlib import Path

from biowarehouse.errors import FormatError
from biowarehouse.formats import odd_rows, tables
from biowarehouse.formats.accounts import Account, quote_row
from biowarehouse.formats.lineages import are_lineages, is_lineage, may_be_taxon, starts_at_top
from biowarehouse.formats.streams import Member, members
from biowarehouse.formats.tables import Row
from biowarehouse.formats.taxon_columns import ID_COLUMNS, TaxonColumns, plain_name
from biowarehouse.formats.workbooks import is_spreadsheet

# Latin endings tell "Vibrio cholerae" from "Human gut".
_GENUS = r"[A-Z][a-z]+(?:[aeiox]|[ueaiypo]s|um|er|on|oc|ns)"
_EPITHET = r"[a-z]{2,}(?:[aeiosx]|um|er|or|on|ar)"
_BINOMIAL = re.compile(rf"(?:s__)?\W*(?:Candidatus\W+)?(?:{_GENUS}\W?[ _]|[A-Z]\. ?)(?:{_EPITHET}|spp?)(?![a-z]).*")
_TAX_ID = re.compile(r"(?i)(?:ncbi\w*:?|txid|taxid: ?)?\d+(?:\.0)?")
_BULLET = re.compile(r"^(?:\(?\d{1,5}[.):]?\s+|\d{1,5}[.)]|[-*•–]\s+)(?=\W?[A-Z][a-z.])")
_HEADING = re.compile(
    r"(?i)\W*(.*[ _])?(species|names?|list|organisms?|strains?|isolates?|taxa|pathogens?|samples?|ids?)\W*"
)


def given_species(given: str | PathLike[str] | Iterable[str | int], note: Callable[[str], None]) -> list[str]:
    """The names and tax ids in a list, or in a file. `note` is told which of a file's rows were left out."""
    if not isinstance(given, str | PathLike):
        return list(map(str, given))
    notes: list[str] = []
    species = read_species(Path(given).expanduser(), notes)
    for text in notes:
        note(f"{given}: {text}")
    return species


def read_species(path: Path, notes: list[str] | None = None) -> list[str]:
    """The names or tax ids, from the column that its header or its content shows to hold them.

    If any row gives none, `notes` receives an account of the rows.
    """
    try:
        with path.open("rb") as file:
            _, member = next(members(path, file), ("", FormatError("the archive is empty")))
            if isinstance(member, FormatError):
                raise member
            if lineages := _lineage_lines(member):
                return lineages
            listed = [row for row in tables.rows(member, notes) if not _is_comment(row[1])]
        account = Account("rows")
        species = _species(listed, account) if listed else []
        if not species:
            raise FormatError("it lists no species; give a name or tax id a line")
    except FormatError as error:
        raise FormatError(f"{path}: {error}") from error
    if notes is not None and account.n_unused:
        notes.append(str(account))
    return species


def _lineage_lines(member: Member) -> list[str]:
    """The lines of a list with a lineage on each, which would otherwise be split at their semicolons or bars."""
    top = [] if is_spreadsheet(member) else [line.strip() for line in tables.decode(member.head).splitlines()[:200]]
    top = [line for line in top if line and not line.startswith("#")]
    has_cells = any("\t" in line for line in top) or 2 * sum("," in line for line in top) > len(top)
    if has_cells or not any(re.search(r"[;|]", line) and starts_at_top(line) for line in top):
        return []
    lines = (line.strip() for line in tables.lines(member))
    # A spreadsheet puts quotation marks around a cell that has a semicolon.
    listed = [re.sub(r'^"([^"]*)"$', r"\1", line) for line in lines if line.strip(";,") and not line.startswith("#")]
    return listed[1:] if _is_lineage_heading(listed[0]) else listed


def _is_lineage_heading(line: str) -> bool:
    return bool(re.match(r"(?i)\W*(lineages?|taxon(omy)?|classification|clade.name|domain|kingdom)\b", line)) or bool(
        _HEADING.fullmatch(line) and not is_lineage(line)
    )


def _lineage_column(listed: list[Row]) -> list[str]:
    """The cells of a table's first column of lineages, unless its header names a column of species or ids."""
    body = listed[tables.find_header([cells for _, cells in listed[:50]]) :]
    header = body[0][1]
    for i in range(len(header)):
        cells = [row[i] for _, row in body]
        if not (are_lineages(cells[1:1000] or cells) and any(re.search("[;|]", cell) for cell in cells)):
            continue
        named = [body[-1][1][at] for at in TaxonColumns(header).positions if tables.column_key(header[at]) != "name"]
        if any(cell and cell != cells[-1] and "|" not in cell for cell in named):  # MetaPhlAn's ids are lineages too.
            break
        has_header = not may_be_taxon(cells[0]) or _is_lineage_heading(cells[0])
        return list(filter(None, cells[has_header:]))
    return []


def _is_comment(cells: list[str]) -> bool:
    """A header may begin with "#" too, and so may a row's number."""
    is_table_row = re.fullmatch(r"#\d*", cells[0]) and any(cells[1:])
    return cells[0].startswith("#") and not is_table_row and not TaxonColumns(cells[:1]).positions


def _species(listed: list[Row], account: Account) -> list[str]:
    width = max(len(cells) for _, cells in listed)
    if len(listed) == 1 and all(map(_BINOMIAL.fullmatch, names := list(filter(None, listed[0][1])))):
        return names  # One line of names, with commas between them.
    if width * len(listed) > 50_000_000:
        raise FormatError("past the limit of 50,000,000 cells for a list; keep only its column of species")
    listed = [(line, [*map(_cleaned, cells), *[""] * (width - len(cells))]) for line, cells in listed]
    if lineages := _lineage_column(listed):
        return lineages
    columns, start = _by_header(listed) or _by_content(listed)
    species = []
    for line, cells in listed[start:]:
        taxon = columns.taxon(cells[i] for i in columns.positions)
        if any(odd_rows.statistic_named(cells[i]) for i in (0, *columns.positions)) and not _is_name(taxon or ""):
            account.leave_out("of totals", example=quote_row(line, cells))
        elif taxon:
            species.append(taxon)
        else:
            account.leave_out("without a species", example=quote_row(line, cells))
    account.n_used = len(species)
    return species


def _cleaned(cell: str) -> str:
    return plain_name(_BULLET.sub("", cell))


def _by_header(listed: list[Row]) -> tuple[TaxonColumns, int] | None:
    """The species columns that a header names, and the first row below it. A column of sample names is passed over."""
    for at, (_, header) in enumerate(listed[:10]):
        if any(map(_is_name, header)):
            break
        if (columns := TaxonColumns(header)).positions:
            body = listed[at + 1 :]
            taxa = [columns.taxon(cells[i] for i in columns.positions) or "" for _, cells in body]
            has_ids = any(tables.column_key(cell) in ID_COLUMNS for cell in header)
            if has_ids or any(map(_is_name, taxa)) or not _columns_of(body, _is_name):
                return columns, at + 1
    return None


def _by_content(listed: list[Row]) -> tuple[TaxonColumns, int]:
    """The columns whose cells look like species, and the first row below any header."""
    top = tables.find_header([cells for _, cells in listed[:50]])
    line, first = listed[top]
    body = listed[top + 1 :] or listed[top:]
    filled = [i for i in range(len(first)) if any(cells[i] for _, cells in listed[top:])]
    is_bare_ids = len(filled) == 1 and _TAX_ID.fullmatch(first[filled[0]])
    unnumbered = [i for i in filled if is_bare_ids or not _is_numbering([cells[i] for _, cells in body])]
    names = [i for i in _columns_of(body, _is_name) if not re.search(r"(?i)\bhost", first[i])]
    ids = [i for i in _columns_of(body, _TAX_ID.fullmatch) if i in unnumbered]
    genera, epithets = (_columns_of(body, re.compile(part).fullmatch) for part in (_GENUS, _EPITHET))
    split = [[i, i + 1] for i in genera if i + 1 in epithets]
    lacks_header = any(map(_is_name, first)) or any(_TAX_ID.fullmatch(first[i]) for i in ids)
    if len(names or ids) > 1 and not lacks_header:
        listing = " and ".join(repr(first[i]) for i in names or ids)
        raise FormatError(f"line {line}: {listing} could each hold the species; name one of them species or tax_id")
    if not unnumbered:
        raise FormatError("it has only the numbers of its rows; give a name or tax id a line")
    chosen = names[:1] or (split[0] if split else unnumbered[:1])
    if not names and chosen[0] in ids and len(filled) > 1 and not lacks_header:
        raise FormatError(f"line {line}: {first[chosen[0]]!r} may not hold tax ids; name a column species or tax_id")
    # A first row that may be a taxon stays, and is reported as unmatched if it is none.
    is_over_numbers = any(not odd_rows.is_value(first[i]) for i in _columns_of(body, odd_rows.is_value))
    is_header = (is_over_numbers or any(map(_HEADING.fullmatch, first))) and not lacks_header
    start = top + bool(is_header)
    if any(_is_name(cells[chosen[0]]) or _TAX_ID.fullmatch(cells[chosen[0]]) for _, cells in listed[:top]):
        start = 0  # The short rows at the top were species, and not a title.
    return TaxonColumns([""] * len(first), chosen), start


def _is_name(cell: str) -> bool:
    return bool(_BINOMIAL.fullmatch(cell)) and not _HEADING.fullmatch(cell)


def _columns_of(body: list[Row], fits: Callable[[str], object]) -> list[int]:
    """The columns in which at least half of the filled cells fit."""
    columns = (list(filter(None, cells)) for cells in zip(*(cells for _, cells in body[:1000]), strict=True))
    return [i for i, cells in enumerate(columns) if cells and 2 * sum(bool(fits(c)) for c in cells) >= len(cells)]


def _is_numbering(cells: list[str]) -> bool:
    """Whether it counts the rows from near 1, perhaps with gaps where some were deleted."""
    numbers = [int(match[1]) for cell in cells if (match := re.fullmatch(r"#?(\d{1,9})\.?0?", cell))]
    is_rising = all(0 < after - before <= 5 for before, after in pairwise(numbers))
    return 2 * len(numbers) > len(cells) and numbers[0] <= 5 and is_rising
