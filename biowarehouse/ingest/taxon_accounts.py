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
    """Mark the rows that match no species as unused, and return the notes. `counts` has the rows by taxon."""
    if not has_taxonomy(db):
        later = "no taxonomy was loaded yet, so the rows that find no species are counted when one is"
        return [str(account), later]
    n_without_species = n_unknown_ids = 0
    query = "SELECT taxon, tax_id, status FROM stored.match_species(?::VARCHAR[]) ORDER BY taxon"
    for taxon, tax_id, status in rows(db, query, list(counts)):
        if tax_id is None:
            account.mark_unused(_REASONS.get(status, _REASONS["unmatched"]), counts[taxon], repr(taxon[:80]))
            n_without_species += counts[taxon]
        elif status == "unmatched":
            n_unknown_ids += counts[taxon]
    notes = [str(account)]
    if n_unknown_ids:
        notes.append(f"{n_unknown_ids:,} of those used have a tax id that the taxonomy lacks")
    if n_without_species or n_unknown_ids:
        notes.append("unmatched_taxa lists the names and ids that found no species")
    return notes
