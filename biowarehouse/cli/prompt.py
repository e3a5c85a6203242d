"""An interactive SQL prompt."""

from contextlib import suppress
from importlib import import_module

import click
import duckdb

from biowarehouse.cli.group import describe_error
from biowarehouse.cli.interrupts import keeps_running
from biowarehouse.cli.output import emit
from biowarehouse.errors import is_interruption
from biowarehouse.warehouse import Warehouse


def prompt(warehouse: Warehouse, format: str) -> None:
    with suppress(ImportError):
        import_module("readline")  # Gives `input` history and editing.
    click.echo("End each statement with a semicolon. SHOW TABLES; lists what there is. Ctrl-D leaves.", err=True)
    keeps_running.set()
    typed = ""
    while True:
        try:
            typed += input("...> " if typed else "sql> ") + "\n"
            if typed.strip().rstrip(";").lower() in ("exit", "quit", ".exit", ".quit"):
                return
            if _is_complete(typed):
                query, typed = typed, ""
                if (result := warehouse.sql(query)) is not None:
                    emit(result, format, None)
        except EOFError:
            click.echo()
            return
        except (KeyboardInterrupt, Exception) as error:
            if is_interruption(error):
                typed = ""
                click.echo("\nInterrupted.", err=True)
            elif message := describe_error(error):
                click.echo(f"Error: {message}", err=True)
            else:
                raise


def _is_complete(text: str) -> bool:
    """Whether it ends in a semicolon that is not inside a string."""
    starts = [start for start, kind in duckdb.tokenize(text) if kind != duckdb.token_type.comment]
    return not text.strip() or (bool(starts) and text.encode()[starts[-1] :].startswith(b";"))
