"""HTTP with retries, whose failures are one-line errors."""

import re
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from functools import cache
from typing import Any, NoReturn, TypeVar

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt, wait_random_exponential

from biowarehouse import __version__
from biowarehouse.errors import WarehouseError
from biowarehouse.fetch.services.addresses import host, without_credentials

T = TypeVar("T")
Item = TypeVar("Item")

ATTEMPTS = 7
FIRST_PAUSE = 2.0  # Seconds. It doubles with each attempt.
FAILURES_BEFORE_CHECK = 5  # Items in a row, after which the service itself is checked.
TIMEOUT = httpx.Timeout(60, connect=15)

_MAX_PAUSE = 300
_UNREACHABLE = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)
_certificates = cache(httpx.create_ssl_context)  # Slow to load.


class ServiceError(WarehouseError):
    """A service cannot be reached, or did not give what was asked."""


class MissingError(ServiceError):
    """There is nothing at an address."""


class UnavailableError(ServiceError):
    """No request to a service can succeed, as when the machine is offline."""


class TransientError(Exception):
    """An attempt failed in a way that may not recur."""

    def __init__(self, cause: str, pause: float = 0, final: type[ServiceError] = ServiceError) -> None:
        super().__init__(cause)
        self.pause = pause  # The seconds that the service asked us to wait.
        self.final = final  # What to raise if it does recur.


class FailureIsolation:
    """Lets one item's failure cost only that item, while an outage of the whole service still stops the fetch.

    `check` makes a request that a working service always answers, and raises ServiceError if it does not.
    """

    def __init__(self, check: Callable[[], object]) -> None:
        self._check, self._failures_in_a_row = check, 0

    def isolate(self, work: Callable[[], T]) -> T | ServiceError:
        """The result of `work`, or the error that it raised."""
        try:
            result = work()
        except UnavailableError:
            raise
        except ServiceError as error:
            failure = error
        else:
            self._failures_in_a_row = 0
            return result
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= FAILURES_BEFORE_CHECK:
            self._check()
            self._failures_in_a_row = 0
        return failure


class Client:
    """One fetch's connections. Threads may share it."""

    def __init__(self) -> None:
        self.http = httpx.Client(
            headers={"User-Agent": f"biowarehouse/{__version__}"},  # Some hosts refuse a library's own.
            timeout=TIMEOUT,
            verify=_certificates(),
            follow_redirects=True,
            event_hooks={"response": [self._note_reached]},
        )
        self.secrets: list[str] = []  # Kept out of every error.
        self._has_reached = False
        self._stopped = threading.Event()

    def close(self) -> None:
        self.http.close()

    def get(self, url: str, read: Callable[[httpx.Response], T], **parameters: str) -> T:
        """What `read` makes of a small answer. It raises TransientError if the content is not what it expects."""
        return self.retry(url, lambda: read(require_success(self.http.get(url, params=parameters or None))))

    def retry(self, url: str, attempt: Callable[[], T]) -> T:
        """Call `attempt` until it raises no TransientError, with growing pauses."""
        backing_off = wait_random_exponential(FIRST_PAUSE, _MAX_PAUSE, min=FIRST_PAUSE / 2)

        def last_error(state: RetryCallState) -> Any:
            return state.outcome and state.outcome.exception()

        def give_up(state: RetryCallState) -> NoReturn:
            error = last_error(state)
            raise error.final(
                f"Gave up on {without_credentials(url)} after {ATTEMPTS} attempts: {error}. "
                "Run the command again to resume."
            )

        retrying = Retrying(
            retry=retry_if_exception_type(TransientError),
            stop=stop_after_attempt(ATTEMPTS),
            wait=lambda state: max(backing_off(state), min(last_error(state).pause, _MAX_PAUSE)),
            sleep=self.pause,
            retry_error_callback=give_up,
        )
        return retrying(self._once, url, attempt)

    def _once(self, url: str, attempt: Callable[[], T]) -> T:
        try:
            return attempt()
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            kind, cause = type(error), self.redact(str(error)).rstrip(".") or type(error).__name__
        # Raised out here, so that the library's error, which holds the request and so any key, is not chained.
        if issubclass(kind, _UNREACHABLE):
            if self._has_reached:
                raise TransientError(f"the connection was lost ({cause})")
            raise UnavailableError(f"Cannot reach {host(url)} ({cause}). If you are offline, connect and try again.")
        if issubclass(kind, httpx.UnsupportedProtocol | httpx.TooManyRedirects | httpx.InvalidURL):
            raise ServiceError(f"Cannot follow {without_credentials(url)}: {cause}.")
        raise TransientError(cause)

    def _note_reached(self, _: httpx.Response) -> None:
        self._has_reached = True

    def redact(self, text: str) -> str:
        for secret in self.secrets:
            text = text.replace(secret, "***")
        return text

    def pause(self, seconds: float = 0) -> None:
        """Sleep. A thread of `map_in_threads` ends here once its work is no longer wanted."""
        if self._stopped.wait(seconds):
            raise CancelledError

    def map_in_threads(
        self, work: Callable[[Item], T], items: Sequence[Item], threads: int, progress: Callable[[float], None]
    ) -> list[T]:
        """The results in order, with several items under way at once. An error or Ctrl-C stops the rest."""
        pool = ThreadPoolExecutor(threads)
        try:
            futures = [pool.submit(work, item) for item in items]
            for n_done, future in enumerate(as_completed(futures), 1):
                future.result()
                progress(n_done / len(items))
            return [future.result() for future in futures]
        finally:
            self._stopped.set()
            pool.shutdown(cancel_futures=True)
            self._stopped.clear()


def require_success(response: httpx.Response, detail: str = "") -> httpx.Response:
    status = response.status_code
    if response.is_success:
        return response
    answer = f"HTTP {status}" + (f" ({detail})" if detail else "")
    if status in (408, 429) or status >= 500:
        asked = response.headers.get("Retry-After", "")
        raise TransientError(answer, int(asked) if asked.isdecimal() else 0)
    url = without_credentials(str([*response.history, response][0].url))
    raise (MissingError if status in (404, 410) else ServiceError)(f"{url} answered {answer}.")


def is_web_page(head: bytes) -> bool:
    """Several hosts answer for a missing file with HTTP 200 and an error page."""
    return bool(re.match(rb"(?is)(?:\xef\xbb\xbf|\s|<\?.*?\?>|<!--.*?-->)*+<(?:!doctype\s+)?html", head[:2048]))
