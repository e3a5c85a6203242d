"""Work on its way into the catalog: made in a workspace, then handed over whole as a change."""

import fcntl
import json
import secrets
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from biowarehouse.store.folder import Folder, held, is_held, remove, replacing, sync
from biowarehouse.store.parts import Part, file_digest

MODEL_CHECKSUMS = ".checksums.json"  # In each model's folder, unless the first release made it.


@dataclass
class Change:
    """Plain data, never SQL: a change left in someone else's warehouse can run nothing."""

    parts: list[Part] = field(default_factory=list)
    drop: list[dict[str, str]] = field(default_factory=list)  # Each removes the parts that have these values.
    runs: list[dict[str, Any]] = field(default_factory=list)  # Rows of meta.runs, added or replaced.
    drop_runs: list[str] = field(default_factory=list)
    replaces: list[str] = field(default_factory=list)  # Paths. If one has gone meanwhile, the change is void.

    def extend(self, other: "Change") -> None:
        for name, values in vars(other).items():
            getattr(self, name).extend(values)


def run_key(run: str) -> str:
    """The owner of a run's parts."""
    return f"run:{run}"


def run_workspace(folder: Folder, run: str) -> Path:
    """Held while the run is under way."""
    return folder.staging / f"run-{run.lower()}"


@contextmanager
def workspace(folder: Folder, path: Path | None = None) -> Iterator[Path]:
    """An empty folder for one job's files. Raises BlockingIOError if another job has `path`."""
    path = path or folder.staging / secrets.token_hex(8)
    with ExitStack() as stack:
        with folder.locked():
            if is_held(path):
                raise BlockingIOError(f"Another job is at work in {path}")
            remove(path)  # What a killed job left.
            path.mkdir()
            stack.enter_context(held(path, fcntl.LOCK_EX))
        stack.callback(remove, path)
        yield path


def hand_over(folder: Folder, change: Change, source: Path | None) -> None:
    """Move a change's files out of their workspace and record it. The caller holds the lock.

    From the moment that its record exists, the change will be published: by this process or the next.
    """
    moved = set()
    if source:
        moves = [(source / Path(part.path).name, folder.root / part.path) for part in change.parts]
        for run in change.runs:
            if run["status"] == "done" and (model := source / "model").exists():
                _seal(model)
                remove(folder.models / run["run"])
                moves.append((model, folder.models / run["run"]))
        for origin, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            origin.rename(target)
            moved |= {target.parent, target.parent.parent}
    for path in moved:
        sync(path)
    with replacing(folder.pending / f"{time.time_ns():020}-{secrets.token_hex(4)}.json") as draft:
        draft.write_text(json.dumps(asdict(change)))
    sync(folder.pending)


def _seal(model: Path) -> None:
    checksums = {str(file.relative_to(model)): file_digest(file) for file in model.rglob("*") if file.is_file()}
    (model / MODEL_CHECKSUMS).write_text(json.dumps(checksums))
    for path in [*model.rglob("*"), model]:
        sync(path)


def pending_changes(folder: Folder) -> dict[str, Change]:
    """By file name, oldest first."""
    changes = {}
    for file in sorted(folder.pending.glob("[0-9]*.json")):
        with suppress(FileNotFoundError):  # Another process has just published it.
            fields = json.loads(file.read_text())
            changes[file.name] = Change(**fields | {"parts": [Part(**part) for part in fields["parts"]]})
    return changes
