"""Progress bars and notes, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Reporter:
    """Says how work is going. Bars appear only on a terminal or in a notebook."""

    def __init__(self, enabled: bool) -> None:
        self._enabled = enabled

    def note(self, text: str) -> None:
        if self._enabled:
            print(text, file=sys.stderr, flush=True)

    @contextmanager
    def bar(self, label: str) -> Iterator[Callable[[float], None]]:
        """Yield a function to call with the fraction that is done."""
        if not self._enabled or not (sys.stderr.isatty() or "ipykernel" in sys.modules):
            yield lambda _: None
            return
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
            task = progress.add_task(escape(label), total=1)
            yield lambda fraction: progress.update(task, completed=fraction)
