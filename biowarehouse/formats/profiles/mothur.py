"""mothur's tables of OTUs by sample, and its summaries of a taxonomy. Its consensus taxonomy is a plain table."""

import re

from biowarehouse.errors import FormatError
from biowarehouse.formats.profiles.amounts import Amounts
from biowarehouse.formats.profiles.headed import Headed
from biowarehouse.formats.profiles.matrix import UNNAMED, Matrix, Taxon
from biowarehouse.formats.profiles.nesting import own_amounts, parent_rows


def read_shared(table: Headed) -> Matrix:
    label, group, last = table.require("label", "Group", "numOtus")
    otus = [i for i in range(last + 1, len(table.header)) if table.header[i]]
    names = [table.header[i] for i in otus]
    samples, amounts = [], Amounts(names)
    for line, cells in table.rows:
        if cells[label] != table.top[0][label]:
            raise FormatError(
                f"line {line}: OTUs at a second distance, {cells[label]}; keep the label that the taxonomy is for"
            )
        samples.append(Taxon.plain(cells[group]))
        amounts.add_row(line, [cells[i] for i in otus])
    return Matrix("mothur", samples, names, amounts.matrix(), may_be_features=True).transposed()


def read_summary(table: Headed) -> Matrix:
    """A tax.summary lists each clade after its parent, with the reads of all that lie within it."""
    keys = table.keys
    level, name = table.require("taxlevel", "taxon")
    columns = [i for i in range(name + 1, len(keys)) if keys[i] not in ("", "daughterlevels", "total")]
    samples = [table.header[i] for i in columns] or [UNNAMED]
    columns = columns or [max(i for i, key in enumerate(keys) if key)]
    path, lineages, amounts = list[str](), [], Amounts([table.header[i] for i in columns])
    for line, cells in table.rows:
        if not re.fullmatch(r"\d+(\.0)?", cells[level]) or (depth := int(float(cells[level]))) > len(path) + 1:
            raise FormatError(f"line {line}: its taxlevel does not follow the row above; give the summary unsorted")
        if depth:
            path[depth - 1 :] = [cells[name]]
            lineages.append(";".join(path))
            amounts.add_row(line, [cells[i] for i in columns])
    own = own_amounts(parent_rows(lineages), amounts.matrix())
    return Matrix("mothur", list(map(Taxon.plain, lineages)), samples, own)
