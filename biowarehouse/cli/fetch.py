"""The command that downloads. Its sources, options and help come from the classes in `fetch.sources`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from biowarehouse.cli.group import cluster_option, main, open_warehouse
from biowarehouse.fetch import sources
from biowarehouse.fetch.options import Kind, flag

_CLICK_SETTINGS: dict[Kind, dict[str, Any]] = {
    "text": {},
    "texts": {"multiple": True},
    "count": {"type": click.IntRange(1)},
    "flag": {"is_flag": True},
    "file": {"type": click.Path(exists=True, dir_okay=False, path_type=Path)},
}
_HELP = """Download SOURCE, verify it and ingest it. What is loaded already is not downloaded again.

\b
{}

NCBI_EMAIL and NCBI_API_KEY, if set, are sent to NCBI's E-utilities.
""".format("\n".join(f"{key:10} {source.__doc__}" for key, source in sources.SOURCES.items()))


def _source_options(command: Callable[..., None]) -> Callable[..., None]:
    for name, option in reversed(sources.listed_options(*sources.SOURCES.values()).items()):
        settings = _CLICK_SETTINGS[option.kind]
        command = click.option(flag(name), help=option.help, metavar=option.metavar, **settings)(command)
    return command


@main.command(help=_HELP)
@click.argument("source")
@click.argument("more_terms", nargs=-1, metavar="")
@_source_options
@click.option("--yes", "-y", is_flag=True, help="Do not ask before a large download.")
@cluster_option
def fetch(source: str, more_terms: tuple[str, ...], yes: bool, **options: Any) -> None:
    if more_terms and not options["mesh"]:
        raise click.UsageError(f"Put {'--ontology' if source == 'obo' else 'an option'} before {more_terms[0]!r}.")
    options["mesh"] += more_terms
    sources.create(source, options)  # Validate now, so that a mistake leaves no empty warehouse behind.
    from biowarehouse.ingest.report import IngestError

    confirm = None if yes or not (sys.stdin.isatty() and sys.stderr.isatty()) else _ask
    try:
        click.echo(open_warehouse(create=True).fetch(source, confirm=confirm, **options))
    except IngestError as error:
        click.echo(error.report)
        raise


def _ask() -> bool:
    return click.confirm("Go on?", err=True)
