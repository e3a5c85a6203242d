"""The command that says what a warehouse holds."""

import click

from biowarehouse.cli.group import main, open_warehouse

_COMMANDS_PER_KIND = 3


@main.command()
def status() -> None:
    """Show sizes, MeSH coverage, corpora, runs, and the files that are worth loading again."""
    from biowarehouse.cli.output import print_rows

    summary = open_warehouse().status()
    sizes = {name: f"{size:,}" for name, size in summary.sizes.items()}
    sizes |= {"MeSH coverage": f"{summary.mesh_coverage:.1%}", "MeSH release": str(summary.mesh_release or "none")}
    print_rows(["warehouse", "size"], map(list, sizes.items()), right=[1])
    click.echo()
    corpora = ([name, "broken" if size is None else f"{size:,}"] for name, size in summary.corpora.items())
    print_rows(["corpus", "documents"], corpora, right=[1])
    if summary.runs:
        click.echo()
        shown = [run | {"seconds": run["seconds"] and round(run["seconds"], 1)} for run in summary.runs]
        print_rows(list(shown[0]), (["" if cell is None else str(cell) for cell in run.values()] for run in shown))
    if summary.outdated:
        click.echo("\nAn older reader read these files. Ingest them again, with the same options, to get more:")
        kinds = ([old.kind, f"{old.n_files:,}", old.gain] for old in summary.outdated)
        print_rows(["kind", "files", "gain"], kinds, right=[1])
        commands = list(dict.fromkeys(command for old in summary.outdated for command in old.commands))
        shown_commands = dict.fromkeys(
            command for old in summary.outdated for command in old.commands[:_COMMANDS_PER_KIND]
        )
        click.echo()
        print_rows(["to run"], ([command] for command in shown_commands), fit=False)
        click.echo(
            f"That is {len(shown_commands):,} of {len(commands):,} commands; the view outdated_files has each file's."
        )
