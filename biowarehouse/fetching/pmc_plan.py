"""Which of the wanted PMC articles still need a visit to the bucket. The answer is a file, as it may list millions."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import duckdb
import numpy as np
import pyarrow as pa

from biowarehouse.errors import FormatError
from biowarehouse.fetching.options import Options
from biowarehouse.fetching.transfer import Transfer, counted
from biowarehouse.remote.bucket import Version
from biowarehouse.remote.search import Ids
from biowarehouse.store.connection import Connection, column, rows, value
from biowarehouse.store.quoting import file_literal, literal

WITHDRAWN = "No longer in PMC's open bucket, though their loaded text stays"

# PMC's sample rows and its prose disagree on the order of the last two columns.
_INVENTORY_FILE = r"""
INSERT INTO inventory
WITH listed AS (
    SELECT
        regexp_extract(key, '^metadata/(PMC\d{{1,12}})\.(\d{{1,6}})\.json$', ['pmcid', 'number']) AS found,
        if(regexp_matches(third, '^\d+-\d\d-\d\dT'), fourth, third) AS etag
    FROM read_csv(
        {file}, header = false, auto_detect = false, delim = ',', quote = '"', hive_partitioning = false,
        strict_mode = false, null_padding = true,
        columns = {{bucket: 'VARCHAR', key: 'VARCHAR', third: 'VARCHAR', fourth: 'VARCHAR'}}
    )
)
SELECT found.pmcid, found.number || ':' || coalesce(etag, '') FROM listed WHERE found.pmcid <> ''"""
_INVENTORY = """
CREATE TEMP TABLE wanted AS
WITH several AS (
    SELECT pmcid FROM inventory GROUP BY pmcid HAVING count(*) > 1
),
stamped AS (
    -- Lists cannot spill to disk, so only the few articles with several versions get one.
    SELECT pmcid, version AS stamp FROM inventory ANTI JOIN several USING (pmcid)
    UNION ALL
    SELECT pmcid, array_to_string(list_sort(list(version)), ' ')
    FROM inventory SEMI JOIN several USING (pmcid)
    GROUP BY pmcid
)
SELECT *, pmcid[4:]::BIGINT AS place FROM stamped {limit}"""
_WITHDRAWN = """
SELECT DISTINCT pmcid FROM stored.bucket_visits ANTI JOIN inventory USING (pmcid) WHERE md5 IS NOT NULL ORDER BY 1"""
_PLAN = """
WITH visits AS (
    FROM stored.bucket_visits QUALIFY row_number() OVER (PARTITION BY pmcid ORDER BY fetched DESC) = 1
),
texts AS (
    SELECT doc_id[5:] AS pmcid, has_full_text FROM stored.current_records WHERE starts_with(doc_id, 'pmc:')
),
cited AS (
    SELECT pmid, pmcid FROM stored.current_records WHERE kind = 'citation'
),
known AS (
    SELECT
        wanted.*,
        -- A record without a body, from elsewhere, may be all that was open to whoever saved it.
        coalesce(has_full_text OR (has_full_text IS NOT NULL AND visits.md5 IS NOT NULL), false) AS is_loaded,
        coalesce(
            pmcid IN (SELECT pmcid FROM cited) OR visits.pmid IN (SELECT pmid FROM cited), false
        ) OR (visits.pmcid IS NOT NULL AND visits.pmid IS NULL) AS is_cited,
        coalesce(wanted.stamp <> visits.stamp OR contains(visits.stamp, ':?'), false) AS has_changed,
        coalesce(wanted.stamp = visits.stamp AND NOT list_has_any(licenses, {licenses}), false) AS is_excluded,
        visits.md5
    FROM wanted LEFT JOIN texts USING (pmcid) LEFT JOIN visits USING (pmcid)
)
SELECT pmcid, stamp, is_loaded, md5, is_excluded
FROM known
WHERE {refresh} OR NOT is_loaded OR (NOT is_excluded AND (NOT is_cited OR has_changed))
ORDER BY place"""


class Counts(NamedTuple):
    wanted: int
    visits: int
    texts: int  # Of the visits, those whose article is not loaded.
    excluded: int  # Known from an earlier visit to be under another licence.


def stamp_of(versions: Sequence[Version], unread: Sequence[int]) -> str:
    """As `_INVENTORY` spells it. A version whose metadata could not be read has a ?, so it is visited again."""
    return " ".join(sorted([*(f"{v.number}:{v.etag}" for v in versions), *(f"{number}:?" for number in unread)]))


def numbers_in(stamp: str) -> list[int]:
    return [int(version.partition(":")[0]) for version in stamp.split()]


def want_ids(db: Connection, ids: Ids) -> None:
    db.register("listed", pa.table({"id": ids, "place": np.arange(len(ids))}))
    db.execute("CREATE TEMP TABLE wanted AS SELECT 'PMC' || id AS pmcid, NULL::VARCHAR AS stamp, place FROM listed")


def want_inventory(transfer: Transfer, files: Sequence[Path], limit: int | None) -> None:
    """Want the inventory's articles, or those with the highest PMCIDs. A file that is unreadable costs only itself."""
    db = transfer.current().db
    db.execute("CREATE TEMP TABLE inventory (pmcid VARCHAR, version VARCHAR)")
    for file in files:
        try:
            db.execute(_INVENTORY_FILE.format(file=file_literal(file)))
        except (duckdb.InvalidInputException, duckdb.IOException) as error:
            transfer.fail(file.name, FormatError(str(error).partition("\n")[0]))
    db.execute(_INVENTORY.format(limit=f"ORDER BY place DESC LIMIT {int(limit)}" if limit else ""))
    if limit and (n_beyond := value(db, "SELECT count(DISTINCT pmcid) FROM inventory") - limit) > 0:
        transfer.remark(f"Beyond --limit: {counted(n_beyond, 'article')}.")
    if not transfer.report.failures:
        transfer.skip(WITHDRAWN, column(db, _WITHDRAWN))
    db.execute("DROP TABLE temp.inventory")


def write_plan(db: Connection, options: Options, path: Path) -> Counts:
    codes = options.license_codes()
    licenses = f"[{', '.join(map(literal, codes))}]" if codes else "NULL::VARCHAR[]"
    db.execute(f"COPY ({_PLAN.format(licenses=licenses, refresh=bool(options.refresh))}) TO {literal(path)}")
    counts = f"""SELECT count(*) FILTER (NOT is_excluded), count(*) FILTER (NOT is_loaded AND NOT is_excluded),
        count(*) FILTER (is_excluded) FROM read_parquet({file_literal(path)})"""
    n_wanted = value(db, "SELECT count(*) FROM temp.wanted")
    db.execute("DROP TABLE temp.wanted")
    return Counts(n_wanted, *rows(db, counts)[0])
