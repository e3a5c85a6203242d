"""Find missing and damaged parts, and bring a warehouse that has them back to a usable state."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from biowarehouse.store.changes import MODEL_CHECKSUMS, Change, run_key
from biowarehouse.store.commit import commit
from biowarehouse.store.compact import rewrite
from biowarehouse.store.connection import column
from biowarehouse.store.folder import Folder
from biowarehouse.store.parts import Part, file_digest
from biowarehouse.store.resolve import RESOLVED
from biowarehouse.store.snapshot import Snapshot

# What is left of a document must not outrank the whole copy that a new ingest brings.
_INCOMPLETE = """SELECT record FROM stored.records
    LEFT JOIN (SELECT record, sum(n_words) AS found FROM stored.passages GROUP BY record) USING (record)
    WHERE n_words <> coalesce(found, 0)
    UNION ALL (SELECT record FROM stored.passages EXCEPT SELECT record FROM stored.records)"""


@dataclass(frozen=True)
class Damage:
    part: Part
    cause: str

    @property
    def run(self) -> str | None:
        kind, _, name = (self.part.owner or "").partition(":")
        return name if kind == "run" else None

    def __str__(self) -> str:
        if self.part.table_name in RESOLVED:
            remedy = "`check --repair` computes it again."
        else:
            redo = f"make run {self.run!r}" if self.run else f"ingest {self.part.source or 'your files'}"
            remedy = f"Restore it from a copy, or run `check --repair` and {redo} again."
        return f"{self.part.path} is {self.cause}. {remedy}"


def check(folder: Folder) -> list[Damage]:
    """Compare every listed part, and every file of a model, with its checksum."""
    with Snapshot(folder) as snapshot:
        return [
            Damage(part, "damaged" if file.exists() else "missing")
            for part in [*snapshot.parts(), *_model_files(snapshot)]
            if not (file := folder.root / part.path).exists() or file_digest(file) != part.checksum
        ]


def _model_files(snapshot: Snapshot) -> Iterator[Part]:
    for run in column(snapshot.db, "SELECT run FROM meta.runs WHERE status = 'done'"):
        try:
            checksums = json.loads((snapshot.folder.models / run / MODEL_CHECKSUMS).read_bytes())
        except FileNotFoundError:
            continue
        except ValueError:
            checksums = {MODEL_CHECKSUMS: ""}
        for name, checksum in checksums.items():
            yield Part("models", f"models/{run}/{name}", 0, 0, checksum, run_key(run))


def repair(folder: Folder, damages: list[Damage]) -> None:
    """Forget the damaged parts, and whatever would be incomplete without them."""
    change = Change(drop_runs=[damage.run for damage in damages if damage.run])
    shared = set()
    for part in (damage.part for damage in damages):
        change.drop.append({"path": part.path})
        if part.owner:
            change.drop.append({"owner": part.owner} | ({"source": part.source} if part.source else {}))
        elif part.table_name not in RESOLVED:
            shared.add(part.table_name)
    if shared:
        change.drop.append({"table_name": "ingest_log"})  # So that no file is skipped as already loaded.
    commit(folder, change)
    if shared & {"records", "passages"}:
        rewrite(folder, _INCOMPLETE)
