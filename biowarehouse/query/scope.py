"""Which database a name in the user's SQL belongs to, by DuckDB's rules for the search path."""

from functools import cached_property

from biowarehouse.query.references import SqlText, UserDefinitions
from biowarehouse.query.tokens import Name, TokenScanner, tokenize
from biowarehouse.store.connection import column, rows, value

WAREHOUSE = "warehouse"

_LISTINGS = {
    "table": "table_name, sql FROM system.main.duckdb_tables()",
    "view": "view_name, '' FROM system.main.duckdb_views()",
    "sequence": "sequence_name, '' FROM system.main.duckdb_sequences()",
    "index": "index_name, '' FROM system.main.duckdb_indexes()",
    "type": "type_name, '' FROM system.main.duckdb_types()",
    "macro": "function_name, '' FROM system.main.duckdb_functions() WHERE NOT internal",
    "schema": "schema_name, '' FROM system.main.duckdb_schemas()",
}
KINDS = tuple(_LISTINGS)

Place = tuple[str, str]
"""A database and a schema."""


class Scope(UserDefinitions):
    """The names that a connection sees at one moment."""

    @cached_property
    def _objects(self) -> dict[str, dict[Name, str]]:
        return {}

    def objects(self, kind: str) -> dict[Name, str]:
        """By database, schema and name. A table comes with its definition."""
        if kind not in self._objects:
            listed = rows(self.db, f"SELECT database_name, schema_name, {_LISTINGS[kind]}")
            self._objects[kind] = {tuple(part.lower() for part in name): sql for *name, sql in listed}
        return self._objects[kind]

    @cached_property
    def databases(self) -> set[str]:
        return {name.lower() for name in column(self.db, "SELECT database_name FROM system.main.duckdb_databases()")}

    @cached_property
    def search_path(self) -> list[Place]:
        scanner, names = TokenScanner(tokenize(value(self.db, "SELECT system.main.current_setting('search_path')"))), []
        while name := scanner.take_name():
            names.append(name)
            scanner.take(",")
        current = names[0][0] if names and len(names[0]) > 1 else WAREHOUSE
        return [*((name[0] if len(name) > 1 else current, name[-1]) for name in names), (current, "main")]

    def find(self, kind: str, name: Name, home: Place | None = None) -> SqlText | None:
        """The object that a name means, if there is one. `home` is where the definition that uses it lies."""
        path = [("temp", "main"), *([home, (home[0], "main")] if home else []), *self.search_path]
        kinds = ("table", "view") if kind in ("table", "view") else (kind,)  # These two share their names.
        for place in self._places(name, path):
            for listed in map(self.objects, kinds):
                if (key := (*place, name[-1])) in listed:
                    return SqlText(listed[key], place)
        return None

    def database_for_new(self, name: Name) -> str:
        """Where an object of that name would be created, if it is not temporary."""
        places = self._places(name, self.search_path)
        existing = (database for database, schema in places if (database, schema, schema) in self.objects("schema"))
        return next(existing, places[0][0])

    def _places(self, name: Name, path: list[Place]) -> list[Place]:
        if len(name) > 2:
            return [(name[0], name[1])]
        if len(name) < 2:
            return path
        if name[0] in self.databases:
            return [place for place in path if place[0] == name[0]] + [(name[0], "main")]
        return [(database, name[0]) for database, _ in path]
