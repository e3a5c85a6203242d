"""Which columns of a table name taxa, and which hold samples."""

import re
from dataclasses import dataclass

from biowarehouse.errors import FormatError
from biowarehouse.formats.lineages import are_lineages, is_lineage, is_unclassified, with_id
from biowarehouse.formats.odd_rows import statistic_named
from biowarehouse.formats.profiles.amounts import is_blank, is_number
from biowarehouse.formats.profiles.headed import Headed
from biowarehouse.formats.profiles.matrix import UNNAMED, Taxon
from biowarehouse.formats.taxon_columns import ID_COLUMNS, TAXON_COLUMNS, plain_name

RANKS = ("domain", "superkingdom", "kingdom", "phylum", "class", "order", "family", "genus", "species")
SAMPLE_NAME_COLUMNS = ("sample", "sampleid", "samplename", "samples")
SAMPLE_COLUMNS = (*SAMPLE_NAME_COLUMNS, "group", "index", "site", "run")
FEATURE_COLUMNS = ("otu", "otuid", "otus", "asv", "asvid", "asvs", "feature", "featureid", "zotu")
LEVEL_COLUMNS = ("rank", "level", "taxlevel", "taxonomylvl", "taxonomicrank", "taxrank")
_IDS = (*ID_COLUMNS, "cladetaxid")
_LINEAGES = ("lineage", "taxonomy", "taxon", "cladename", "classification", "consensuslineage")
_NAMES = (*(key for key in TAXON_COLUMNS if key not in (*_IDS, "species")), "taxa", "clade", *_LINEAGES)
# Where a file has several measures of its one sample, the first of these is read.
_MEASURES = (
    *("newestreads", "relativeabundance", "abundance", "reads", "readcount", "count", "counts", "size"),
    *("relabundance", "relab", "fraction", "proportion", "percent", "percentage", "frequency", "value"),
)
_OTHER_NUMBERS = {
    *("confidence", "consensus", "identity", "score", "length", "coverage", "krakenassignedreads", "addedreads"),
    *("fractiontotalreads", "estimatednumberofreadsfromtheclade", "totalreads", "totalcount", "no", "numotus"),
    "additionalspecies",
    *(*_IDS, *LEVEL_COLUMNS, *FEATURE_COLUMNS),
}


@dataclass(frozen=True)
class TaxonSource:
    """The columns that give a row's taxon."""

    name: int | None  # A name or a lineage.
    ranks: dict[int, str]  # Or one column a rank, each with its prefix.
    tax_id: int | None

    @classmethod
    def of(cls, table: Headed) -> "TaxonSource | None":
        keys = table.keys
        tax_id = next((i for i, key in enumerate(keys) if key in _IDS), None)
        texts = [i for i in range(len(keys)) if not _holds_numbers(table, i)]
        ranks = {keys.index(rank): rank.replace("super", "")[0] for rank in RANKS if rank in keys}
        names = [keys.index(key) for key in _NAMES if key in keys and keys.index(key) in texts]
        for i in (*names, *texts):
            if i not in ranks and keys[i] != "additionalspecies" and are_lineages([cells[i] for cells in table.top]):
                return cls(i, {}, tax_id)
        if len(ranks) > 1:
            return cls(None, ranks, tax_id)
        if names or ranks or tax_id is not None:
            return cls(next(iter([*ranks, *names]), None), {}, tax_id)
        return None

    @property
    def positions(self) -> set[int]:
        return {i for i in (self.name, *self.ranks, self.tax_id) if i is not None}

    def taxon(self, cells: list[str]) -> Taxon:
        """Its name is empty if the row gives none."""
        steps = [_step(prefix, cells[i]) for i, prefix in self.ranks.items() if not is_blank(cells[i])]
        written = ";".join(steps) if self.name is None else cells[self.name]
        lineage = written if is_lineage(written) else plain_name(written)
        if self.tax_id is None or not (stated := cells[self.tax_id]):
            return Taxon(written, lineage)
        ids, ranks = stated.split("|"), lineage.split("|")
        if len(ids) == len(ranks) > 1:
            return Taxon(written, "|".join(map(with_id, ranks, ids)))
        return Taxon(written or stated, with_id(lineage or stated, ids[-1]))


def _step(prefix: str, cell: str) -> str:
    return cell if re.match(r"\w{1,4}__", cell) else f"{prefix}__{cell}"


def _holds_numbers(table: Headed, column: int) -> bool:
    cells = [row[column] for row in table.top[:50]]
    filled = [cell for cell in cells if not is_blank(cell)] or list(filter(is_unclassified, cells))
    return 2 * sum(map(is_number, filled)) >= len(filled)


def sample_columns(table: Headed, taken: set[int]) -> dict[int, str]:
    """Each column of amounts, with its sample's name. `taken` are the columns that say what a row is."""
    keys, header = table.keys, table.header
    numeric = [
        i
        for i, key in enumerate(keys)
        if i not in taken and key not in _OTHER_NUMBERS and _holds_numbers(table, i)
        if any(cells[i] for cells in table.top) or header[i]
    ]
    if any(header):  # Then a column without a name holds the numbers of the rows.
        numeric = [i for i in numeric if header[i] or i > min(taken, default=0)]
    measures = sorted((i for i in numeric if keys[i] in _MEASURES), key=lambda i: _MEASURES.index(keys[i]))
    totals = [i for i in numeric if i in measures or (len(header[i]) > 1 and statistic_named(header[i]))]
    samples = {i: header[i] for i in numeric if i not in totals}
    if not samples or (len(numeric) == 1 and not header[numeric[0]]):
        return dict.fromkeys((measures or numeric)[:1], UNNAMED)
    if unnamed := [i for i, name in samples.items() if not name]:
        raise FormatError(f"line {table.line}: column {unnamed[0] + 1} has no name; name each sample in a header")
    counts = {i: name[:-4] for i, name in samples.items() if name.lower().endswith("_num")}
    return counts if counts and "taxonomylvl" in keys else samples  # Bracken's combined table has fractions too.
