"""GTDB-Tk's summaries. They have no abundances, so each genome is a sample of one taxon."""

from scipy.sparse import eye_array

from biowarehouse.errors import FormatError
from biowarehouse.formats.odd_rows import statistic_named
from biowarehouse.formats.profiles.headed import Headed
from biowarehouse.formats.profiles.matrix import Matrix, Taxon


def read_summary(table: Headed) -> Matrix:
    genome, classification = table.require("user_genome", "classification")
    genomes, taxa = [], []
    for line, cells in table.rows:
        if cells == table.header or statistic_named(cells[0]) == "sum":
            continue  # Summaries are often joined end to end.
        if not cells[genome]:
            raise FormatError(f"line {line}: no user_genome; name the genome, or remove the row")
        genomes.append(cells[genome])
        taxa.append(Taxon.plain(cells[classification] or "Unclassified"))
    return Matrix("gtdb-tk", taxa, genomes, eye_array(len(taxa), format="csr"))
