"""Commands that run grids and compare runs."""

import click

from biowarehouse.cli.group import cluster_option, main, open_warehouse, set_option

_ROWS_SHOWN = 40


@main.command()
@click.argument("name", required=False)
@click.option("--quick", is_flag=True, help="Run the small grid, not the paper's.")
@set_option("A value of the grid; for an axis, its entries with commas between them.")
@click.option("--plan", "only_plan", is_flag=True, help="Show the runs and the time that they need, and stop.")
@click.option("--show", is_flag=True, help="Print the study's TOML file, to copy and edit.")
@cluster_option
def study(name: str | None, quick: bool, settings: dict[str, str], only_plan: bool, show: bool) -> None:
    """Run a grid of runs, and leave each table of results as a view.

    NAME is a study that comes with biowarehouse, or a .toml file. Without it, they are listed.
    Runs that exist are reused, so the same command resumes an interrupted study.
    """
    from biowarehouse.cli.output import print_rows, print_table
    from biowarehouse.store.quoting import identifier
    from biowarehouse.studies import grid

    if name is None:
        print_rows(["study", "question"], grid.shipped().items(), fit=False)
    elif show:
        click.echo(grid.find(name).read_text("utf-8-sig"), nl=False)
    elif only_plan:
        click.echo(open_warehouse().plan(name, settings, quick=quick))
    else:
        warehouse = open_warehouse()
        for view in warehouse.study(name, settings, quick=quick):
            about = f"SELECT title, (SELECT count(*) FROM {identifier(view)}) FROM study_tables WHERE view_name = ?"
            ((title, count),) = warehouse.sql(about, [view]).fetchall()
            click.echo(f"\n{view}: {title} ({count:,} rows)")
            if count <= _ROWS_SHOWN:
                print_table(warehouse.sql(f"FROM {identifier(view)}"))


@main.command()
@click.argument("baseline")
@click.argument("runs", nargs=-1, required=True, metavar="RUN...")
@click.option("--metric", help="Only this metric. Default: each that they share.")
def compare(baseline: str, runs: tuple[str, ...], metric: str | None) -> None:
    """Test runs against BASELINE, paired by trait, word group or document."""
    from biowarehouse.cli.output import print_table

    print_table(open_warehouse().compare(baseline, *runs, metric=metric))
