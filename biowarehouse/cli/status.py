"""The command that says what a warehouse holds."""

import click

from biowarehouse.cli.group import main, open_warehouse


@main.command()
def status() -> None:
    """Show sizes, MeSH coverage, corpora and runs."""
    from biowarehouse.cli.output import print_rows

    found = open_warehouse().status()
    sizes = {name: f"{size:,}" for name, size in found.sizes.items()}
    sizes |= {"MeSH coverage": f"{found.mesh_coverage:.1%}", "MeSH release": str(found.mesh_release or "none")}
    print_rows(["warehouse", "size"], map(list, sizes.items()), right=[1])
    click.echo()
    corpora = ([name, "broken" if size is None else f"{size:,}"] for name, size in found.corpora.items())
    print_rows(["corpus", "documents"], corpora, right=[1])
    if found.runs:
        click.echo()
        shown = [run | {"seconds": run["seconds"] and round(run["seconds"], 1)} for run in found.runs]
        print_rows(list(shown[0]), (["" if cell is None else str(cell) for cell in run.values()] for run in shown))
