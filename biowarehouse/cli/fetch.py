"""The command that downloads."""

import sys
from pathlib import Path
from typing import Any

import click

from biowarehouse.cli.group import cluster_option, main, open_warehouse
from biowarehouse.fetching.options import Options

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@main.command()
@click.argument("source")
@click.argument("more_terms", nargs=-1, metavar="")
@click.option("--subset", metavar="NAME", help="The papers of a built-in corpus, such as specific_corpus.")
@click.option("--mesh", multiple=True, metavar="TERM...", help="The papers under any of these MeSH terms.")
@click.option("--query", metavar="TEXT", help="The papers that this PMC or PubMed search finds.")
@click.option("--ids", type=_FILE, help="The papers whose PMCIDs or PMIDs this file lists.")
@click.option("--all", is_flag=True, help="All of PMC's bucket, or PubMed's baseline and updates.")
@click.option("--license", multiple=True, metavar="NAME", help="Only PMC articles under it: CC-BY, commercial...")
@click.option("--species", type=_FILE, help="A list of species. Default: all that have labels.")
@click.option("--labels", metavar="SET", help="Only the species of this label set.")
@click.option(
    "--limit", type=click.IntRange(1), metavar="N", help="At most N papers, PubMed files, or abstracts a species."
)
@click.option("--refresh", is_flag=True, help="Ask again about papers and species that are loaded.")
@click.option("--ontology", metavar="ID", help="For obo: an OBO Foundry identifier, such as envo.")
@click.option("--release", help="A year, date or number to pin. Default: the current one.")
@click.option("--name", help="Name of the ontology or label set that it becomes.")
@click.option("--dry-run", is_flag=True, help="Say what would be downloaded, and its size.")
@click.option("--keep", is_flag=True, help="Keep the files, under downloads/ in the warehouse's folder.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before a large download.")
@cluster_option
def fetch(source: str, more_terms: tuple[str, ...], dry_run: bool, keep: bool, yes: bool, **options: Any) -> None:
    """Download SOURCE, verify it and ingest it. What is loaded already is not downloaded again.

    \b
    pmc        Full text, with its PubMed records: --subset, --mesh, --query, --ids or --all
    pubmed     Citations and abstracts, chosen in the same ways
    species    PubMed abstracts about each species, into species_texts
    mesh       MeSH descriptors
    taxonomy   The NCBI taxonomy
    go, obo    The Gene Ontology, or any OBO Foundry ontology
    craft      The CRAFT corpus, to train taggers on
    traits     Madin et al.'s phenotype labels
    protraits  ProTraits' labels

    NCBI_EMAIL and NCBI_API_KEY, if set, are sent to NCBI's E-utilities.
    """
    if more_terms and not options["mesh"]:
        raise click.UsageError(f"Put {'--ontology' if source == 'obo' else 'an option'} before {more_terms[0]!r}.")
    options["mesh"] += more_terms
    Options(source, **options)  # A mistake should not leave an empty warehouse behind.
    from biowarehouse.ingest.report import IngestError

    confirm = None if yes or not (sys.stdin.isatty() and sys.stderr.isatty()) else _ask
    try:
        click.echo(open_warehouse(create=True).fetch(source, dry_run=dry_run, keep=keep, confirm=confirm, **options))
    except IngestError as error:
        click.echo(error.report)
        raise


def _ask() -> bool:
    return click.confirm("Go on?", err=True)
