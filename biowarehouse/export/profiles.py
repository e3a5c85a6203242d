"""Export profiles: their samples' traits, and the answers for their taxa behind those."""

from collections.abc import Sequence

from biowarehouse import sql_files
from biowarehouse.errors import SettingError
from biowarehouse.runs import run_table
from biowarehouse.store.connection import Connection, column, value
from biowarehouse.store.quoting import identifier, literal
from biowarehouse.store.snapshot import Snapshot


def profile_named(snapshot: Snapshot, name: str) -> str | None:
    """The profile that a name stands for. A run of the same name comes first, unless it is written profile:NAME."""
    if name.lower() in run_table.all_runs(snapshot):
        return None
    query = "SELECT profile FROM stored.profile_samples WHERE lower(profile) = ?"
    return value(snapshot.db, query, name.lower().removeprefix("profile:"))


def profile_tables(db: Connection, profiles: Sequence[str], runs: Sequence[str], *, has_many: bool) -> dict[str, str]:
    """Each table's query. With room for only one, it is `profile_traits`."""
    if len(profiles) > 1 or len(runs) > 1:
        raise SettingError("Export one profile at a time, with at most one run of phenotype predictions.")
    given = {"profile": literal(profiles[0]), "run": literal(runs[0]) if runs else "NULL"}
    db.execute("CREATE OR REPLACE TEMP TABLE exported_shares AS FROM profile_traits({profile}, {run})".format(**given))
    if not has_many:
        return {"profile_traits": "FROM temp.exported_shares"}
    answers = sql_files.load(__file__, "profile_answers").format(**given)
    db.execute(f"CREATE OR REPLACE TEMP TABLE exported_answers AS {answers}")
    taxon = "taxon, tax_id, name, rank, status, mean_abundance"
    return {
        "sample_by_trait": by_trait(db, "temp.exported_shares", "sample", "share", "sample"),
        "covered": by_trait(db, "temp.exported_shares", "sample", "covered", "sample"),
        "taxon_by_trait": by_trait(db, "temp.exported_answers", taxon, "probability", "mean_abundance DESC, taxon"),
        "taxon_traits": sql_files.load(__file__, "distinct_answers"),
    }


def by_trait(db: Connection, rows: str, keys: str, cell: str, order: str) -> str:
    """A query that gives each trait of a relation a column."""
    traits = column(db, f"SELECT DISTINCT trait FROM {rows} WHERE trait IS NOT NULL ORDER BY trait")
    # A trait may be called name or rank too.
    taken = set(keys.split(", ")) | {"trait", cell}
    cells = "".join(
        f", min({cell}) FILTER (trait = {literal(trait)}) AS {identifier(trait + '_trait' * (trait.lower() in taken))}"
        for trait in traits
    )
    return f"SELECT {keys}{cells} FROM {rows} GROUP BY {keys} ORDER BY {order}"
