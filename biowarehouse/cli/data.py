"""Commands that load and query."""

import sys
from pathlib import Path

import click

from biowarehouse.cli.group import cluster_option, main, open_warehouse, set_option
from biowarehouse.errors import SettingError

_FORMATS = ("table", "csv", "tsv", "json", "parquet", "xlsx")


@main.command()
def demo() -> None:
    """Load a small invented sample, train on it, try some queries, and write a report.

    It uses ./demo-warehouse unless you name an empty one, so that it never mixes with real data.
    """
    from shlex import quote

    from biowarehouse.cli.output import print_table

    warehouse = open_warehouse(create=True, default=Path("demo-warehouse"))
    for query in warehouse.demo():
        click.echo(f'\n$ biowarehouse -w {quote(str(warehouse.path))} sql "{query}"')
        print_table(warehouse.sql(query))
    click.echo("\nThe sample's sentences are invented: these results say nothing about biology or accuracy.")
    click.echo(f"Open the report in a browser: {warehouse.report(warehouse.path / 'report.html')}")


@main.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--as", "kind", metavar="KIND", help="Read the files as this kind, such as table, documents or profile.")
@click.option("--name", help="Name of the table, set, profile or run that they become. Default: the file's.")
@set_option("An option of that kind, such as text=COLUMN for documents.")
@click.option("--workers", type=click.IntRange(1), help="Processes to use. Default: one a core.")
@cluster_option
def ingest(
    paths: tuple[Path, ...], kind: str | None, name: str | None, settings: dict[str, str], workers: int | None
) -> None:
    """Load files, folders and archives. Their kind is recognised from their content."""
    from biowarehouse.ingest.report import IngestError

    try:
        click.echo(open_warehouse(create=True).ingest(paths, kind, settings, name=name, workers=workers))
    except IngestError as error:
        click.echo(error.report)
        raise


@main.command()
@click.argument("name")
@click.argument("more_terms", nargs=-1, metavar="")
@click.option("--mesh", multiple=True, metavar="TERM...", help="MeSH names, entry terms, ids or tree numbers.")
@click.option("--query", metavar="QUERY", help="A search. A document must have all of its plain words.")
@click.option("--sql", metavar="SELECT", help="A SQL query with a doc_id column.")
@click.option("--major", is_flag=True, help="Only where a term is a major topic.")
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Keep a random N documents.")
@click.option("--seed", default=1, show_default=True, help="Seed of the sample.")
def subset(
    name: str,
    more_terms: tuple[str, ...],
    mesh: tuple[str, ...],
    query: str | None,
    sql: str | None,
    major: bool,
    sample: int | None,
    seed: int,
) -> None:
    """Create the corpus NAME, as a view."""
    if more_terms and not mesh:
        raise click.UsageError(f"Put --mesh before {more_terms[0]!r}.")
    terms = mesh + more_terms
    size = open_warehouse().subset(name, mesh=terms, query=query, sql=sql, major=major, sample=sample, seed=seed)
    click.echo(f"{name}: {size:,} documents")


@main.command()
@click.argument("query", required=False)
@click.option("--format", type=click.Choice(_FORMATS), help="Default: by the output's suffix, else table.")
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")
def sql(query: str | None, format: str | None, output: Path | None) -> None:
    """Run QUERY. Without one, open a prompt, or run standard input."""
    from biowarehouse.cli.output import emit
    from biowarehouse.query.references import is_pipe

    warehouse = open_warehouse()
    if output and not format:
        format = output.suffix.lower().lstrip(".").replace("txt", "table")
        if format not in _FORMATS:
            raise SettingError(f"Cannot tell the format from {output.name!r}. Give --format.")
    if format == "xlsx" and (not output or is_pipe(str(output))):
        raise SettingError("A workbook needs a file. Give --output.")
    if output and not is_pipe(str(output)):
        output = warehouse.require_outside(output)  # Before the query, which may write.
    if query is None and sys.stdin.isatty() and not output:
        from biowarehouse.cli.prompt import prompt

        prompt(warehouse, format or "table")
    elif (result := warehouse.sql(sys.stdin.read() if query is None else query)) is not None:
        emit(result, format or "table", output)
