"""Say how many of a file's rows name no species of the taxonomy."""

from collections import Counter

from biowarehouse.formats.accounts import Account
from biowarehouse.store.connection import Connection, rows, value

_REASONS = {
    "unmatched": "with no taxon found",
    "ambiguous": "with an ambiguous name",
    "above species": "above species",
    "deleted": "with a deleted tax id",
}


def has_taxonomy(db: Connection) -> bool:
    return bool(value(db, "SELECT EXISTS (FROM stored.taxon_nodes)"))


def account_for_taxa(db: Connection, counts: Counter[str], account: Account) -> list[str]:
    """Take back from `account` the rows that find no species, and return the notes. `counts` has the rows by taxon."""
    if not has_taxonomy(db):
        later = "no taxonomy was loaded yet; once one is, unmatched_taxa lists the rows that find no species"
        return [str(account), later]
    n_lost = n_newer = 0
    query = "SELECT taxon, tax_id, status FROM stored.match_species(?::VARCHAR[]) ORDER BY taxon"
    for taxon, tax_id, status in rows(db, query, list(counts)):
        if tax_id is None:
            account.take_back(_REASONS.get(status, _REASONS["unmatched"]), counts[taxon], repr(taxon[:80]))
            n_lost += counts[taxon]
        elif status == "unmatched":
            n_newer += counts[taxon]
    notes = [str(account)]
    if n_newer:
        notes.append(f"{n_newer:,} of those used have a tax id that the taxonomy lacks")
    if n_lost or n_newer:
        notes.append("unmatched_taxa lists the names and ids that found no species")
    return notes
