"""Bring an older catalog, and the models that it lists, to today's format. All of it is part of one commit.

A file in `schemas/migrations` is either SQL for the catalog, or a module with one or both of:

- `migrate_catalog(db, root)`, which may read the warehouse's files but changes none;
- `MODELS` and `migrate_model(folder, settings)`, which converts a copy of each such run's saved model in place.
"""

import json
import secrets
import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path
from runpy import run_path
from typing import Any

from biowarehouse import sql_files
from biowarehouse.store.changes import Arrivals, describe_model, run_key
from biowarehouse.store.connection import Connection, rows
from biowarehouse.store.format import FORMAT_VERSION, MIGRATIONS
from biowarehouse.store.parts import MODELS, Part
from biowarehouse.store.resolve import add_parts


@cache
def _module_globals(file: Path) -> dict[str, Any]:
    return run_path(str(file)) if file.suffix == ".py" else {}


def migrate_catalog(db: Connection, root: Path, version: int) -> None:
    """Take the catalog from the version before `version` to it."""
    file = MIGRATIONS[version]
    if file.suffix == ".sql":
        db.execute(file.read_text("utf-8"))
    elif migrate := _module_globals(file).get("migrate_catalog"):
        migrate(db, root)
    db.execute(f"UPDATE meta.format SET version = {version}")


def migrate_models(db: Connection, arrivals: Arrivals) -> None:
    """A model with a damaged file is left as it is, until that file has been restored."""
    outdated = rows(db, sql_files.load(__file__, "outdated_models"), format_version=FORMAT_VERSION)
    for run, model, settings, saved_as in outdated:
        of_run = "FROM meta.parts WHERE table_name = ? AND owner = ?"
        files = [Part(*row) for row in rows(db, of_run, MODELS, run_key(run))]
        due = [_module_globals(file) for version, file in MIGRATIONS.items() if version > saved_as]
        conversions = [migration["migrate_model"] for migration in due if model in migration.get("MODELS", ())]
        if conversions and not all(file.is_whole(arrivals.folder.root) for file in files):
            continue
        if conversions:
            copy = _copy_model(files, arrivals)
            for convert in conversions:
                convert(copy, json.loads(settings))
            if _by_name(describe_model(copy, run, str(files[0].source))) != _by_name(files):
                files = arrivals.place_model(copy, run)
        db.execute(f"DELETE {of_run}", [MODELS, run_key(run)])
        add_parts(db, (replace(file, format=FORMAT_VERSION) for file in files))


def _copy_model(files: list[Part], arrivals: Arrivals) -> Path:
    copy = arrivals.scratch / secrets.token_hex(8)
    for file in files:
        target = copy / Path(file.path).relative_to(str(file.source))
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(arrivals.folder.root / file.path, target)
    return copy


def _by_name(files: list[Part]) -> dict[str, str]:
    return {file.path: file.checksum for file in files}
