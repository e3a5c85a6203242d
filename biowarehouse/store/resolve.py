"""Compute the resolved tables: those that are derived from others once, at commit, rather than in every query."""

from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import astuple, dataclass, field
from pathlib import Path

from biowarehouse.store import declarations
from biowarehouse.store.changes import Arrivals
from biowarehouse.store.connection import Connection, value
from biowarehouse.store.definitions import skip_if_incompatible
from biowarehouse.store.parts import Part, finished, new_file
from biowarehouse.store.quoting import file_literal, literal
from biowarehouse.store.storage_rules import ROW_GROUP_SIZE, ResolvedTable, storage_rules
from biowarehouse.store.stored_views import from_clause, refresh_view


@dataclass
class Difference:
    """The parts that a commit adds and removes, other than by a merge that keeps every row."""

    added: list[Part] = field(default_factory=list)
    removed: list[Part] = field(default_factory=list)
    is_upgrade: bool = False

    @property
    def tables(self) -> set[str]:
        return {part.table_name for part in self.added + self.removed}


def copy_part(
    db: Connection,
    workspace: Path,
    table: str,
    query: str,
    row_group: int = ROW_GROUP_SIZE,
    *,
    even_if_empty: bool = False,
) -> list[Part]:
    """Write a query's rows as one part; or none, if there are no rows."""
    file = new_file(workspace)
    options = f"FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, USE_TMP_FILE false, ROW_GROUP_SIZE {row_group}"
    n_rows = value(db, f"COPY ({query}\n) TO {literal(file)} ({options})")
    if not (n_rows or even_if_empty):
        file.unlink()
        return []
    columns = db.sql(f"FROM read_parquet({file_literal(file)}, hive_partitioning = false)").columns
    return [finished(file, table, n_rows, columns)]


def add_parts(db: Connection, parts: Iterable[Part]) -> None:
    """List parts in the catalog."""
    n_columns = len(db.table("meta.parts").columns)  # Fewer, for work that an older release left waiting.
    listed = [", ".join("NULL" if v is None else literal(str(v)) for v in astuple(part)[:n_columns]) for part in parts]
    if listed:
        db.execute(f"INSERT INTO meta.parts VALUES ({'), ('.join(listed)})")


def resolve(db: Connection, arrivals: Arrivals, difference: Difference) -> set[str]:
    """Bring the resolved tables up to date. Returns the stored tables whose rows may have changed."""
    recomputed = set()
    for table, rules in storage_rules().resolved.items():
        is_outdated = bool(difference.tables & {table, *_current_inputs(db, table, rules, difference)})
        if is_outdated or difference.is_upgrade:
            with nullcontext() if is_outdated else skip_if_incompatible(db):
                _compute(db, arrivals, table, rules, difference)
            recomputed.add(table)
    return difference.tables | recomputed


def _current_inputs(db: Connection, table: str, rules: ResolvedTable, difference: Difference) -> set[str]:
    """If the table may have to be computed, this also sets the SQL variable of each of its conditions."""
    inputs = set(rules.inputs)
    if difference.is_upgrade or difference.tables & inputs.union([table], *rules.conditional_inputs.values()):
        for condition, more_inputs in rules.conditional_inputs.items():
            holds = bool(value(db, declarations.read("sql/conditions")[condition]))
            db.execute(f"SET VARIABLE {condition} = {holds}")
            inputs.update(more_inputs if holds else ())
    return inputs


def _compute(db: Connection, arrivals: Arrivals, table: str, rules: ResolvedTable, difference: Difference) -> None:
    if rules.incremental_over:
        _prepare_increment(db, table, rules.incremental_over, rules, difference)
    parts = copy_part(db, arrivals.scratch, table, declarations.read("sql/resolve")[table], rules.row_group_size)
    arrivals.place(parts, arrivals.scratch)
    if not rules.appends:
        _unlist_parts(db, table)
    add_parts(db, parts)
    refresh_view(db, table)


def _prepare_increment(db: Connection, table: str, source: str, rules: ResolvedTable, difference: Difference) -> None:
    """Define the view `new_<source>` and the variable `from_scratch`, as `ResolvedTable` describes them."""
    shrunk = {part.table_name for part in difference.removed if not (part.owner and rules.ignores_owned_parts)}
    from_scratch = difference.is_upgrade or bool(shrunk & {source, table})
    if from_scratch:
        _unlist_parts(db, table)
        refresh_view(db, table)
    added = [part for part in {*difference.added} - {*difference.removed} if part.table_name == source]
    new_rows = f"stored.{source}" if from_scratch else from_clause(db, source, added)
    db.execute(f"CREATE OR REPLACE TEMP VIEW new_{source} AS FROM {new_rows}")
    db.execute(f"SET VARIABLE from_scratch = {from_scratch}")


def _unlist_parts(db: Connection, table: str) -> None:
    db.execute(f"DELETE FROM meta.parts WHERE table_name = {literal(table)}")
