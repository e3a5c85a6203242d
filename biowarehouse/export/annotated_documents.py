"""Read the mentions of runs and of annotation sets back from the warehouse, each with its document's text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from biowarehouse import sql_files
from biowarehouse.errors import SettingError
from biowarehouse.formats.annotated import Annotated, Argument, Entity, Mention, Relation, Spans
from biowarehouse.models.tagging.annotation_data import load_texts
from biowarehouse.models.tagging.arrays import iob
from biowarehouse.runs import run_table
from biowarehouse.store.connection import column, rows, value
from biowarehouse.store.quoting import literal
from biowarehouse.store.snapshot import Snapshot

_DOCUMENTS_PER_BATCH = 500
_TABLES = ("mentions", "taxon_mentions")


def annotated_documents(snapshot: Snapshot, names: Sequence[str]) -> Iterator[tuple[Annotated, iob.Tokens]]:
    """Each document once, with the mentions of all of `names`, which are runs or annotation sets."""
    db, sets = snapshot.db, [name for name in names if _is_annotation_set(snapshot, name)]
    runs = [_exportable_run(snapshot, name) for name in names if name not in sets]
    doc_ids = column(db, sql_files.load(__file__, "annotated_doc_ids"), runs=runs, sets=sets)
    for start in range(0, len(doc_ids), _DOCUMENTS_PER_BATCH):
        batch = doc_ids[start : start + _DOCUMENTS_PER_BATCH]
        texts = load_texts(db, f"FROM documents WHERE doc_id IN ({', '.join(map(literal, batch))})")
        mentions = rows(db, sql_files.load(__file__, "mentions"), runs=runs, sets=sets, doc_ids=batch)
        for doc_id, concept, spans, mention_type in mentions:
            texts[doc_id][0].keep(Mention(concept, _spans(spans)), mention_type)
        relations = rows(db, sql_files.load(__file__, "relations"), sets=sets, doc_ids=batch)
        for doc_id, number, relation, arguments, attributes in relations:
            pairs = tuple((attribute["name"], attribute["value"]) for attribute in attributes)
            if doc_id in texts:  # A document without any text is not written.
                texts[doc_id][0].relations[number] = Relation(relation, tuple(map(_argument, arguments)), pairs)
        yield from texts.values()


def _is_annotation_set(snapshot: Snapshot, name: str) -> bool:
    """A run takes priority over a set of the same name."""
    is_run = name.lower() in run_table.all_runs(snapshot)
    return not is_run and bool(value(snapshot.db, "FROM annotation_sets WHERE annotation_set = ?", name))


def _exportable_run(snapshot: Snapshot, name: str) -> str:
    """The run's name as it is stored. It must have mentions, and their offsets must still fit the texts."""
    run = run_table.finished(snapshot, name)["run"]
    if not any(value(snapshot.db, f"FROM {table} WHERE run = ? LIMIT 1", run) for table in _TABLES):
        raise SettingError(f"Run {name!r} has no mentions. Name a tagging run, or a set of annotations.")
    changed = "SELECT doc_id FROM run_inputs ANTI JOIN stored.current_records USING (doc_id, digest) WHERE run = ?"
    if value(snapshot.db, changed, run):
        raise SettingError(f"Texts that run {name!r} tagged have changed, so its offsets do not hold. Predict again.")
    return run


def _spans(stored: Iterable[Mapping[str, int]] | None) -> Spans:
    return tuple((span["start_char"], span["end_char"]) for span in stored or ())


def _argument(stored: Mapping[str, Any]) -> Argument:
    if stored["relation_number"]:
        return Argument(stored["role"], stored["relation_number"])
    return Argument(
        stored["role"], Entity(tuple(stored["concept_ids"]), stored["mention_type"], _spans(stored["spans"]))
    )
