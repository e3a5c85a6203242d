"""Tell which tool wrote a profile, from its first rows. Ingest asks this of every file, so it loads no library."""

import re

from biowarehouse.formats.streams import Member
from biowarehouse.formats.tables import column_key

HDF5_MAGIC = b"\x89HDF\r\n\x1a\n"

# The first format of which some row has all these columns.
_HEADERS = (
    ("gtdb-tk", {"usergenome", "classification"}),
    ("kraken", {"taxreads", "taxid", "taxname"}),
    ("kraken", {"totall", "totlvl", "lvltype"}),
    ("bracken", {"name", "taxonomyid", "taxonomylvl"}),
    ("metaphlan", {"cladename"}),
    ("metaphlan", {"metaphlan2analysis"}),
    ("metaphlan", {"metaphlananalysis"}),
    ("mothur", {"otu", "size", "taxonomy"}),
    ("mothur-shared", {"label", "group", "numotus"}),
    ("mothur-summary", {"taxlevel", "rankid", "taxon"}),
    ("qiime", {"featureid", "taxon"}),
    ("qiime", {"constructedfrombiomfile"}),
)
_RANK_CODE = re.compile(r"(?i)[URDKPCOFGS]\d*|-")


def format_of(member: Member, top: list[list[str]]) -> str | None:
    """The format, if it is unmistakable. `top` is the file's first rows."""
    if member.head.startswith(HDF5_MAGIC):
        return "biom" if member.filename.lower().endswith(".biom") or b"biom-format.org" in member.head else None
    if member.head.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{"):
        is_biom = b"Biological Observation Matrix" in member.head or member.filename.lower().endswith(".biom")
        return "biom" if is_biom else None
    for cells in top[:12]:
        keys = set(map(column_key, cells[:50]))
        if format := next((format for format, columns in _HEADERS if columns <= keys), None):
            return format
    if top and top[0][0].lower().startswith("#number of samples"):  # KrakenTools lists them above its header.
        return "kraken"
    return "kraken" if top and 2 * sum(map(is_kraken_row, top)) > len(top) else None


def lists_reads(top: list[list[str]]) -> bool:
    """Whether it is Kraken's output with a line for each read, and not its report."""
    return bool(top) and all(len(cells) > 3 and cells[0] in ("C", "U") for cells in top)


def is_kraken_row(cells: list[str]) -> bool:
    """A percentage and two counts, perhaps two of minimizers, and then a rank's code, a tax id and a name."""
    for code in (3, 5):
        if len(cells) > code + 2 and _RANK_CODE.fullmatch(cells[code]) and cells[code + 2]:
            return all(cell[:1].isdigit() for cell in (*cells[:code], cells[code + 1]))
    return False
