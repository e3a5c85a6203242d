"""The command that writes the HTML report."""

from pathlib import Path

import click

from biowarehouse.cli.group import main, open_warehouse


@main.command()
@click.option(
    "--output",
    "-o",
    default="report.html",
    show_default=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The file.",
)
def report(output: Path) -> None:
    """Write one HTML file that shows the corpus, the runs and the studies, and opens offline."""
    click.echo(open_warehouse().report(output))
