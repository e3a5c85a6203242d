"""The callbacks through which a training loop reports its progress, and saves and restores checkpoints."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol


class Resumable(Protocol):
    def save(self, path: Path) -> None: ...

    def restore(self, path: Path) -> None: ...


@dataclass(frozen=True)
class Monitor:
    progress: Callable[[float], None]
    """Called with the fraction that is done."""
    note: Callable[[str], None]
    """Shows the user a message."""
    resume: Callable[[Resumable], None]
    """Restores the last checkpoint of the same inputs and settings, if there is one."""
    checkpoint: Callable[[Resumable], None]
    """Saves a checkpoint."""
