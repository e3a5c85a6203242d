"""Read a view's column of labels, and decide which classes it has."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import duckdb

from biowarehouse.errors import SettingError, unknown
from biowarehouse.models.documents.spellings import NO, YES, folded, meanings
from biowarehouse.store.connection import Connection, rows
from biowarehouse.store.quoting import identifier

FEWEST_OF_A_CLASS = 2  # One to hold out, and one to learn from.
_MOST_CLASSES = 100
_NAMES_SHOWN = 5


@dataclass(frozen=True)
class Labels:
    column: str
    of_document: dict[str, str]  # Each labelled doc_id's key, as `meanings` gives it.
    spellings: dict[str, str]  # Each key's commonest spelling.
    keys: dict[str, str]  # The key of each folded spelling.

    def key_of(self, label: str) -> str | None:
        """The key of a label that may be spelled as the column never spells it."""
        if (key := self.keys.get(folded(label))) is None and {YES, NO} & self.spellings.keys():
            key = meanings([label, YES, NO])[label]
        return key

    def listed(self, sizes: Mapping[str, int]) -> str:
        """The largest classes and their sizes, for a message."""
        shown = [f"{self.spellings[key]!r} ({size:,})" for key, size in Counter(sizes).most_common(_NAMES_SHOWN)]
        return ", ".join(shown) + f" and {len(sizes) - _NAMES_SHOWN:,} more" * (len(sizes) > _NAMES_SHOWN)


@dataclass(frozen=True)
class Classes:
    labels: list[str]  # One for a yes-or-no column.
    numbers: dict[str, int]  # The class of each key that can be learnt, as in `Classifier`.


def labels_query(db: Connection, selection: str, column: str) -> str:
    """The distinct pairs of doc_id and label among a view's rows."""
    try:
        view = db.sql("FROM query(?)", params=[f"FROM ({selection}) LIMIT 0"])
    except duckdb.CatalogException as error:
        raise SettingError(f"Cannot read the labels, because their view is gone: {error}") from error
    types = {name.lower(): str(kind) for name, kind in zip(view.columns, view.types, strict=True)}
    if column.lower() not in types:
        raise SettingError(f"{unknown('column', column, view.columns)} Name the labels with --set label=COLUMN.")
    if types[column.lower()].endswith("]") or types[column.lower()].startswith(("STRUCT", "MAP")):
        raise SettingError(
            f"The column {column!r} holds several values a row, and a document can have only one label. "
            f"Learn one at a time, from a view with a column such as list_contains({column}, 'VALUE')."
        )
    name = f"labelled.{identifier(column)}"
    return (
        f"SELECT DISTINCT labelled.doc_id::VARCHAR AS doc_id, {name}::VARCHAR AS label "
        f"FROM ({selection}) AS labelled WHERE {name} IS NOT NULL AND labelled.doc_id IS NOT NULL"
    )


def read_labels(db: Connection, query: str, column: str) -> Labels:
    pairs = rows(db, "FROM query(?) ORDER BY ALL", query)
    uses = Counter(label for _, label in pairs)
    keys = {label: key for label, key in meanings(uses).items() if key is not None}
    spellings = {keys[label]: label.strip() for label, _ in reversed(uses.most_common()) if label in keys}
    of_document: dict[str, str] = {}
    conflicts = {
        doc_id: label
        for doc_id, label in pairs
        if label in keys and of_document.setdefault(doc_id, keys[label]) != keys[label]
    }
    if conflicts:
        doc_id, label = next(iter(conflicts.items()))
        raise SettingError(
            f"Documents with conflicting labels in the column {column!r}: {len(conflicts):,}. For example, {doc_id} is "
            f"both {spellings[of_document[doc_id]]!r} and {label!r}. Keep one label for each in the view."
        )
    if not of_document:
        raise SettingError(f"The column {column!r} is null or blank for every document. Label some of them first.")
    return Labels(column, of_document, spellings, {folded(label): key for label, key in keys.items()})


def choose_classes(labels: Labels, sizes: Mapping[str, int], positive: str) -> Classes:
    """`sizes` has the number of distinct texts for each key. A class with too few is left out."""
    column, has = f"The column {labels.column!r}", labels.listed(sizes)
    if len(sizes) < 2:
        raise SettingError(
            f"{column} has only one class among the documents that have text: {has}. "
            "Label some counterexamples too; a null is unlabelled, and does not mean no."
        )
    if positive:
        if (chosen := labels.key_of(positive)) is None or chosen not in sizes:
            raise unknown("label", positive, [labels.spellings[key] for key in sizes])
        if min(sizes[chosen], sum(sizes.values()) - sizes[chosen]) >= FEWEST_OF_A_CLASS:
            return Classes([labels.spellings[chosen]], {key: int(key != chosen) for key in sizes})
        kept = []
    else:
        kept = sorted(key for key, size in sizes.items() if size >= FEWEST_OF_A_CLASS)
    if not positive and (len(kept) > _MOST_CLASSES or len(sizes) - len(kept) > max(sum(sizes.values()) / 2, 2)):
        raise SettingError(
            f"{column} has {len(sizes):,} different values for {sum(sizes.values()):,} texts: {has}. Name a column of "
            f"at most {_MOST_CLASSES} classes with several examples each, or one value with --set positive=VALUE."
        )
    if len(kept) < 2:
        raise SettingError(
            f"{column} has too few examples: {has}, counting copies of a text once. "
            f"Label at least {FEWEST_OF_A_CLASS} documents of each class, and better five."
        )
    if kept == [NO, YES]:
        return Classes([labels.spellings[YES]], {YES: 0, NO: 1})
    return Classes([labels.spellings[key] for key in kept], {key: number for number, key in enumerate(kept)})
