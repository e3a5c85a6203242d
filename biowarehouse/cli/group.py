"""The command group, and what its commands share."""

import atexit
import gc
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from biowarehouse import __version__
from biowarehouse.cli.interrupts import INTERRUPTED, on_interrupt, say_interrupted
from biowarehouse.errors import WarehouseError, is_interruption

if TYPE_CHECKING:
    from biowarehouse.warehouse import Warehouse

_CLUSTER = "Send the work to the dask scheduler at this address. Default: $BIOWAREHOUSE_CLUSTER."
_OBJECTS_BETWEEN_COLLECTIONS = 100_000
_DAMAGE = ("Corrupt database file", "IO Error: No files found")


def describe_error(error: BaseException) -> str | None:
    """The message for an error that a user can act on; None for a bug in biowarehouse."""
    if isinstance(error, OSError):
        return f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}"
    duckdb = sys.modules.get("duckdb")
    if duckdb and isinstance(error, duckdb.Error) and str(error).startswith(_DAMAGE):
        return f"{error}\nIf that is a file of the warehouse, run `biowarehouse check`."
    if isinstance(error, WarehouseError) or (duckdb and isinstance(error, duckdb.Error)):
        return str(error).removeprefix("Invalid Input Error: ")
    return None


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # As when piped to head.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return None
        except (KeyboardInterrupt, Exception) as error:
            if is_interruption(error):
                # What DuckDB left unfinished must be cleared up while its connection is still open.
                error.__traceback__ = error.__context__ = error.__cause__ = None
                gc.collect()
                say_interrupted()
                ctx.exit(INTERRUPTED)
            if message := describe_error(error):
                raise click.ClickException(message) from error
            raise


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option(
    "-w",
    "--warehouse",
    envvar="BIOWAREHOUSE",
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="The warehouse's folder. Default: $BIOWAREHOUSE, then ./warehouse.",
)
@click.option("--cluster", envvar="BIOWAREHOUSE_CLUSTER", metavar="ADDRESS", help=_CLUSTER)
@click.version_option(__version__)
def main(warehouse: Path | None, cluster: str | None) -> None:
    """Mine the biomedical literature with SQL. Start with `biowarehouse demo`."""
    # Imports make many objects and little garbage. Looking for it then, and at exit, takes a tenth of a short command.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def open_warehouse(*, create: bool = False, default: Path | None = None) -> "Warehouse":
    """Open the warehouse that the command line names. It is closed when the command ends."""
    from biowarehouse.warehouse import Warehouse

    context = click.get_current_context().find_root()
    path, cluster = context.params["warehouse"] or default, context.params["cluster"]
    warehouse = Warehouse(path, create=create, cluster=cluster, lazy=True)
    on_interrupt(warehouse.interrupt)
    return context.with_resource(warehouse)


def _to_settings(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise click.BadParameter(f"{pair!r} is not KEY=VALUE.")
    return {key.strip(): value.strip() for key, _, value in (pair.partition("=") for pair in pairs)}


def _to_group(context: click.Context, _: click.Parameter, address: str | None) -> None:
    if address:
        context.find_root().params["cluster"] = address


cluster_option = click.option("--cluster", metavar="ADDRESS", expose_value=False, callback=_to_group, help=_CLUSTER)


def set_option(meaning: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", callback=_to_settings, help=meaning)
