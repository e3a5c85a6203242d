"""The command that searches."""

import os
import shutil
import sys
import textwrap

import click

from biowarehouse.cli.group import main, open_warehouse


@main.command()
@click.argument("words", nargs=-1, required=True, metavar="QUERY")
@click.option("-k", "--limit", "k", type=click.IntRange(1), default=10, show_default=True, help="Documents to list.")
@click.option("--within", metavar="VIEW", help="A corpus to search. Default: all_corpus and your own documents.")
def search(words: tuple[str, ...], k: int, within: str | None) -> None:
    """List the documents that best match QUERY: plain words, or PubMed's syntax.

    \b
    biowarehouse search how do biofilms resist antibiotics
    biowarehouse search '"quorum sensing" AND vibrio* NOT review[pt] AND 2015:2020[dp]'
    """
    from biowarehouse.cli.output import printable

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Search needs none of them, and they spin as NumPy loads.
    hits = open_warehouse().search(" ".join(words), k, within=within).fetchall()
    width, indent = min(shutil.get_terminal_size().columns, 110), " " * (len(str(len(hits))) + 2)
    for number, (doc_id, _, pmid, year, title, snippet) in enumerate(hits, 1):
        heading = f"{number:>{len(indent) - 2}}. {title or doc_id}"
        click.secho(textwrap.fill(printable(heading), width, subsequent_indent=indent), bold=True)
        names = [year, pmid and f"PMID {pmid}", doc_id != f"pubmed:{pmid}" and doc_id]
        click.secho(printable(indent + " · ".join(str(name) for name in names if name)), dim=True)
        quoted = printable(snippet)
        if sys.stdout.isatty():  # Elsewhere, a match is never broken over two lines.
            quoted = _highlighted(textwrap.fill(quoted, width - len(indent), break_on_hyphens=False))
        click.echo(textwrap.indent(quoted, indent) + "\n")
    if not hits:
        click.echo("No document matches.", err=True)


def _highlighted(snippet: str) -> str:
    pieces = snippet.split("**")
    return "".join(click.style(piece, fg="yellow", bold=True) if at % 2 else piece for at, piece in enumerate(pieces))
