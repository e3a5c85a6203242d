"""Carry the positions of sequences between copies of the catalog. As in DuckDB, no rollback undoes a `nextval`."""

from typing import NamedTuple

from biowarehouse import sql_files
from biowarehouse.store.connection import Connection, rows
from biowarehouse.store.quoting import identifier, literal


class Sequence(NamedTuple):
    schema: str
    name: str
    increment: int
    min_value: int
    max_value: int
    cycles: bool


Positions = dict[Sequence, int]
"""The value that each sequence gives next."""


def positions(db: Connection, database: str = "warehouse") -> Positions:
    listed = rows(db, sql_files.load(__file__, "sequences"), database=database)
    return {Sequence(*sequence): int(sql.rpartition(" START ")[2].split()[0]) for *sequence, sql in listed}


def moved(before: Positions, after: Positions) -> Positions:
    return {sequence: position for sequence, position in after.items() if before.get(sequence, position) != position}


def move(db: Connection, wanted: Positions, database: str = "warehouse") -> None:
    for sequence, position in wanted.items():
        name = literal(".".join(map(identifier, (database, sequence.schema, sequence.name))))
        is_exhausted = not sequence.min_value <= position <= sequence.max_value
        db.execute(
            f"SELECT system.main.setval({name}, {position - is_exhausted * sequence.increment}, {is_exhausted})"
        ).fetchall()


def follow(db: Connection, leading: Positions, database: str = "warehouse") -> None:
    """Set a database's sequences to the positions that their namesakes have in `leading`."""
    move(db, moved(positions(db, database), leading), database)
