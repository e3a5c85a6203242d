"""Commands that look after a warehouse."""

import click

from biowarehouse.cli.group import main, open_warehouse


@main.command()
@click.option("--repair", is_flag=True, help="Bring back the catalog, and set aside what is damaged.")
def check(repair: bool) -> None:
    """Verify the catalog and every stored file, and say what a repair would remove."""
    problems = open_warehouse().check(repair=repair)
    click.echo("\n".join(problems) or "Every part is present and whole.")
    if problems and repair:
        click.echo("Repaired, as described above.")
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
