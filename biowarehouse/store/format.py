"""Where the files that define the storage format lie, and the version of it that this release writes."""

from pathlib import Path

_HERE = Path(__file__).parent
DEFINITIONS = _HERE if (_HERE / "schemas").is_dir() else _HERE.parents[1]
"""The parent of the folders `schemas` and `sql`: this package in a wheel, or else the checkout."""

MIGRATIONS = {int(file.name[:4]): file for file in sorted((DEFINITIONS / "schemas/migrations").glob("[0-9]*.*"))}
"""The migration files, by the format version that each leads to."""

FORMAT_VERSION = max(MIGRATIONS)
