"""Tables of phenotype labels, long or wide, as rows of yes or no, with an account of what gave none."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from biowarehouse.errors import FormatError
from biowarehouse.formats import odd_rows
from biowarehouse.formats.accounts import Account
from biowarehouse.formats.label_values import DASHES, CellParser, Vocabulary
from biowarehouse.formats.recipes import Recipe, fitting_recipe
from biowarehouse.formats.tables import LINE, column_key
from biowarehouse.formats.taxon_columns import GENUS_COLUMNS, TAXON_COLUMNS, TaxonColumns

Mask = NDArray[np.bool_]

_SOURCE_COLUMNS = ("origin", "datasource", "source", "database", "labelset")
_DESCRIPTIVE = {
    *TAXON_COLUMNS,
    *GENUS_COLUMNS,
    *("superkingdom", "domain", "kingdom", "phylum", "class", "order", "family", "subspecies", "strain"),
    *("origin", "datasource", "id", "strainid", "strainname", "accession", "doi", "pmid"),
    *(word + plural for word in ("note", "remark", "comment", "reference") for plural in ("", "s")),
}
_MAX_DISTINCT_VALUES = 1000  # Values of a group. With this many, it holds numbers or free text.
_LABEL = pa.struct([("trait", pa.string()), ("value", pa.bool_())])
_FROM_PROTRAITS = "that may be ProTraits' predictions from text"


def is_labels(header: set[str]) -> bool:
    is_long = bool(header & set(TAXON_COLUMNS)) and {"trait", "value"} <= header
    return is_long or (len(header) > 2 and bool(fitting_recipe(header).signature))


@dataclass(frozen=True)
class _Cells:
    """One column of a batch."""

    pairs: list[tuple[str, str]]  # Its distinct groups and values.
    pair_of_row: NDArray[np.int32]  # The pair of each row.


class LabelTable:
    """A table of text cells with line numbers, read by a recipe in two passes: `infer_traits`, then `labels`.

    A group is a column of a wide table, or a trait of a long one.
    """

    def __init__(self, columns: Sequence[str], recipe: Recipe, rows: Account) -> None:
        self.rows, self.cells, self.notes = rows, Account("cells"), list[str]()
        self.rows_by_taxon = Counter[str]()  # Of those that gave a label.
        self.is_predicted = recipe.predicted
        self._recipe, self._columns = recipe, list(columns)
        self._vocabulary = Vocabulary.extended(recipe.yes, recipe.no, recipe.unknown)
        self._names = {column_key(name): name for name in reversed(columns)}
        self._parsers: dict[str, dict[str, CellParser]] = {}  # By group, then by trait.
        self._last_line = 0
        self._trait_column = None
        if recipe.trait or {"trait", "value"} <= self._names.keys():
            self._trait_column = self._column(recipe.trait or "trait")
            self._cell_columns = [self._column(recipe.value or "value")]
        else:
            chosen = [self._column(name) for name in (*recipe.columns, *(trait.column for trait in recipe.traits))]
            skipped = _DESCRIPTIVE | set(map(column_key, recipe.taxon))
            self._cell_columns = [*dict.fromkeys(chosen)] or [c for c in columns if column_key(c) not in skipped]
        self._taxon = TaxonColumns(columns, [self._columns.index(self._column(name)) for name in recipe.taxon])
        if not self._taxon.positions:
            raise FormatError(
                "no column named tax_id, species or name; say which names the species: --set taxon=COLUMN"
            )

    def _column(self, name: str) -> str:
        if column_key(name) not in self._names:
            listed = ", ".join(reversed(self._names.values()))
            raise FormatError(f"no column named {name!r}; the file has {listed[:400]}")
        return self._names[column_key(name)]

    def _taxa(self, batch: pa.RecordBatch) -> pa.Array:
        """Each row's tax id or name. Rows repeat them, so each is worked out once."""
        naming = (batch[self._columns[i]].fill_null("") for i in self._taxon.positions)
        joined = pc.binary_join_element_wise(*(pc.replace_substring(c, "\0", "") for c in naming), "\0")
        encoded = joined.dictionary_encode()
        distinct = [self._taxon.taxon(cells.split("\0")) for cells in encoded.dictionary.to_pylist()]
        return pa.array(distinct, pa.string()).take(encoded.indices)

    def _selected(self, batch: pa.RecordBatch, account: Account) -> tuple[pa.RecordBatch, pa.Array]:
        """The rows that the recipe takes, totals aside, and their taxa."""
        for name, wanted in self._recipe.where.items():
            is_wanted = _mask(pc.equal(pc.utf8_lower(batch[self._column(name)]), wanted.lower()))
            _leave_out(account, f"whose {name} is not {wanted!r}", batch, ~is_wanted)
            batch = batch.filter(is_wanted)
        taxa = self._taxa(batch)
        is_summary = _mask(pc.match_substring_regex(taxa, f"^(?:{odd_rows.SUMMARY})$"))
        is_summary &= ~_mask(pc.match_substring_regex(taxa, r"^[A-Z]\. ?[a-z]{3}"))  # Not N. meningitidis.
        _leave_out(account, "of totals", batch, is_summary, taxa)
        return batch.filter(~is_summary), taxa.filter(~is_summary)

    def _from_protraits(self, batch: pa.RecordBatch) -> tuple[Mask, Mask]:
        """The rows that have ProTraits among their sources, and those that have no other."""
        partly, wholly = np.zeros((2, len(batch)), bool)
        for name in (self._names[key] for key in _SOURCE_COLUMNS if key in self._names):
            partly |= _mask(pc.match_substring(batch[name], "protraits", ignore_case=True))
            wholly |= _mask(pc.match_substring_regex(batch[name], "(?i)^[^,;|]*protraits[^,;|]*$"))
        return partly, wholly

    def _cells(self, batch: pa.RecordBatch) -> Iterator[_Cells]:
        for name in self._cell_columns:
            groups = _normalised(batch[self._trait_column]) if self._trait_column else name
            pairs = pc.binary_join_element_wise(groups, _normalised(batch[name]), "\0").dictionary_encode()
            yield _Cells([pair.partition("\0")[::2] for pair in pairs.dictionary.to_pylist()], pairs.indices.to_numpy())

    def infer_traits(self, batches: Iterable[pa.RecordBatch]) -> None:
        """Decide how to read each group, from the values that it has."""
        seen: dict[str, dict[str, int]] = defaultdict(dict)  # Each value with its first line.
        spelled = Counter[tuple[str, str]]()
        has_curated = False
        for whole in batches:
            batch, taxa = self._selected(whole, Account("rows"))
            batch = batch.filter(taxa.is_valid())
            lines = batch[LINE].to_numpy()
            self._last_line = max(self._last_line, lines.max(initial=0))
            has_curated |= not self._from_protraits(batch)[1].all()
            for cells in self._cells(batch):
                first_rows = np.unique(cells.pair_of_row, return_index=True)[1]
                for (group, value), line in zip(cells.pairs, lines[first_rows].tolist(), strict=True):
                    if len(seen[group]) < _MAX_DISTINCT_VALUES or value in DASHES:
                        seen[group].setdefault(value, line)
            if self._trait_column:
                names, counts = pc.value_counts(batch[self._trait_column].drop_null()).flatten()
                spellings = zip(_normalised(names).to_pylist(), names.to_pylist(), strict=True)
                spelled.update(dict(zip(spellings, counts.to_pylist(), strict=True)))
        self.is_predicted |= not has_curated
        # Spellings of a trait that differ only in case or form are one trait, under the commonest.
        commonest = dict(sorted(filter(all, spelled), key=lambda pair: (spelled[pair], pair)))
        for group, name in sorted(commonest.items()) if self._trait_column else ((c, c) for c in self._cell_columns):
            self._parsers[group] = self._choose_parsers(name, seen[group])

    def _choose_parsers(self, name: str, lines: dict[str, int]) -> dict[str, CellParser]:
        if self._recipe.traits:
            mapped = [trait for trait in self._recipe.traits if column_key(trait.column) == column_key(name)]
            return {key: read for trait in mapped for key, read in trait.parsers().items()}
        if len(lines) < _MAX_DISTINCT_VALUES and (parsers := self._vocabulary.parsers(name, lines, self.notes)):
            return parsers
        self.notes.append(f"{name!r} is left out, as it holds numbers or free text; a recipe can map it")
        return {}

    def _is_listed_class(self, traits: pa.Array) -> pa.Array:
        """A long table gives a species several classes in several rows, as a wide one does in one cell."""
        is_listing = bool(self._trait_column) and not self._recipe.traits
        classes = [trait for parsers in self._parsers.values() if len(parsers) > 1 for trait in parsers]
        return pc.is_in(traits, pa.array(classes if is_listing else [], traits.type))

    def labels(self, label_set: str, batch: pa.RecordBatch) -> pa.Table:
        """Rows of `label_rows`."""
        batch, taxa = self._selected(batch, self.rows)
        is_named = _mask(taxa.is_valid())
        self._require_species(batch.filter(~is_named))
        _leave_out(self.rows, "without a species", batch, ~is_named)
        batch, taxa = batch.filter(is_named), taxa.filter(is_named)

        label_arrays, row_arrays = [pa.array([], _LABEL)], [pa.array([], pa.int64())]
        partly, wholly = self._from_protraits(batch)
        has_predictions = np.zeros(len(batch), bool)
        for cells in self._cells(batch):
            cell_labels = [self._labels_in(*pair) for pair in cells.pairs]
            is_label = np.array([bool(given) for given in cell_labels], bool)[cells.pair_of_row]
            may_be_protraits = np.array([self._protraits_can_fill(group) for group, _ in cells.pairs], bool)[
                cells.pair_of_row
            ]
            is_predicted = is_label & (wholly | partly & may_be_protraits) & (not self.is_predicted)
            has_predictions |= is_predicted
            self._count(cells, cell_labels, int(is_predicted.sum()))
            listed = pa.array(cell_labels, pa.list_(_LABEL)).take(pa.array(cells.pair_of_row, mask=is_predicted))
            label_arrays.append(listed.flatten())
            row_arrays.append(pc.list_parent_indices(listed))
        (traits, values), rows = pa.concat_arrays(label_arrays).flatten(), pa.concat_arrays(row_arrays)

        is_used = np.bincount(rows.to_numpy(), minlength=len(batch)) > 0
        self.rows.n_used += int(is_used.sum())
        self.rows_by_taxon.update(taxa.filter(is_used).to_pylist())
        _leave_out(self.rows, _FROM_PROTRAITS, batch, ~is_used & has_predictions)
        _leave_out(self.rows, "with no value to use", batch, ~is_used & ~has_predictions)
        origins = batch[self._names["origin"]] if "origin" in self._names else pa.nulls(len(batch), pa.string())
        return pa.table(
            {
                "label_set": pa.repeat(label_set, len(rows)),
                "taxon": taxa.take(rows),
                "trait": traits,
                "value": values,
                "origin": origins.take(rows),
                "agreement": pc.if_else(self._is_listed_class(traits), None, float(self._recipe.agreement)),
                "predicted": pa.repeat(self.is_predicted, len(rows)),
            }
        )

    def _require_species(self, nameless: pa.RecordBatch) -> None:
        """Refuse a row with labels but no species, unless it lies below the last species, where it holds totals."""
        inside = nameless.filter(pc.less(nameless[LINE], self._last_line))
        has_label = np.zeros(len(inside), bool)
        for cells in self._cells(inside):
            has_label |= np.array([bool(self._labels_in(*pair)) for pair in cells.pairs], bool)[cells.pair_of_row]
        if has_label.any():
            raise FormatError(f"line {inside[LINE].filter(has_label)[0]}: a label without a species; add it")

    def _protraits_can_fill(self, group: str) -> bool:
        columns = self._recipe.protraits_columns
        return not columns or column_key(group) in map(column_key, columns)

    def _labels_in(self, group: str, value: str) -> list[tuple[str, bool]]:
        parsers = self._parsers.get(group, {})
        return [(trait, answer) for trait, read in parsers.items() if (answer := read(value)) is not None]

    def _count(self, cells: _Cells, cell_labels: list[list[tuple[str, bool]]], n_predicted: int) -> None:
        counts = np.bincount(cells.pair_of_row, minlength=len(cells.pairs)).tolist()
        for (group, value), given, count in zip(cells.pairs, cell_labels, counts, strict=True):
            if given:
                self.cells.n_used += count
            elif value in self._vocabulary.unknown:
                self.cells.leave_out("blank or unknown", count)
            elif not self._parsers.get(group):
                self.cells.leave_out("of a trait that is not read", count, repr(group))
            else:
                self.cells.leave_out("neither yes nor no", count, f"{value[:40]!r} under {group!r}")
        self.cells.mark_unused(_FROM_PROTRAITS, n_predicted)


def _leave_out(account: Account, reason: str, batch: pa.RecordBatch, where: Mask, names: pa.Array = None) -> None:
    if where.any():
        first = int(where.argmax())
        example = f"line {batch[LINE][first]}" + ("" if names is None else f": {names[first].as_py()!r}")
        account.leave_out(reason, int(where.sum()), example)


def _mask(truths: pa.Array) -> Mask:
    return np.array(truths.fill_null(False).to_numpy(zero_copy_only=False), bool)


def _normalised(cells: pa.Array) -> pa.Array:
    folded = pc.utf8_lower(pc.utf8_normalize(cells.fill_null(""), "NFKC"))
    return pc.utf8_rtrim(pc.utf8_trim_whitespace(folded), ".")
