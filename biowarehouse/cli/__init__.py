"""The command line: parse, call Warehouse, print."""

from biowarehouse.cli import data, jobs, upkeep
from biowarehouse.cli.group import main

__all__ = ["data", "jobs", "main", "upkeep"]
