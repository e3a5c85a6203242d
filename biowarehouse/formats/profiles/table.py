"""Tables of taxa by samples: MetaPhlAn's, Bracken's, QIIME's, mothur's taxonomies, and anyone's own."""

from array import array
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from biowarehouse.errors import FormatError
from biowarehouse.formats import odd_rows
from biowarehouse.formats.accounts import quote_row
from biowarehouse.formats.lineages import is_lineage, is_unclassified, may_be_taxon
from biowarehouse.formats.profiles import nesting
from biowarehouse.formats.profiles.amounts import Amounts, is_number
from biowarehouse.formats.profiles.columns import (
    FEATURE_COLUMNS,
    LEVEL_COLUMNS,
    SAMPLE_COLUMNS,
    SAMPLE_NAME_COLUMNS,
    TaxonSource,
    sample_columns,
)
from biowarehouse.formats.profiles.headed import Headed
from biowarehouse.formats.profiles.matrix import UNNAMED, FeatureTaxonomy, Matrix, Taxon
from biowarehouse.formats.tables import Row

_UNCLASSIFIED = Taxon.plain("unclassified")


def read_table(table: Headed, format: str, notes: list[str]) -> Matrix | FeatureTaxonomy:
    source, keys = TaxonSource.of(table), table.keys
    if format == "metaphlan":
        source = source or TaxonSource(0, {}, None)  # Every read of the sample may be unclassified.
    if source is None or _has_lineages_across(table):
        return _read_labelled(table, format, notes)
    others = [i for i in range(len(keys)) if i not in source.positions]
    sample = next((i for i in others if keys[i] in SAMPLE_NAME_COLUMNS), None)
    if sample is not None and _is_long(table, source, sample):
        return _read_long(table, source, sample, format, notes)
    columns, feature = sample_columns(table, source.positions), _feature_column(table)
    has_features = feature in others and feature not in columns
    if not columns and not has_features:
        raise FormatError(f"line {table.line}: no column holds abundances; give a column of numbers for each sample")
    _note_unread(table, format, {feature, *source.positions, *columns}, notes)
    is_taxonomy = not columns or (format == "mothur") or _ends_in_confidence(table, columns)
    features, taxa, amounts = [], [], Amounts([table.header[i] for i in columns])
    for line, cells in _data_rows(table, [feature, *source.positions], notes):
        features.append(cells[feature])
        taxa.append(_taxon(source, line, cells, has_features))
        amounts.add_row(line, [cells[i] for i in columns])
    matrix = Matrix(format, taxa, list(columns.values()), amounts.matrix())
    if is_taxonomy:
        lineages = {feature: taxon.written for feature, taxon in zip(features, taxa, strict=True)}
        return FeatureTaxonomy(lineages, matrix if format == "mothur" else None)
    if matrix.samples == [UNNAMED] or format == "metaphlan":
        matrix = replace(matrix, samples=[_metaphlan_sample(name, table) for name in matrix.samples])
    return matrix if keys[feature] in FEATURE_COLUMNS and has_features else without_nesting(matrix, notes)


def _has_lineages_across(table: Headed) -> bool:
    return any(map(is_lineage, table.header[1:]))


def _is_long(table: Headed, source: TaxonSource, sample: int) -> bool:
    """Whether a column that is headed "sample" names samples, rather than holds the amounts of one."""
    others = sample_columns(table, {sample, *source.positions}).values()
    return bool(others) and (UNNAMED in others or not all(is_number(cells[sample]) for cells in table.top))


def _note_unread(table: Headed, format: str, read: set[int], notes: list[str]) -> None:
    """The tools' own tables have the same other columns every time, so only a plain table's are worth a note."""
    if format == "table" and (unread := [name for i, name in enumerate(table.header) if name and i not in read]):
        notes.append(f"columns that are not read: {', '.join(unread[:10])}{', ...' * (len(unread) > 10)}")


def _feature_column(table: Headed) -> int:
    return next((i for i, key in enumerate(table.keys) if key in FEATURE_COLUMNS), 0)


def _ends_in_confidence(table: Headed, columns: dict[int, str]) -> bool:
    """QIIME 1 assigns a taxonomy in a file without a header: feature, lineage, confidence."""
    return not any(table.header) and min(columns) == 2


def _taxon(source: TaxonSource, line: int, cells: list[str], has_features: bool) -> Taxon:
    taxon = source.taxon(cells)
    if taxon.written:
        return taxon
    if has_features or any(cells[i] for i in source.positions):
        return _UNCLASSIFIED
    raise FormatError(f"line {line}: amounts without a taxon; name it, write unclassified, or remove the row")


def _metaphlan_sample(name: str, table: Headed) -> str:
    """MetaPhlAn names its one sample in a comment, in either cell, unless it keeps the defaults."""
    if name != UNNAMED and not name.lower().endswith(("metaphlan_analysis", "metaphlan2_analysis")):
        return name
    for cells in table.comments:
        if len(filled := list(filter(None, cells))) == 2 and cells[0].startswith("#") and " " not in filled[0]:
            key, value = filled[0][1:], filled[1]
            if not value.lower().startswith("metaphlan"):
                return value
            return UNNAMED if key.lower() == "sampleid" else key
    return UNNAMED


def _data_rows(table: Headed, labels: list[int], notes: list[str]) -> Iterator[Row]:
    """The rows, without totals, footnotes or repeats of the header. `labels` are the columns that could say so."""
    levels = [i for i, key in enumerate(table.keys) if key in LEVEL_COLUMNS]
    first_level = None
    for line, cells in table.rows:
        is_total = any(len(cells[i]) > 2 and odd_rows.statistic_named(cells[i]) for i in labels)
        is_total = is_total or odd_rows.statistic_named(cells[0]) == "sum"
        if is_total or cells == table.header or (odd_rows.is_footnote(cells[0]) and not any(cells[1:])):
            notes.append(f"left out as no taxon: {quote_row(line, cells)}")
            continue
        level = cells[levels[0]].lower() if levels else ""
        if level not in ("", "u", "-", "no rank", "unclassified") and not any(is_lineage(cells[i]) for i in labels):
            first_level = first_level or level
            if level != first_level and "status" not in table.keys:
                raise FormatError(
                    f"line {line}: the ranks {first_level} and {level} may hold the same reads; "
                    "keep one rank, or give each taxon's whole lineage"
                )
        yield line, cells


def without_nesting(matrix: Matrix, notes: list[str]) -> Matrix:
    """With each read in one row, if the rows of clades included those within them."""
    names = [taxon.written for taxon in matrix.taxa]
    parents = nesting.parent_rows(names)
    is_likely = matrix.format == "metaphlan" or any("|" in name for name in names)
    if not nesting.is_nested(parents, matrix.amounts, is_likely=is_likely):
        return matrix
    if len(set(names)) < len(names):
        repeated = next(name for name, later in zip(sorted(names), sorted(names)[1:], strict=False) if name == later)
        if matrix.format != "metaphlan" or len(set(matrix.taxa)) < len(names):
            raise FormatError(f"the clade {repeated!r} has two rows; give each sample a file or a column of its own")
        # Merging keeps a clade's rows apart where two databases give it different tax ids.
        by_name = {taxon.written: taxon for taxon in matrix.taxa}
        return without_nesting(replace(matrix, taxa=[by_name[name] for name in names]).merged(), notes)
    if matrix.format == "table":
        notes.append("the rows of higher ranks include those below them, so each keeps only what is left over")
    return replace(matrix, amounts=nesting.own_amounts(parents, matrix.amounts))


def _read_long(table: Headed, source: TaxonSource, sample: int, format: str, notes: list[str]) -> Matrix:
    """One row a sample and taxon."""
    columns = sample_columns(table, {sample, *source.positions})
    measures = [i for i in columns if columns[i] == UNNAMED] or list(columns)
    if len(measures) > 1:
        measures = [i for i, key in enumerate(table.keys) if key == "abundance"] or measures
    if len(measures) > 1:
        listed = ", ".join(columns.values())
        raise FormatError(f"line {table.line}: any of {listed} could hold the amounts; name that column abundance")
    taxa, samples = dict[Taxon, int](), dict[str, int]()
    rows, places, amounts = array("i"), array("i"), Amounts([table.header[measures[0]]])
    for line, cells in _data_rows(table, [sample, *source.positions], notes):
        if not cells[sample]:
            raise FormatError(f"line {line}: no sample in column {table.header[sample]!r}; fill it in")
        rows.append(taxa.setdefault(_taxon(source, line, cells, True), len(taxa)))
        places.append(samples.setdefault(cells[sample], len(samples)))
        amounts.add_row(line, [cells[measures[0]]])
    cell_values = amounts.matrix().toarray()[:, 0]
    values = csr_array((cell_values, (np.array(rows), np.array(places))), (len(taxa), len(samples)))
    return without_nesting(Matrix(format, list(taxa), list(samples), values), notes)


def _label_column(table: Headed) -> int:
    """The column that names the rows. It is the first, unless a header says otherwise or that numbers them."""
    for names in (FEATURE_COLUMNS, SAMPLE_NAME_COLUMNS):
        if named := [i for i, key in enumerate(table.keys) if key in names]:
            return named[0]
    is_numbered = not table.header[0] and all(is_number(cells[0]) for cells in table.top) and len(table.header) > 2
    return int(is_numbered and not any(is_number(cells[1]) for cells in table.top))


def _read_labelled(table: Headed, format: str, notes: list[str]) -> Matrix:
    """A table whose first column has no telling name: it may hold features, Latin names or samples."""
    label = _label_column(table)
    key, has_lineages = table.keys[label], _has_lineages_across(table)
    if has_lineages:  # The barplot's table ends in the samples' metadata, which may be numbers too.
        columns = {i: name for i, name in enumerate(table.header) if is_lineage(name) or is_unclassified(name)}
    else:
        columns = sample_columns(table, {label})
    if not columns:
        raise FormatError(f"line {table.line}: no column holds taxa or abundances; see docs/samples.md for the layouts")
    _note_unread(table, format, {0, label, *columns}, notes)
    labels, amounts = [], Amounts([table.header[i] for i in columns])
    for line, cells in _data_rows(table, [label], notes):
        if not cells[label]:
            raise FormatError(f"line {line}: amounts without a name in column {label + 1}; name the row, or remove it")
        labels.append(cells[label])
        amounts.add_row(line, [cells[i] for i in columns])
    matrix = Matrix(format, list(map(Taxon.plain, labels)), list(columns.values()), amounts.matrix())
    if has_lineages:
        return without_nesting(matrix.transposed(), notes)
    in_rows, in_columns = (np.mean([may_be_taxon(name) for name in names[:200]]) for names in (labels, matrix.samples))
    if (key in FEATURE_COLUMNS and in_rows < 0.5) or max(in_rows, in_columns) < 0.5:
        return replace(matrix, may_be_features=True, is_doubtful=format == "table")
    if key not in SAMPLE_COLUMNS and abs(in_rows - in_columns) < 0.3:
        raise FormatError(f"line {table.line}: rows or columns could be the taxa; head column 1 with taxon or sample")
    is_transposed = in_columns >= 0.5 and (key in SAMPLE_COLUMNS or in_columns > in_rows)
    return replace(matrix.transposed() if is_transposed else matrix, is_doubtful=True)
