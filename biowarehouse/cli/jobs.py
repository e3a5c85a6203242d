"""Commands that make, measure and export runs."""

from pathlib import Path

import click

from biowarehouse.cli.group import cluster_option, main, open_warehouse, set_option

_VIEW = "A view or table with a doc_id column."
_where = click.option("--where", metavar="EXPR", help="Only its rows that meet this SQL condition.")
_name = click.option("--name", metavar="RUN", help="Name of the new run. Default: made from the request.")


@main.command()
@click.option("--view", required=True, help=_VIEW)
@_where
@click.option("--model", default="word2vec", show_default=True, help="One that `models` lists.")
@_name
@set_option("A setting of the model.")
@cluster_option
def train(view: str, where: str | None, model: str, name: str | None, settings: dict[str, str]) -> None:
    """Train a model on a view, and print the run's name."""
    click.echo(open_warehouse().train(view, model, settings, where=where, name=name))


@main.command()
@click.argument("run")
@click.option("--view", help=_VIEW)
@click.option(
    "--species",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A file of names or tax ids.",
)
@_where
@_name
@cluster_option
def predict(
    run: str,
    view: str | None,
    species: Path | None,
    where: str | None,
    name: str | None,
) -> None:
    """Apply the trained RUN to a view or a list of species, and print the new run's name."""
    click.echo(open_warehouse().predict(run, view, where=where, species=species, name=name))


@main.command()
@click.argument("function", metavar="MODULE:FUNCTION")
@click.option("--view", required=True, help="Any view or table.")
@_where
@click.option("--name", metavar="RUN", help="Name of the new run and its view. Default: the function's and the view's.")
@click.option("--batch-size", type=click.IntRange(1), help="The most rows in a batch. Default: by the view's size.")
@click.option("--workers", type=click.IntRange(1), help="Processes to use. Default: one a core.")
@cluster_option
def apply(
    function: str, view: str, where: str | None, name: str | None, batch_size: int | None, workers: int | None
) -> None:
    """Stream a view through a Python function of yours, and print the name of the view of its results.

    The function takes a Polars frame, and returns a Polars, pandas or Arrow table. MODULE may be the path of a file.
    """
    from biowarehouse.models.functions.calls import import_function

    warehouse, imported = open_warehouse(), import_function(function)
    click.echo(
        warehouse.apply(imported, view, where=where, name=name, batch_size=batch_size or 0, workers=workers or 0)
    )


@main.command()
@click.argument("runs", nargs=-1, required=True, metavar="RUN...")
@set_option("A setting of the evaluation.")
def evaluate(runs: tuple[str, ...], settings: dict[str, str]) -> None:
    """Measure runs, into the metrics table."""
    from biowarehouse.cli.output import print_table

    warehouse = open_warehouse()
    for run in runs:
        print_table(warehouse.evaluate(run, settings))


@main.command()
@click.argument("runs", nargs=-1, required=True, metavar="RUN...")
@click.option("--output", "-o", required=True, type=click.Path(path_type=Path), help="The file.")
@click.option("--format", help="Default: by the file's suffix.")
def export(runs: tuple[str, ...], output: Path, format: str | None) -> None:
    """Write runs, or the traits of a profile, to a file.

    Results go to .duckdb, .parquet, .csv, .tsv or .xlsx; word vectors also to .txt, .vec or .bin. Mentions and
    sets of annotations go to BioC (.xml, .json), .pubtator, brat (.zip, or a folder) or .conll.
    A profile is answered from curated labels, and from any run of predictions that is named after it.
    """
    open_warehouse().export(runs, output, format=format)


@main.command()
def models() -> None:
    """List the models, with their settings and defaults."""
    from biowarehouse.cli.output import print_rows
    from biowarehouse.models.registry import describe, trainable_models

    for model in trainable_models(lambda note: click.echo(note, err=True)):
        click.echo(f"{model.name}: {model.summary}. The view needs {' and '.join(model.needs)}.\n")
        columns = ["setting", "default", "meaning"]
        print_rows(columns, ([row[key] for key in columns] for row in describe(model)), fit=False)
        click.echo()
