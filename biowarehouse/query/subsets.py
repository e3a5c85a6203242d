"""Make a corpus as a view."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import duckdb

from biowarehouse.errors import SettingError
from biowarehouse.progress import Reporter
from biowarehouse.query.references import SqlText, UserDefinitions, is_pipe
from biowarehouse.query.tokens import Tokens, calls, tokenize
from biowarehouse.runs.emptiness import why_empty
from biowarehouse.store import names
from biowarehouse.store.connection import Connection, rows, value
from biowarehouse.store.quoting import identifier, literal
from biowarehouse.store.snapshot import Snapshot

_STORE_IT = "To keep the rows, store them with CREATE TABLE ... AS: any table with a doc_id is a corpus."
_SESSION_FUNCTIONS = {"getvariable", "getenv", "current_setting", "currval", "nextval", "setval"}
_RANDOM_FUNCTIONS = {"random", "uuid", "uuidv4", "uuidv7", "gen_random_uuid"}


def create(
    snapshot: Snapshot,
    name: str,
    mesh: Sequence[str],
    search: str | None,
    sql: str | None,
    major: bool,
    sample: int | None,
    seed: int,
    reporter: Reporter,
) -> int:
    """Returns how many documents the new view has."""
    db = snapshot.db
    names.require_no_relation(db, names.require_valid(name))
    if sum(map(bool, (mesh, search, sql))) > 1 or not (mesh or search or sql or sample):
        raise SettingError("Define the subset by one of MeSH terms, a search and a SQL query.")
    if "" in (search, sql):
        raise SettingError("The subset's query is empty. Give one, or leave it out to sample all_corpus.")
    if major and not mesh:
        raise SettingError("Only a subset by MeSH terms can be limited to major topics.")
    if sample is not None and sample < 1:
        raise SettingError(f"A sample needs at least one document, not {sample}.")
    if search:
        query = _search_query(search)
    else:
        query = _mesh_query(db, mesh, major) if mesh else _validated_query(db, sql or "FROM all_corpus")
    if sample:
        query = f"WITH whole AS ({query}\n) FROM sample_corpus('whole', {int(sample)}, seed := {int(seed)})"
    size = value(db, f"SELECT count(DISTINCT doc_id) FROM ({query}\n)")  # First: a query that fails leaves no view.
    snapshot.edit(lambda: db.execute(f"CREATE VIEW {identifier(name)} AS {query}"))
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


def _search_query(search: str) -> str:
    """With the columns of `articles`, which are null for a user's own documents."""
    from biowarehouse.query.search.syntax import parse  # Every command imports this module, and few need that.

    parse(search)  # A mistake is then a SettingError, not one of DuckDB's.
    hits = f"SELECT doc_id FROM search_hits('corpus', [{literal(search)}], NULL, NULL)"
    return f"FROM ({hits}) LEFT JOIN articles USING (doc_id)"


def _validated_query(db: Connection, sql: str) -> str:
    statements = db.extract_statements(sql)
    if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
        raise SettingError("A subset is defined by one SELECT statement.")
    end = next((token.start for token in tokenize(statements[0].query) if token.word == ";"), None)
    query = statements[0].query.encode()[:end].decode().strip()
    _require_reproducible(db, SqlText(query))
    try:
        columns = db.sql(query).columns
    except (duckdb.CatalogException, duckdb.BinderException) as error:
        raise SettingError(
            f"{error}\nA subset is a stored view, which cannot use a temporary object, a registered frame or an "
            f"attached database. {_STORE_IT}"
        ) from None
    if "doc_id" not in map(str.lower, columns):
        raise SettingError(
            "The query has no doc_id column, which a corpus needs. Select it, from articles for example."
        )
    return query


def _require_reproducible(db: Connection, query: SqlText) -> None:
    """The view must hold the same documents in another process, from another folder."""
    definitions = UserDefinitions(db)
    for text in definitions.with_dependencies([query]):
        for path in definitions.files(text):
            if is_pipe(path) or not (Path(path).is_absolute() or "://" in path):
                raise SettingError(
                    f"A subset is a stored view, which would not find the same {path!r} next time. "
                    "Load the file with `ingest --as table`, or give the absolute path of a regular file."
                )
        for _, function in calls(text.tokens):
            if function in _SESSION_FUNCTIONS:
                raise SettingError(
                    f"A subset is a stored view, and {function}() would give something else next time. "
                    f"Write the value into the query. {_STORE_IT}"
                )
        if _is_random(text.tokens):
            raise SettingError(
                "A subset is a stored view, and a random choice would differ at each reading. "
                f"Use --sample, which is seeded. {_STORE_IT}"
            )


def _is_random(tokens: Tokens) -> bool:
    """Even with a seed, DuckDB's own sampling depends on how the rows are stored, which commits change."""
    words = [token.word for token in tokens]
    samples = "tablesample" in words or ("using", "sample") in pairwise(words)
    return samples or any(function in _RANDOM_FUNCTIONS for _, function in calls(tokens))
