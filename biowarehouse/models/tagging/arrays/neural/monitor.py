"""What a training needs from whoever runs it."""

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
    resume: Callable[[Resumable], None]
    """Restores the state last kept for the same inputs and settings, if there is one."""
    keep: Callable[[Resumable], None]
