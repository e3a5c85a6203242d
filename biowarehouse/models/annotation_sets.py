"""Choose sets of annotations, and say how far they cover a run. A `documents` parameter is a query with a `doc_id`."""

from collections.abc import Mapping, Sequence

from biowarehouse import sql_files
from biowarehouse.errors import SettingError, unknown
from biowarehouse.runs.job import DOCUMENTS, Job
from biowarehouse.store.connection import Connection, column, rows, value
from biowarehouse.store.quoting import literal

JOB_DOCUMENTS = f"FROM {DOCUMENTS}"
"""A query for the documents of the job's view."""


def annotation_sets(db: Connection, names: Sequence[str]) -> list[str]:
    """The sets that a setting names. With none named, the only one loaded."""
    known = column(db, "SELECT annotation_set FROM annotation_sets ORDER BY 1")
    if not names and len(known) != 1:
        raise SettingError(
            f"Say which annotations to use, as in annotations={known[0]}. Loaded: {', '.join(known)}."
            if known
            else "No annotations are loaded. Ingest some: CRAFT, BioC, PubTator or brat."
        )
    for name in names:
        if name not in known:
            raise unknown("annotation set", name, known)
    return list(names or known)


def is_in_sets(sets: Sequence[str]) -> str:
    """A condition on `annotation_set`, for a query that is kept or passed on as text and so can take no parameters."""
    return f"annotation_set IN ({', '.join(map(literal, sets))})"


def run_inputs(run: str) -> str:
    """A query for the documents that a run read."""
    return f"SELECT doc_id FROM run_inputs WHERE run = {literal(run)}"


def annotated_inputs(run: str, sets: Sequence[str] = ()) -> str:
    """A query for the documents that a run read and that these sets annotate. With no sets, any set counts."""
    where = f" WHERE {is_in_sets(sets)}" if sets else ""
    return f"{run_inputs(run)} AND doc_id IN (SELECT doc_id FROM annotated_documents{where})"


def count_clauses(counts: Mapping[str, int | None]) -> str:
    """The end of a note, such as "; 3 overlap a longer one", with a clause for each count above zero."""
    return "".join(f"; {count:,} {reason}" for reason, count in counts.items() if count)


def note_coverage(job: Job, sets: Sequence[str], documents: str = JOB_DOCUMENTS) -> None:
    """Say, for each set, how many of the documents it annotates, and how many of its own documents are left out."""
    n_documents = value(job.db, "SELECT count(*) FROM query(?)", documents)
    query = sql_files.load(__file__, "set_coverage")
    for name in sets:
        ((n_covered, n_annotated),) = rows(job.db, query, annotation_set=name, documents=documents)
        left_out = {
            "are not, and are left out": n_documents - n_covered,
            "more of the set's documents are outside the run": n_annotated - n_covered,
        }
        covered = f"{n_covered:,} of the run's {n_documents:,} documents are annotated"
        job.reporter.note(f"{name}: {covered}{count_clauses(left_out)}.")
