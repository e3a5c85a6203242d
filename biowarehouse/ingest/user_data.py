"""Readers of a user's own tables and documents."""

from collections.abc import Iterator
from functools import partial

from biowarehouse import sql_files
from biowarehouse.errors import FormatError
from biowarehouse.formats import tables
from biowarehouse.formats.accounts import Account
from biowarehouse.formats.tables import LINE
from biowarehouse.ingest.column_types import typed_columns
from biowarehouse.ingest.load import Load
from biowarehouse.ingest.non_data import without_non_data
from biowarehouse.ingest.staging import Staged, staged
from biowarehouse.ingest.tasks import Piece, parse_texts
from biowarehouse.store.connection import rows, value
from biowarehouse.store.parts import USER_PREFIX, finished, new_file
from biowarehouse.store.quoting import file_literal, identifier, literal

_PIECE_CHARS = 1 << 20


def read_table(load: Load) -> None:
    name = load.claim_table()
    account = Account("rows")
    with staged(load) as table:
        _store(load, name, without_non_data(load, table, account), [], table.columns)
    account.n_used = load.n_records
    if account.n_unused:
        load.notes.append(f"{account}; --set rows=all keeps every row")


def read_documents(load: Load) -> Iterator[Piece]:
    """Each row becomes a document, and the other columns a view of the same name: a corpus."""
    name = load.claim_collection()
    with staged(load) as table:
        options = load.request.options
        text = table.require(*([options["text"]] if "text" in options else ["text", "body", "content", "abstract"]))
        title = table.require(options["title"]) if "title" in options else table.find("title")
        key = table.require(options["id"]) if "id" in options else table.find("doc_id", "id", "pmid")
        prefix = literal(f"{name}:")
        content = f"concat({title or 'NULL'}, chr(10), {text})"
        local_id = rf"regexp_replace({key}::VARCHAR, '^(\d+)\.0$', '\1')" if key else f"md5({content})[:16]"
        doc_id = f"if(starts_with({local_id}, {prefix}), '', {prefix}) || {local_id}"
        columns = {"line": LINE, "given_id": key or "NULL", "doc_id": doc_id}
        columns |= {"text": f"{text}::VARCHAR", "title": f"{title or 'NULL'}::VARCHAR"}
        documents = f"SELECT {', '.join(f'{sql} AS {alias}' for alias, sql in columns.items())} FROM {table.source}"
        if key:
            _require_ids(load, documents, key)
        load.require_new_ids(name, load.db.sql(f"SELECT doc_id FROM ({documents})").to_arrow_table()[0])
        others = [column for column in table.columns if identifier(column) != text and column.lower() != "doc_id"]
        leading = [f"{doc_id} AS doc_id"]
        if any(column.lower() == "doc_id" and identifier(column) != key for column in table.columns):
            leading.append("doc_id AS given_doc_id")
        _store(load, name, table, leading, others)
        _note_gaps(load, documents)

        mean_length = value(load.db, f"SELECT avg(length(text)) FROM ({documents})") or 1
        texts = load.db.sql(f"SELECT doc_id, coalesce(text, '') AS text, title FROM ({documents})")
        for batch in texts.to_arrow_reader(int(_PIECE_CHARS / mean_length) + 1):
            yield Piece(partial(parse_texts, batch), 4 * batch.nbytes)


def _note_gaps(load: Load, documents: str) -> None:
    """Note the rows that are in the view but have no text, or the same text as another row."""
    query = sql_files.load(__file__, "document_gaps")
    ((n_rows, n_documents, n_empty, line),) = rows(load.db, query, documents=documents)
    if n_empty:
        load.notes.append(f"no text in {n_empty:,} of {n_rows:,} rows, the first on line {line}")
    if n_documents < n_rows:
        load.notes.append(f"{n_rows:,} rows make {n_documents:,} documents, as some have the same title and text")


def _require_ids(load: Load, documents: str, key: str) -> None:
    for given_id, lines in rows(load.db, sql_files.load(__file__, "first_bad_id"), documents=documents):
        if given_id is None:
            raise FormatError(f"line {lines[0]}: no value in column {key}; give every document an id")
        raise FormatError(f"line {lines[1]}: id {given_id!r} is also on line {lines[0]}; make the ids distinct")


def _store(load: Load, name: str, table: Staged, leading: list[str], columns: list[str]) -> None:
    selected = ", ".join(map(identifier, columns))
    if table.is_text:
        selected, notes = typed_columns(load.db, table.source, columns, tables.separator(load.member))
        load.notes += notes
    # A part is written even without rows, since it holds the columns.
    file = new_file(load.request.workspace)
    query = f"SELECT {', '.join(filter(None, [*leading, selected]))} FROM {table.source}"
    _require_compatible_types(load, name, query)
    n_rows = value(load.db, f"COPY ({query}) TO {literal(file)} (FORMAT parquet, COMPRESSION zstd)")
    load.add([finished(file, USER_PREFIX + name, n_rows)])


def _require_compatible_types(load: Load, name: str, query: str) -> None:
    """Under one name, a column may be numbers in one file and text in another, but not numbers and dates."""

    def types(selection: str) -> dict[str, str]:
        relation = load.db.sql(selection)
        return {column.lower(): str(kind) for column, kind in zip(relation.columns, relation.types, strict=True)}

    new_types = types(query)
    for file in load.parts_from_other_files(USER_PREFIX + name):
        for column, kind in types(f"FROM read_parquet({file_literal(file)}, hive_partitioning = false)").items():
            both = {kind, new_types.get(column, kind)} - {"VARCHAR"}
            if len(both) > 1 and not both <= {"INTEGER", "BIGINT", "FLOAT", "DOUBLE"}:
                raise FormatError(
                    f"column {column!r} is {new_types[column]} here, but {kind} in {name!r}; use another --name"
                )
