"""The command that downloads. Its sources, options and help come from the classes in `fetch.sources`."""

import sys
from pathlib import Path
from typing import Any

import click

from biowarehouse.cli.group import cluster_option, main, open_warehouse

_CLICK_SETTINGS: dict[str, dict[str, Any]] = {
    "text": {},
    "texts": {"multiple": True},
    "count": {"type": click.IntRange(1)},
    "flag": {"is_flag": True},
    "file": {"type": click.Path(exists=True, dir_okay=False, path_type=Path)},
}
_HELP = """Download SOURCE, verify it and ingest it. What is loaded already is not downloaded again.

\b
{sources}

NCBI_EMAIL and NCBI_API_KEY, if set, are sent to NCBI's E-utilities.
"""


class _FetchCommand(click.Command):
    """It gains its sources' options and help only when it is used, so that other commands need not load them."""

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        from biowarehouse.fetch import sources
        from biowarehouse.fetch.options import flag

        if self.help == _HELP:
            listed = (f"{key:10} {source.__doc__}" for key, source in sources.SOURCES.items())
            self.help = _HELP.format(sources="\n".join(listed))
            self.params[2:2] = [
                click.Option([flag(name)], help=option.help, metavar=option.metavar, **_CLICK_SETTINGS[option.kind])
                for name, option in sources.listed_options(*sources.SOURCES.values()).items()
            ]
        return super().get_params(ctx)


@main.command(cls=_FetchCommand, help=_HELP)
@click.argument("source")
@click.argument("more_terms", nargs=-1, metavar="")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before a large download.")
@cluster_option
def fetch(source: str, more_terms: tuple[str, ...], yes: bool, **options: Any) -> None:
    from biowarehouse.fetch import sources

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
