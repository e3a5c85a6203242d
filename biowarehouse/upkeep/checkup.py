"""Say what is wrong with a warehouse and what a repair would remove; and repair it."""

from pathlib import Path

from biowarehouse.errors import CatalogError
from biowarehouse.progress import Reporter
from biowarehouse.store import check, definitions, quarantine, recovery
from biowarehouse.store.changes import Change, workspace
from biowarehouse.store.commit import commit
from biowarehouse.store.connection import column
from biowarehouse.store.folder import Folder
from biowarehouse.store.parts import Part
from biowarehouse.store.snapshot import Snapshot
from biowarehouse.store.storage_rules import storage_rules
from biowarehouse.upkeep import literature, salvage

_DEPENDENTS = "SELECT run FROM meta.runs WHERE list_contains(required_runs, ?) ORDER BY run"


def checkup(folder: Folder, reporter: Reporter, *, repair: bool) -> list[str]:
    """Returns a description of each problem found."""
    problems, quarantine_folder = [], quarantine.new_quarantine_folder(folder)
    try:
        check.require_sound_catalog(folder)
    except CatalogError as error:
        if not repair:
            return [str(error)]
        problems.append(f"{error.args[0]} {recovery.restore_catalog(folder, quarantine_folder)}")
    damaged = _damaged_files(folder, quarantine_folder if repair else None)
    if damaged and repair:  # If that damage had kept the warehouse from being migrated, its models are only now listed.
        damaged += _damaged_files(folder, quarantine_folder)
    problems += damaged + _unlisted_files(folder, reporter, repair)
    if quarantine_folder.exists():
        reporter.note(
            f"The files that the repair took out of use are kept in {quarantine_folder}. Delete them when you like."
        )
    return problems


def _unlisted_files(folder: Folder, reporter: Reporter, repair: bool) -> list[str]:
    with Snapshot(folder) as snapshot:
        unlisted = check.unlisted_parts(snapshot)
        n_records = len(records := salvage.salvageable(snapshot, unlisted))
    if unlisted and not n_records:
        reporter.note(
            f"The catalog does not list {len(unlisted):,} of the parts under {folder.data}, such as {unlisted[0]}. "
            "They are neither read nor deleted."
        )
    if not n_records:
        return []
    if repair:
        salvage.salvage(folder, unlisted, records)
    return [
        f"{n_records:,} records of articles lie in parts that the catalog does not list. `check --repair` lists them "
        "again. Anything else that the catalog has lost must be ingested or trained again."
    ]


def _damaged_files(folder: Folder, quarantine_folder: Path | None) -> list[str]:
    """Describe each damaged file. Given a folder, also move it there, with whatever depends on it."""
    with Snapshot(folder) as snapshot:
        damages, parts = check.damaged_files(snapshot), snapshot.parts()
        resolved = storage_rules().resolved
        of_literature = [d.part for d in damages if not d.part.owner and d.part.table_name not in resolved]
        loss = literature.literature_loss(snapshot, of_literature) if of_literature else None
        problems, consequences = [], set()
        for damage in damages:
            consequence = str(loss) if damage.part in of_literature else _consequence(damage.part, parts, snapshot)
            remedy = "as above" if consequence in consequences else f"which {consequence}"
            consequences.add(consequence)
            problems.append(
                f"{damage.part.path} is {damage.cause}. Restore it from a copy, or run `check --repair`, {remedy}."
            )
        if not (damages and quarantine_folder):
            return problems
        with workspace(folder) as scratch:
            change = loss.change(folder.root, scratch) if loss else Change()
            leaving = {other for damage in damages for other in _removed_with(damage.part, parts)}
            change.drop += [{"path": part.path} for part in leaving]
            change.drop_runs += sorted({run for damage in damages if (run := _run_of(damage.part))})
            quarantine.keep(folder, [*(part.path for part in leaving), *change.replaces], quarantine_folder)
            snapshot.release()
            commit(folder, change, scratch)
    return problems


def _run_of(part: Part) -> str | None:
    kind, _, name = (part.owner or "").partition(":")
    return name if kind == "run" else None


def _removed_with(part: Part, parts: list[Part]) -> list[Part]:
    """The parts that must go with a damaged one: all of its run's, or all that its input file gave to a set."""
    if not part.owner:
        return [part]
    is_by_file = part.source and not _run_of(part)
    return [other for other in parts if other.owner == part.owner and (not is_by_file or other.source == part.source)]


def _consequence(part: Part, parts: list[Part], snapshot: Snapshot) -> str:
    if not part.owner:
        return "computes it again and removes nothing"
    if run := _run_of(part):
        dependents = column(snapshot.db, _DEPENDENTS, run) if definitions.are_installed(snapshot.db) else []
        also = f", and then {', '.join(dependents)}, which cannot predict without it" * bool(dependents)
        return f"removes the run with its results; then make run {run!r} again{also}"
    n_rows = sum(other.n_rows for other in _removed_with(part, parts))
    return f"removes {n_rows:,} rows of {part.owner}; they come back when you load {part.source or 'its files'} again"
