"""Commands that look after a warehouse."""

import click

from biowarehouse.cli.group import main, open_warehouse


@main.command()
@click.option("--repair", is_flag=True, help="Forget what is damaged, so that it can be made again.")
def check(repair: bool) -> None:
    """Verify every stored file against its checksum."""
    problems = open_warehouse().check(repair=repair)
    click.echo("\n".join(problems) or "Every part is present and whole.")
    if problems and repair:
        click.echo("Repaired: the warehouse no longer lists these.")
    elif problems:
        raise click.exceptions.Exit(1)


@main.command()
def compact() -> None:
    """Merge small parts, and free unused space."""
    open_warehouse().compact()


@main.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
def drop(names: tuple[str, ...]) -> None:
    """Remove runs, views, tables or sets."""
    warehouse = open_warehouse()
    for name in names:
        click.echo(f"Dropped {warehouse.drop(name)}")
