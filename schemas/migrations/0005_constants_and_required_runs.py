"""A run records its model's tuned constants, and the other runs that it needs in order to predict."""

import json
from contextlib import suppress
from pathlib import Path

from duckdb import DuckDBPyConnection

_ALTER_CATALOG = """
ALTER TABLE meta.runs ADD COLUMN constants VARCHAR;
ALTER TABLE meta.runs ADD COLUMN required_runs VARCHAR[]"""
_DESCRIPTIONS = """
SELECT run, path FROM meta.runs JOIN meta.parts ON owner = 'run:' || run
WHERE model IN ('pooled', 'lstm') AND table_name = 'models' AND path = source || '/model.json'"""


def migrate_catalog(db: DuckDBPyConnection, root: Path) -> None:
    db.execute(_ALTER_CATALOG)
    for run, path in db.execute(_DESCRIPTIONS).fetchall():
        with suppress(OSError, ValueError):  # A damaged model cannot predict in any case.
            word_vectors = json.loads((root / path).read_bytes())["embedding"]["run"]
            db.execute("UPDATE meta.runs SET required_runs = [?] WHERE run = ?", [word_vectors, run])
