"""One class a source. Importing this package registers them all, in the order that `--help` lists them."""

from biowarehouse.fetch.source import SOURCES, create, listed_options
from biowarehouse.fetch.sources import literature, releases

__all__ = ["SOURCES", "create", "listed_options", "literature", "releases"]
