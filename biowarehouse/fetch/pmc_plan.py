"""Which of the wanted PMC articles still need a visit to the bucket. The answer is a file, as it may list millions."""

import glob
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import duckdb
import numpy as np
import pyarrow as pa

from biowarehouse import sql_files
from biowarehouse.errors import FormatError
from biowarehouse.fetch.services.bucket import Version
from biowarehouse.fetch.services.search import Ids
from biowarehouse.fetch.sources.literature import Pmc
from biowarehouse.fetch.transfer import Transfer, counted
from biowarehouse.store.connection import Connection, column, rows
from biowarehouse.store.quoting import literal

WITHDRAWN = "No longer in PMC's open bucket, though their loaded text stays"

_sql = partial(sql_files.load, __file__)


class Counts(NamedTuple):
    wanted: int
    visits: int
    texts: int  # Of the visits, those whose article is not loaded.
    excluded: int  # Known from an earlier visit to be under another licence.


def stamp_of(versions: Sequence[Version], unread: Sequence[int]) -> str:
    """As inventory_articles.sql spells it. A version whose metadata failed has a ?, so that it is visited again."""
    return " ".join(sorted([*(f"{v.number}:{v.etag}" for v in versions), *(f"{number}:?" for number in unread)]))


def numbers_in(stamp: str) -> list[int]:
    return [int(version.partition(":")[0]) for version in stamp.split()]


def want_ids(db: Connection, ids: Ids) -> None:
    """Fill the temporary table `wanted`, which `write_plan` reads, with these articles."""
    db.register("listed", pa.table({"id": ids, "place": np.arange(len(ids))}))
    db.execute("CREATE TEMP TABLE wanted AS SELECT 'PMC' || id AS pmcid, NULL::VARCHAR AS stamp, place FROM listed")


def want_inventory(transfer: Transfer, files: Sequence[Path], limit: int | None) -> None:
    """Fill `wanted` with the inventory's articles, or the `limit` highest. An unreadable file costs only itself."""
    db = transfer.current().db
    db.execute("CREATE TEMP TABLE inventory (pmcid VARCHAR, version VARCHAR)")
    for file in files:
        try:
            db.execute(f"INSERT INTO inventory {_sql('inventory_file')}", {"file": glob.escape(str(file))})
        except (duckdb.InvalidInputException, duckdb.IOException) as error:
            transfer.fail(file.name, FormatError(str(error).partition("\n")[0]))
    lowest, n_beyond = rows(db, _sql("inventory_cutoff"), n_articles=limit)[0] if limit else (0, 0)
    db.execute(f"CREATE TEMP TABLE wanted AS {_sql('inventory_articles')}", {"lowest": lowest})
    if n_beyond:
        transfer.remark(f"Beyond --limit: {counted(n_beyond, 'article')}.")
    if not transfer.report.failures:
        transfer.skip(WITHDRAWN, column(db, _sql("withdrawn_articles")))
    db.execute("DROP TABLE temp.inventory")


def write_plan(db: Connection, source: Pmc, path: Path) -> Counts:
    """Write the wanted articles that need a visit to the Parquet file `path`."""
    parameters = {"licenses": source.license_codes() or None, "refresh": source.refresh}
    db.execute(f"COPY ({_sql('article_plan')}) TO {literal(path)}", parameters)
    counts = Counts(*rows(db, _sql("article_plan_counts"), file=glob.escape(str(path)))[0])
    db.execute("DROP TABLE temp.wanted")
    return counts
