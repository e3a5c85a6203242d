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

keeps_running = threading.Event()
"""Set by a command that outlives Ctrl-C, as the SQL prompt does."""


@cache
def say_interrupted() -> None:
    """Print the message once, from whichever thread calls first."""
    os.write(2, b"Interrupted.\n")


def on_interrupt(action: Callable[[], None]) -> None:
    """Call `action` on Ctrl-C, and end the process if it has not ended by itself soon after.

    Python handles signals on the main thread, which may be busy in DuckDB or a kernel, so another thread listens.
    Ending the process is safe, since a warehouse survives being killed.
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
                if not keeps_running.is_set():
                    time.sleep(_GRACE_SECONDS)
                    say_interrupted()
                    os._exit(INTERRUPTED)

    threading.Thread(target=listen, daemon=True).start()
