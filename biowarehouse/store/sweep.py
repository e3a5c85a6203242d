"""Delete the files that no catalog lists: neither the current one, nor one that a reader still holds."""

import fcntl
import json
import os
import re
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from biowarehouse.store.folder import Folder, is_held


def sweep(folder: Folder, live: Iterable[str]) -> None:
    """`live` is what the current catalog lists. The caller holds the lock, and no change is pending."""
    keep = set(live)
    for listing in folder.retired.glob("*.json"):
        catalog = listing.with_suffix("")
        if catalog.exists() and (catalog.samefile(folder.catalog) or _has_reader(catalog)):
            keep.update(json.loads(listing.read_text()))
        else:
            catalog.unlink(missing_ok=True)
            listing.unlink()
    for file in _children(folder.data, "*/*.parquet"):
        if re.fullmatch("[0-9a-f]{16}", file.stem) and str(file.relative_to(folder.root)) not in keep:
            file.unlink()
    dead = [path for path in _children(folder.models, "*") if f"models/{path.name}" not in keep]
    dead += [path for path in _children(folder.staging, "*") if not is_held(path)]
    for path in dead:
        shutil.rmtree(path, ignore_errors=True)
    for draft in folder.pending.glob(".*.json"):
        draft.unlink()


def _children(parent: Path, pattern: str) -> list[Path]:
    """Matches that really lie in the warehouse: a link in someone else's must not lead a sweep outside."""
    return [path for path in parent.glob(pattern) if path.parent == path.parent.resolve()]


def _has_reader(catalog: Path) -> bool:
    # DuckDB's locks belong to processes: ours are invisible to us, and opening the file to ask would drop them.
    wanted = catalog.stat()
    for descriptor in Path("/dev/fd").iterdir():
        with suppress(OSError):
            if os.path.samestat(os.fstat(int(descriptor.name)), wanted):
                return True
    try:
        with catalog.open("r+b") as file:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return True
    return is_held(catalog)
