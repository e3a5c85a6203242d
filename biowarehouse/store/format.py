"""Where the files that define the storage format lie, and the version of it that this release writes."""

from pathlib import Path

_HERE = Path(__file__).parent
DEFINITIONS = _HERE if (_HERE / "schemas").is_dir() else _HERE.parents[1]
"""Has the folders `schemas` and `sql`, in a wheel or in a checkout."""

MIGRATIONS = {int(file.name[:4]): file for file in sorted((DEFINITIONS / "schemas/migrations").glob("[0-9]*.*"))}
"""By the format version that each leads to."""

FORMAT_VERSION = max(MIGRATIONS)
