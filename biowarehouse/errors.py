"""The errors that biowarehouse raises on purpose. Each message names the value, the cause and the remedy."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec


class WarehouseError(Exception):
    """Base of every error that a user can act on. Its message names the value, the cause and the remedy.

    Examples
    --------
    >>> try:
    ...     warehouse.drop("articles")
    ... except WarehouseError as error:
    ...     print(error)
    'articles' is built in, and cannot be dropped.
    """


class CatalogBusyError(WarehouseError):
    """Another client holds the catalog for writing."""


class CatalogError(WarehouseError):
    """The catalog is lost or damaged, or does not fit its folder."""

    def __str__(self) -> str:
        return f"{self.args[0]} Nothing has been changed. `biowarehouse check --repair` brings the catalog back."


class RejectedError(WarehouseError):
    """A change does not fit the catalog as a user has altered it."""


class FormatError(WarehouseError):
    """A file does not hold what its format requires."""


class SettingError(WarehouseError):
    """A name, option or setting is not valid."""


class FunctionError(WarehouseError):
    """A user's function has raised an error."""


class EmptySubsetError(WarehouseError):
    """A view holds nothing to work on."""


def is_interruption(error: BaseException) -> bool:
    """Whether Ctrl-C caused it. DuckDB reports that in two ways of its own."""
    stopped_query = type(error).__name__ == "InterruptException" or str(error) == "Query interrupted"
    return stopped_query or isinstance(error, KeyboardInterrupt)


def require_extra(module: str, extra: str) -> None:
    if find_spec(module) is None:
        raise WarehouseError(f'This needs {module}. Install it with: pip install "biowarehouse[{extra}]"')


def unknown(what: str, name: str, valid: Iterable[str]) -> SettingError:
    """The error for a name that is not among the valid ones: it suggests the nearest and lists them."""
    names = list(valid)
    near = get_close_matches(name, names, n=1)
    hint = f" Did you mean {near[0]!r}?" if near else ""
    listed = f"Valid: {', '.join(names)}." if names else "There is none."
    return SettingError(f"Unknown {what} {name!r}.{hint} {listed}")
