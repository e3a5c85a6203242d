"""The log of what ingest has met, by which it skips the literature that it has loaded before."""

import time
from collections import defaultdict
from hashlib import md5
from pathlib import Path

import numpy as np
import pyarrow as pa

from biowarehouse import sql_files
from biowarehouse.ingest.readings import reader_versions
from biowarehouse.ingest.report import Entry
from biowarehouse.store.connection import Connection, dicts
from biowarehouse.store.parts import Part, write_part
from biowarehouse.store.schema import arrow_schema


class Log:
    """The table `ingest_log`, as it was when the command began."""

    def __init__(self, db: Connection) -> None:
        self.versions, self._started = reader_versions(db), time.time_ns()
        current = sql_files.load(__file__, "current_log")
        db.execute(f"CREATE OR REPLACE TEMP TABLE current_log AS {current}", {"any_reader": self.versions[None]})
        self._keys, self._keys_by_path = _sorted_digests(db, "key"), _sorted_digests(db, "md5(key || path)")
        self._failures: dict[str, list[Entry]] = defaultdict(list)
        for row in dicts(db, sql_files.load(__file__, "logged_failures")):
            self._failures[row["key"]].append(Entry(**row))
        db.execute("DROP TABLE temp.current_log")

    def has(self, key: str) -> bool:
        """Whether the current readers have read the file with this key."""
        return _contains(self._keys, key)

    def has_at(self, key: str, path: str) -> bool:
        return _contains(self._keys_by_path, md5(f"{key}{path}".encode(), usedforsecurity=False).hexdigest())

    def failures(self, key: str) -> list[Entry]:
        return self._failures.get(key, [])

    def write(self, entries: list[Entry], workspace: Path) -> list[Part]:
        rows = [
            vars(entry) | {"load_time": self._started, "reader_version": self.versions[entry.kind]} for entry in entries
        ]
        return write_part(workspace, "ingest_log", [pa.Table.from_pylist(rows, arrow_schema("ingest_log"))])


def _sorted_digests(db: Connection, digest: str) -> np.ndarray:
    """The log's distinct digests, as a sorted array of bytes. A set of millions would take too much memory."""
    digests = db.sql(f"SELECT DISTINCT {digest} FROM current_log ORDER BY 1").to_arrow_table()
    return np.concatenate([np.array([], "S32"), *(np.array(chunk.to_pylist(), "S32") for chunk in digests[0].chunks)])


def _contains(digests: np.ndarray, digest: str) -> bool:
    at = np.searchsorted(digests, digest.encode())
    return digest.encode() in digests[at : at + 1]
