"""Say how much of a profile the taxonomy accounts for."""

import re
from collections import defaultdict

from biowarehouse import sql_files
from biowarehouse.ingest.taxon_accounts import has_taxonomy
from biowarehouse.store.connection import Connection, rows, value

_N_SHOWN = 3
_UNNAMED = re.compile(r"(?i)unclassified|uncultured|metagenome|GB\d")


def coverage_note(db: Connection, profile: str) -> str:
    """The mean share of a sample that ends at each rank or at none, and the largest taxa that found no match."""
    n_samples = value(db, "SELECT count(*) FROM stored.profile_samples WHERE profile = ?", profile)
    size = f"{n_samples:,} sample{'s' * (n_samples != 1)}"
    if not has_taxonomy(db):
        return f"{size}; its taxa will be matched once a taxonomy is loaded, as by fetch taxonomy"
    outcomes = rows(db, sql_files.load(__file__, "coverage"), profile=profile)
    shares = {outcome: _percent(share / n_samples) for outcome, share, _ in outcomes}
    shares.setdefault("unmatched", "0%")
    sentences = [f"{size}; of the abundance, {', '.join(f'{share} {outcome}' for outcome, share in shares.items())}"]
    titles = {"unmatched": "the largest unmatched", "above family": "the largest above family"}
    for outcome, _, taxa in outcomes:
        if outcome in titles:
            by_name = defaultdict[str, float](float)
            for taxon in taxa:
                by_name[_shortened(taxon["taxon"])] += taxon["share"] / n_samples
            largest = sorted(by_name, key=lambda name: -round(by_name[name], 9))[:_N_SHOWN]
            listed = (f"{name} ({_percent(by_name[name])})" for name in largest)
            sentences.append(f"{titles[outcome]}: {', '.join(listed)}")
    return "; ".join(sentences)


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.0005 else "under 0.1%"


def _shortened(taxon: str) -> str:
    """A lineage by the last two ranks that it names."""
    steps = (re.sub(r'^\w{0,4}__|\(\d+\)|"', "", step.strip()) for step in re.split("[;|]", taxon))
    named = list(dict.fromkeys(step for step in steps if step and not _UNNAMED.search(step)))
    return repr(("; ".join(named[-2:]) or taxon)[:80])
