"""Which of the wanted PMC articles still need a visit to the bucket. The answer is a file, as it may list millions."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from biowarehouse.fetching.options import Options
from biowarehouse.remote.bucket import Version
from biowarehouse.remote.search import Ids
from biowarehouse.store.connection import Connection, rows, value
from biowarehouse.store.quoting import file_literal, literal

# PMC's sample rows and its prose disagree on the order of the last two columns.
_INVENTORY = r"""
CREATE TEMP TABLE wanted AS
WITH listed AS (
    SELECT
        regexp_extract(key, '^metadata/(PMC\d{{1,12}})\.(\d{{1,6}})\.json$', ['pmcid', 'number']) AS found,
        if(regexp_matches(third, '^\d+-\d\d-\d\dT'), fourth, third) AS etag
    FROM read_csv(
        [{files}], header = false, auto_detect = false, delim = ',', quote = '"', hive_partitioning = false,
        columns = {{bucket: 'VARCHAR', key: 'VARCHAR', third: 'VARCHAR', fourth: 'VARCHAR'}}
    )
),
versions AS (
    SELECT found.pmcid AS pmcid, found.number || ':' || etag AS version FROM listed WHERE found.pmcid <> ''
),
several AS (
    SELECT pmcid FROM versions GROUP BY pmcid HAVING count(*) > 1
),
stamped AS (
    -- Lists cannot spill to disk, so only the few articles with several versions get one.
    SELECT pmcid, version AS stamp FROM versions ANTI JOIN several USING (pmcid)
    UNION ALL
    SELECT pmcid, array_to_string(list_sort(list(version)), ' ')
    FROM versions SEMI JOIN several USING (pmcid)
    GROUP BY pmcid
)
SELECT *, pmcid[4:]::BIGINT AS place FROM stamped {limit}"""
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
        coalesce(wanted.stamp <> visits.stamp, false) AS has_changed,
        coalesce(wanted.stamp = visits.stamp AND NOT list_has_any(licenses, {licenses}), false) AS is_excluded,
        visits.md5
    FROM wanted LEFT JOIN texts USING (pmcid) LEFT JOIN visits USING (pmcid)
)
SELECT pmcid, stamp, is_loaded, md5
FROM known
WHERE NOT is_excluded AND ({refresh} OR NOT is_loaded OR NOT is_cited OR has_changed)
ORDER BY place"""


def stamp_of(versions: Sequence[Version]) -> str:
    """As `_INVENTORY` spells it."""
    return " ".join(sorted(f"{version.number}:{version.etag}" for version in versions))


def numbers_in(stamp: str) -> list[int]:
    return [int(version.partition(":")[0]) for version in stamp.split()]


def want_ids(db: Connection, ids: Ids) -> None:
    db.register("listed", pa.table({"id": ids, "place": np.arange(len(ids))}))
    db.execute("CREATE TEMP TABLE wanted AS SELECT 'PMC' || id AS pmcid, NULL::VARCHAR AS stamp, place FROM listed")


def want_inventory(db: Connection, files: Sequence[Path], limit: int | None) -> None:
    newest = f"ORDER BY place DESC LIMIT {int(limit)}" if limit else ""
    db.execute(_INVENTORY.format(files=", ".join(map(file_literal, files)), limit=newest))


def write_plan(db: Connection, options: Options, path: Path) -> tuple[int, int, int]:
    """Returns how many articles are wanted, how many are to be visited, and how many of those lack their text."""
    codes = options.license_codes()
    licenses = f"[{', '.join(map(literal, codes))}]" if codes else "NULL::VARCHAR[]"
    db.execute(f"COPY ({_PLAN.format(licenses=licenses, refresh=bool(options.refresh))}) TO {literal(path)}")
    counts = f"SELECT count(*), count(*) FILTER (NOT is_loaded) FROM read_parquet({file_literal(path)})"
    n_wanted = value(db, "SELECT count(*) FROM temp.wanted")
    db.execute("DROP TABLE temp.wanted")
    return n_wanted, *rows(db, counts)[0]
