"""Recover the articles in parts that the catalog does not list, as after it was lost along with its spare.

Other rows cannot be salvaged, since only the catalog knew which set or run they belonged to.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from biowarehouse.store.changes import Change, workspace
from biowarehouse.store.commit import commit
from biowarehouse.store.folder import Folder
from biowarehouse.store.merge import among, merge_groups
from biowarehouse.store.parts import Part, finished, new_file
from biowarehouse.store.snapshot import Snapshot

Records = NDArray[np.int64]
"""Sorted identifiers of stored records."""

_LITERATURE_KINDS = pa.array(["citation", "deletion", "full_text"])


def salvageable(snapshot: Snapshot, unlisted: list[str]) -> Records:
    """The records that the unlisted parts hold, with their text, from files of which the catalog has no record.

    So a part that a merge has replaced gives none.
    """
    root, listed = snapshot.root, [part.path for part in snapshot.parts("records")]
    if not any(path.startswith("data/records/") for path in unlisted):
        return _sorted([])
    origins = (rows["origin"].unique() for _, rows in _readable(root, listed, "records", ["origin"]))
    known = pa.chunked_array(origins, pa.string()).unique()
    with_text = _sorted([rows["record"].to_numpy() for _, rows in _readable(root, unlisted, "passages", ["record"])])
    lost = []
    for _, rows in _readable(root, unlisted, "records", ["record", "kind", "origin", "n_words"]):
        is_new = pc.invert(pc.is_in(rows["origin"], known))
        rows = rows.filter(pc.and_(is_new, pc.is_in(rows["kind"], _LITERATURE_KINDS)))
        records = rows["record"].to_numpy()
        lost.append(records[among(records, with_text) | (rows["n_words"].to_numpy() == 0)])
    return _sorted(lost)


def salvage(folder: Folder, unlisted: list[str], records: Records) -> None:
    """Commit hard links to the unlisted parts, or copies that have only `records`. The originals stay."""
    with workspace(folder) as scratch:
        change = Change()
        for table in ("records", "passages"):
            wanted = records
            for file, rows in _readable(folder.root, unlisted, table, ["record"]):
                held = rows["record"].to_numpy()
                if (is_wanted := among(held, wanted)).any():
                    (link := new_file(scratch)).hardlink_to(file)
                    part = finished(link, table, len(held), pq.read_schema(link).names)
                    change.parts += _without(part, np.unique(held[~is_wanted]), scratch)
                    wanted = np.setdiff1d(wanted, held)
        commit(folder, change, scratch)


def _readable(root: Path, paths: list[str], table: str, columns: list[str]) -> Iterator[tuple[Path, pa.Table]]:
    """Columns of those of the paths that are parts of the table, and have not been cut short."""
    for file in (root / path for path in paths if path.startswith(f"data/{table}/")):
        try:
            yield file, pq.ParquetFile(file).read(columns)
        except (OSError, pa.ArrowInvalid):
            continue


def _sorted(arrays: list[Records]) -> Records:
    return np.unique(np.concatenate([np.array([], np.int64), *arrays]))


def _without(part: Part, unwanted: Records, scratch: Path) -> list[Part]:
    if not len(unwanted):
        return [part]
    in_workspace = Part(part.table_name, Path(part.path).name, part.n_rows, part.n_bytes, part.checksum)
    return merge_groups(scratch, [[in_workspace]], unwanted, scratch).parts
