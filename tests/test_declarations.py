"""What the files in schemas/ and sql/ declare must agree with what DuckDB's own parser and catalog make of them."""

import json
from graphlib import TopologicalSorter
from itertools import chain

import duckdb
import pytest

from biowarehouse.store import declarations
from biowarehouse.store.storage_rules import storage_rules
from tests.samples import DESCRIPTORS, citation, pubmed, rows

SCHEMAS = declarations.definitions_in("schemas")
BUILT_INS = declarations.definitions_in("sql/views") | declarations.definitions_in("sql/macros")
TABLES = {table.replace("shape.", "stored.") for schema in SCHEMAS.values() for table in schema.column_comments}


@pytest.fixture(scope="module")
def db():
    """A database in which every file has been run whole, as plain SQL."""
    with duckdb.connect() as db:
        db.execute(declarations.read("schemas")["catalog"])
        for table in declarations.stored_tables():
            db.execute(f"{declarations.read('schemas')[table]} CREATE VIEW stored.{table} AS FROM shape.{table}")
        files = declarations.read("sql/views") | declarations.read("sql/macros")
        for name in TopologicalSorter({name: built_in.uses for name, built_in in BUILT_INS.items()}).static_order():
            if name not in TABLES:
                db.execute(files[name])
        yield db


def names_in(db, query):
    """The built-in tables, views and macros that DuckDB's parser finds in a query."""
    names = set()

    def note(node):
        if name := node.get("table_name") or node.get("function_name"):
            names.add(".".join(filter(None, [node.get("schema_name") or node.get("schema"), name])))
        return node

    tree = json.loads(db.execute("SELECT json_serialize_sql(?)", [query]).fetchall()[0][0], object_hook=note)
    assert not tree["error"], tree
    return names & {*TABLES, *BUILT_INS}


def test_each_view_and_macro_declares_exactly_what_it_uses(db):
    bodies = """
        SELECT schema_name, view_name, substr(sql, strpos(sql, ' AS ') + 4) FROM duckdb_views() WHERE NOT internal
        UNION ALL SELECT schema_name, function_name, if(function_type = 'macro', 'SELECT ', '') || macro_definition
        FROM duckdb_functions() WHERE NOT internal"""
    queries = {f"{schema}.{name}".removeprefix("main."): query for schema, name, query in db.sql(bodies).fetchall()}
    used = {name: names_in(db, queries[name]) for name in BUILT_INS}
    assert used == {name: set(built_in.uses) for name, built_in in BUILT_INS.items()}


def test_the_comments_are_read_as_duckdb_reads_them(db):
    of_objects = """
        SELECT schema_name || '.' || view_name, comment FROM duckdb_views() WHERE comment IS NOT NULL
        UNION ALL SELECT schema_name || '.' || function_name, comment FROM duckdb_functions() WHERE NOT internal"""
    assert {name.removeprefix("main."): comment for name, comment in db.sql(of_objects).fetchall()} == {
        name: built_in.comment for name, built_in in BUILT_INS.items()
    }
    of_columns = "SELECT schema_name || '.' || table_name, column_name, comment FROM duckdb_columns()"
    commented = db.sql(f"{of_columns} WHERE comment IS NOT NULL").fetchall()
    assert {(name.removeprefix("main."), column, comment) for name, column, comment in commented} == {
        (name, column, comment)
        for definition in [*SCHEMAS.values(), *BUILT_INS.values()]
        for name, columns in definition.column_comments.items()
        for column, comment in columns.items()
    }
    assert db.sql(f"{of_columns} WHERE schema_name IN ('shape', 'meta') AND comment IS NULL").fetchall() == []


def test_each_public_macro_states_its_true_usage():
    for name, macro in declarations.definitions_in("sql/macros").items():
        assert "." in name or f"CREATE OR REPLACE MACRO {macro.usage} AS" in macro.create.replace('"', ""), name


def test_a_column_inherits_its_comment_through_views_and_macros(warehouse):
    query = "SELECT comment FROM duckdb_columns() WHERE table_name = 'specific_corpus' AND column_name = 'journal'"
    assert warehouse.sql(query).fetchall() == [(SCHEMAS["records"].column_comments["shape.records"]["journal"],)]


def stored_tables_behind(names):
    """The stored tables that some tables, views and macros read, directly or not."""
    direct = {name.removeprefix("stored.") for name in names if name in TABLES}
    return direct.union(*(stored_tables_behind(BUILT_INS[name].uses) for name in names if name in BUILT_INS))


def test_a_resolved_table_declares_the_tables_that_it_reads_and_comes_after_the_resolved_ones(db):
    resolved = storage_rules().resolved
    assert set(resolved) == set(declarations.read("sql/resolve"))
    # An annotation set's ontology file comes and goes with it, and so changes ontology_terms too.
    exempt = {"concept_sources": {"annotated_documents"}}
    for position, (table, rules) in enumerate(resolved.items()):
        read = stored_tables_behind(names_in(db, declarations.read("sql/resolve")[table])) - {table}
        assert read & set(resolved) <= set(list(resolved)[:position]), table
        declared = set(rules.inputs).union(*rules.conditional_inputs.values(), exempt.get(table, ()))
        assert read - set(resolved) <= declared <= set(declarations.stored_tables()) - set(resolved), table


def test_the_storage_rules_name_only_tables_and_columns_that_exist():
    rules, tables = storage_rules(), set(declarations.stored_tables())
    assert {*rules.planned_rows, *rules.compaction.tables, *rules.compaction.max_small_parts} <= tables
    columns = {column for table in tables for column in SCHEMAS[table].column_comments[f"shape.{table}"]}
    assert columns.issuperset(chain([rules.compaction.key], *rules.columns))


def test_a_repaired_resolved_table_is_computed_under_its_conditions(warehouse, load):
    """A tree file gives only names, so the identifiers must be taken from the records' headings again."""
    tree = "".join(f"{name};{number}\n" for _, name, numbers, _ in DESCRIPTORS for number in numbers)
    load({"mtrees2015.bin": tree, "pubmed.xml": pubmed(citation(1, mesh=["D001412"]))})
    descriptors = "FROM mesh_descriptors WHERE ui = 'D001412'"
    before = rows(warehouse, descriptors)
    (part,) = (warehouse.path / "data/mesh").iterdir()
    part.write_bytes(b"")
    warehouse.check(repair=True)
    assert rows(warehouse, descriptors) == before != []
