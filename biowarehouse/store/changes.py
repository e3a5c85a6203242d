"""Stage a job's files in a workspace, then move them into place and record them as one pending change."""

import fcntl
import json
import secrets
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from biowarehouse.errors import WarehouseError
from biowarehouse.store.folder import Folder, held, is_held, remove, replacing, sync
from biowarehouse.store.format import FORMAT_VERSION
from biowarehouse.store.parts import MODELS, Part, file_digest


@dataclass
class Change:
    """What one job adds and removes. It is data, never SQL, so a pending change cannot run anyone's code."""

    parts: list[Part] = field(default_factory=list)
    drop: list[dict[str, str]] = field(default_factory=list)  # Each removes the parts that have these values.
    runs: list[dict[str, Any]] = field(default_factory=list)  # Rows of meta.runs, added or replaced.
    drop_runs: list[str] = field(default_factory=list)
    replaces: list[str] = field(default_factory=list)  # Paths. If one is no longer listed, the change is skipped.
    read_commit: int | None = None  # The `n_commits` of the catalog that its job read.
    format: int = FORMAT_VERSION

    def extend(self, other: "Change") -> None:
        for name, values in vars(other).items():
            if isinstance(values, list):
                getattr(self, name).extend(values)


def run_key(run: str) -> str:
    """The owner of a run's parts."""
    return f"run:{run}"


def run_workspace(folder: Folder, run: str) -> Path:
    """The run's workspace, which is locked for as long as the run is under way."""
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
    if source:
        arrivals = Arrivals(folder)
        arrivals.place(change.parts, source)
        for run in change.runs:
            if run["status"] == "done" and (model := source / "model").exists():
                change = replace(change, parts=change.parts + arrivals.place_model(model, run["run"]))
    with replacing(folder.pending / f"{time.time_ns():020}-{secrets.token_hex(4)}.json") as draft:
        draft.write_text(json.dumps(asdict(change)))
    sync(folder.pending)


class Arrivals:
    """Moves files into data/ and models/. The caller holds the lock.

    Each path is first written to a journal in `.work/arriving`, so that if a crash leaves the file unlisted, the
    next commit can retire it.
    """

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._scratch = folder.staging / "commit"
        self._placed: list[str] = []

    @property
    def scratch(self) -> Path:
        """For the files that a commit itself makes. The lock keeps sweeps away from it."""
        self._scratch.mkdir(exist_ok=True)
        return self._scratch

    def place(self, parts: list[Part], source: Path) -> None:
        self._move(parts, [(source / Path(part.path).name, self.folder.root / part.path) for part in parts])

    def place_model(self, model: Path, run: str) -> list[Part]:
        """Where `models/<run>` has an earlier model, or files of the user's, the model gets a folder inside it."""
        target = f"models/{run}/{secrets.token_hex(4)}" if (self.folder.models / run).exists() else f"models/{run}"
        if files := describe_model(model, run, target):
            for path in [*model.rglob("*"), model]:
                sync(path)
            self._move(files, [(model, self.folder.root / target)])
        return files

    def _move(self, parts: list[Part], moves: list[tuple[Path, Path]]) -> None:
        if not parts:
            return
        paths = [part.path for part in parts]
        (self.folder.arriving / f"{secrets.token_hex(8)}.json").write_text(json.dumps(paths))
        self._placed += paths
        for origin, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            origin.rename(target)
        for path in {parent for _, target in moves for parent in target.parents[:2]}:
            sync(path)

    def all_announced(self) -> set[str]:
        """The paths that any process has written to the journal since the last commit."""
        paths = set()
        for announcement in self.folder.arriving.glob("*.json"):
            with suppress(ValueError, FileNotFoundError):  # Its writer died before moving anything, or has committed.
                paths.update(json.loads(announcement.read_text()))
        return paths

    def take_back(self) -> None:
        """Delete what this object has moved in, for a commit that has failed."""
        for path in self._placed:
            self.folder.delete_stored(path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        remove(self._scratch)


def describe_model(model: Path, run: str, target: str) -> list[Part]:
    """The rows of `meta.parts` that the files of a saved model will have, once its folder is at `target`."""
    return [
        Part(
            MODELS,
            f"{target}/{file.relative_to(model)}",
            0,
            file.stat().st_size,
            file_digest(file),
            run_key(run),
            target,
        )
        for file in sorted(model.rglob("*"))
        if file.is_file()
    ]


def pending_changes(folder: Folder) -> dict[str, Change]:
    """The changes that await a commit, by the name of their file, oldest first."""
    changes = {}
    for file in sorted(folder.pending.glob("[0-9]*.json")):
        with suppress(FileNotFoundError):  # Another process has just published it.
            fields = {"format": 1} | json.loads(file.read_text())  # Format 1 recorded no version.
            if fields["format"] > FORMAT_VERSION:
                raise WarehouseError(f"{folder.root} holds finished work from a newer release. Upgrade biowarehouse.")
            parts = [Part(**{"format": fields["format"]} | part) for part in fields["parts"]]
            changes[file.name] = Change(**fields | {"parts": parts})
    return changes
