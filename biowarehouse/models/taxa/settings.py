"""The settings of `taxon-finder`."""

from dataclasses import dataclass

from biowarehouse.settings import setting


@dataclass(frozen=True)
class TaxonFinderSettings:
    most_passages: int = setting(200, "Passages kept in each species' text; 0 makes no texts")
