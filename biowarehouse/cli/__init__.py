"""The command line: parse, call Warehouse, print."""

from biowarehouse.cli import data, fetch, jobs, report, search, status, studies, upkeep
from biowarehouse.cli.group import main

__all__ = ["data", "fetch", "jobs", "main", "report", "search", "status", "studies", "upkeep"]
