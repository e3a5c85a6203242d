"""Corpora as views: making them, and saying why one is empty."""

from collections.abc import Sequence

import duckdb

from biowarehouse.errors import SettingError
from biowarehouse.progress import Reporter
from biowarehouse.store import names
from biowarehouse.store.connection import Connection, rows, value
from biowarehouse.store.inputs import view_query
from biowarehouse.store.quoting import identifier, literal
from biowarehouse.store.snapshot import Snapshot


def create(
    snapshot: Snapshot,
    name: str,
    mesh: Sequence[str],
    sql: str | None,
    major: bool,
    sample: int | None,
    seed: int,
    reporter: Reporter,
) -> int:
    """Returns how many documents the new view has."""
    db = snapshot.db
    names.require_no_relation(db, names.require_valid(name))
    if (mesh and sql) or not (mesh or sql or sample):
        raise SettingError("Define the subset by either MeSH terms or a SQL query.")
    if major and not mesh:
        raise SettingError("Only a subset by MeSH terms can be limited to major topics.")
    if sample is not None and sample < 1:
        raise SettingError(f"A sample needs at least one document, not {sample}.")
    query = _mesh_query(db, mesh, major) if mesh else _checked(db, sql or "FROM all_corpus")
    if sample:
        query = f"WITH whole AS ({query}\n) FROM sample_corpus('whole', {int(sample)}, seed := {int(seed)})"
    snapshot.edit(lambda: db.execute(f"CREATE VIEW {identifier(name)} AS {query}"))
    size = value(db, f"SELECT count(DISTINCT doc_id) FROM {identifier(name)}")
    if not size:
        reporter.note(f"{name} is empty for now: {why_empty(db, name, None)}")
    return size


def look_up_mesh(db: Connection, terms: Sequence[str]) -> list[tuple[str | None, str]]:
    """The identifier, if it has one, and the name of what each term stands for."""
    try:
        return rows(db, "SELECT DISTINCT ui, name FROM mesh_lookup(?) ORDER BY ALL", list(terms))
    except duckdb.InvalidInputException as error:
        raise SettingError(str(error).removeprefix("Invalid Input Error: ")) from None


def _mesh_query(db: Connection, terms: Sequence[str], major: bool) -> str:
    """The view holds identifiers, since names and tree numbers change from year to year."""
    keys = sorted({ui or name for ui, name in look_up_mesh(db, terms)})
    return f"FROM mesh_subset([{', '.join(map(literal, keys))}], major_only := {bool(major)})"


def _checked(db: Connection, sql: str) -> str:
    statements = db.extract_statements(sql)
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        raise SettingError("A subset is defined by one SELECT statement.")
    query = statements[0].query.strip().removesuffix(";")
    if "doc_id" not in map(str.lower, db.sql(query).columns):
        raise SettingError(
            "The query has no doc_id column, which a corpus needs. Select it, from articles for example."
        )
    return query


def why_empty(db: Connection, view: str, where: str | None) -> str:
    """The cause and the remedy, for a selection that holds no stored document."""

    def exists(query: str) -> bool:
        return value(db, "SELECT EXISTS (FROM query(?))", query)

    if not exists("FROM documents"):
        return "the warehouse has no documents. Ingest some first."
    if exists(view_query(view, where)):
        example = value(db, "SELECT doc_id FROM documents LIMIT 1")
        return f"none of its doc_id values is that of a stored document. They look like {example!r}."
    if where and exists(view_query(view, None)):
        return f"none of its rows meets the condition {where}."
    definition = value(db, "SELECT sql FROM duckdb_views() WHERE view_name = ? AND database_name = 'warehouse'", view)
    uses = (definition or "").replace("all_corpus", "")
    if not any(sign in uses for sign in ("mesh_", "_corpus")) or view == "all_corpus":
        return "it has no rows."
    if not exists("FROM mesh_descriptors"):
        return "no MeSH is loaded. Ingest a descriptor file, such as desc2024.xml.gz."
    indexed = value(db, "SELECT count(DISTINCT doc_id) FROM mesh_headings")
    if not indexed:
        return "no article has MeSH headings. Full text carries none: ingest the articles' PubMed records."
    total = value(db, "SELECT count(*) FROM articles")
    return f"it holds none of the {indexed:,} articles that have MeSH headings (of {total:,}). Choose broader terms."
