"""Read one file of a profile, whichever tool wrote it."""

from biowarehouse.errors import FormatError
from biowarehouse.formats import tables
from biowarehouse.formats.profiles import biom, gtdbtk, kraken, mothur
from biowarehouse.formats.profiles.headed import headed
from biowarehouse.formats.profiles.matrix import FeatureTaxonomy, Matrix
from biowarehouse.formats.profiles.recognition import lists_reads
from biowarehouse.formats.profiles.table import read_table, without_nesting
from biowarehouse.formats.streams import Member

_OWN_LAYOUTS = {
    "gtdb-tk": gtdbtk.read_summary,
    "mothur-shared": mothur.read_shared,
    "mothur-summary": mothur.read_summary,
}


def read_file(member: Member, format: str | None, notes: list[str]) -> Matrix | FeatureTaxonomy:
    """`format` is what `recognition.format_of` says. Without one, the file is read as a plain table."""
    if format == "biom":
        matrix = biom.read_biom(member)
        return without_nesting(matrix, notes) if any("|" in taxon.written for taxon in matrix.taxa) else matrix
    if format == "kraken":
        return kraken.read_report(tables.rows(member), notes)
    if format is None and lists_reads(tables.first_rows(member)):
        raise FormatError("it has a line for each read; give the file that Kraken writes with --report")
    table = headed(tables.rows(member, notes if format is None else None))
    if format in _OWN_LAYOUTS:
        return _OWN_LAYOUTS[format](table)
    return read_table(table, format or "table", notes)
