"""The catalog lists the files of saved models, the columns of each part, and the files that commits have retired."""

import json
from pathlib import Path

from duckdb import DuckDBPyConnection
from xxhash import xxh3_128_hexdigest

_ALTER_CATALOG = """
ALTER TABLE meta.format ADD COLUMN warehouse_id VARCHAR;
ALTER TABLE meta.format ADD COLUMN n_commits BIGINT;
ALTER TABLE meta.parts ADD COLUMN columns VARCHAR;
ALTER TABLE meta.parts ADD COLUMN format INTEGER;
CREATE TABLE meta.retired (path VARCHAR);
UPDATE meta.format SET warehouse_id = uuid(), n_commits = 0;
UPDATE meta.parts SET format = 1, columns = (
    SELECT string_agg(column_name, ',' ORDER BY column_index) FROM duckdb_columns() AS declared
    WHERE database_name = 'warehouse' AND schema_name = 'shape' AND declared.table_name = parts.table_name
)"""
_RUNS_WITH_SAVED_MODELS = """
SELECT run FROM meta.runs
WHERE status = 'done' AND trained_run IS NULL
    AND model IN ('elmo', 'phenotype', 'tfidf-svm', 'pooled', 'lstm', 'taxonomy', 'tagger', 'dictionary', 'rnn-tagger')
"""
_CHECKSUMS = ".checksums.json"
# Version 1 kept no record of which files it had finished with. These tables' can at worst be computed again.
_RESOLVED_TABLES = (
    "superseded",
    "indexed_terms",
    "papers",
    "mesh",
    "taxon_keys",
    "taxon_matches",
    "label_votes",
    "concept_sources",
    "concept_ancestors",
)


def migrate_catalog(db: DuckDBPyConnection, root: Path) -> None:
    db.execute(_ALTER_CATALOG)
    retired = [path for table in _RESOLVED_TABLES for path in (root / "data" / table).glob("?" * 16 + ".parquet")]
    for (run,) in db.execute(_RUNS_WITH_SAVED_MODELS).fetchall():
        folder = root / "models" / run
        retired.append(folder / _CHECKSUMS)
        for name, checksum in _checksums(folder).items():
            retired.append(folder / name)  # This counts only once a later migration has replaced the file.
            size = (folder / name).stat().st_size if (folder / name).exists() else 0
            db.execute(
                "INSERT INTO meta.parts VALUES ('models', ?, 0, ?, ?, ?, ?, NULL, NULL, 1)",
                [f"models/{run}/{name}", size, checksum, f"run:{run}", f"models/{run}"],
            )
    db.execute("INSERT INTO meta.retired SELECT unnest(?::VARCHAR[])", [[str(p.relative_to(root)) for p in retired]])


def _checksums(folder: Path) -> dict[str, str]:
    """As 0.2.0 recorded them, or else of the files as they are. A model that has gone is listed as one missing file."""
    try:
        return json.loads((folder / _CHECKSUMS).read_bytes())
    except (FileNotFoundError, ValueError):
        files = [file for file in folder.rglob("*") if file.is_file() and file.name != _CHECKSUMS]
        return {str(file.relative_to(folder)): xxh3_128_hexdigest(file.read_bytes()) for file in files} or {"model": ""}
