"""Fix a job's inputs before its model starts, record them, and account for the rows that cannot be used."""

from biowarehouse import sql_files
from biowarehouse.errors import EmptySubsetError
from biowarehouse.runs.emptiness import why_empty
from biowarehouse.runs.job import DOCUMENTS, REQUESTED, SELECTED, Job
from biowarehouse.runs.requests import RESOLVE_LIST
from biowarehouse.runs.staleness import documents_query, fingerprint
from biowarehouse.store.connection import rows, value
from biowarehouse.store.quoting import identifier, literal
from biowarehouse.store.resolve import copy_part


def select_inputs(job: Job) -> None:
    request = job.request
    if request.reads_rows:
        job.depends_on(request.selection)
    if request.model.needs:
        _select_documents(job)
    if request.species is not None:
        job.db.execute(f"CREATE TEMP TABLE {REQUESTED} AS {RESOLVE_LIST}", [list(request.species)])
    elif not request.reads_rows:
        if not job.results.n_documents:
            cause = why_empty(job.db, str(request.view), request.where)
            raise EmptySubsetError(f"Cannot {request.task} on {request.view!r}: {cause}")
        _note_unused_rows(job)


def _select_documents(job: Job) -> None:
    db, needs = job.db, job.request.model.needs
    selection = f"SELECT DISTINCT {', '.join(map(identifier, needs))} FROM ({job.request.selection})"
    db.execute(f"CREATE TEMP TABLE {SELECTED} AS FROM query({literal(selection)})")
    db.execute(f"CREATE TEMP TABLE {DOCUMENTS} AS {documents_query(f'FROM {SELECTED}')}")
    if len(needs) > 1 or job.context.needs_functions(selection):
        job.depends_on(selection)
    job.results.n_documents = value(db, f"SELECT count(*) FROM {DOCUMENTS}")
    job.results.fingerprint = fingerprint(db, f"FROM {DOCUMENTS}")
    inputs = f"SELECT {literal(job.name)} AS run, doc_id, digest FROM {DOCUMENTS} ORDER BY doc_id"
    job.add(copy_part(db, job.workspace, "run_inputs", inputs))


def _note_unused_rows(job: Job) -> None:
    ((n_unknown, example, has_null),) = rows(job.db, sql_files.load(__file__, "unused_rows"))
    reasons = [f"{n_unknown:,} doc_id values that no stored document has, such as {example!r}"] * bool(n_unknown)
    reasons += ["the rows whose doc_id is null"] * bool(has_null)
    if reasons:
        used = f"{job.results.n_documents:,} documents used"
        job.reporter.note(f"{job.request.view}: {used}. Not used: {'; '.join(reasons)}.")
