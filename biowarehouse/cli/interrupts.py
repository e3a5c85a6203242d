"""Make Ctrl-C stop a command promptly, whatever it is doing."""

import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache

INTERRUPTED = 130
"""The exit status."""

_GRACE_SECONDS = 1.2

goes_on = threading.Event()
"""Set by a command that outlives Ctrl-C, as the SQL prompt does."""


@cache
def say_interrupted() -> None:
    """Once, whichever thread gets there first."""
    os.write(2, b"Interrupted.\n")


def on_interrupt(action: Callable[[], None]) -> None:
    """Python handles Ctrl-C on the main thread, which may be deep in DuckDB or a kernel. So another listens.

    It calls `action`, and ends the process if that has not soon ended by itself. A warehouse survives being killed.
    """
    if threading.current_thread() is not threading.main_thread():
        return
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    signal.set_wakeup_fd(writing)

    def listen() -> None:
        while number := os.read(reading, 1):
            if number[0] == signal.SIGINT:
                with suppress(Exception):  # The warehouse may be closed by now.
                    action()
                if not goes_on.is_set():
                    time.sleep(_GRACE_SECONDS)
                    say_interrupted()
                    os._exit(INTERRUPTED)

    threading.Thread(target=listen, daemon=True).start()
