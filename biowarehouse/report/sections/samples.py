"""The traits of each profile's samples."""

from collections.abc import Iterator

from biowarehouse.report.figures import Figure, Group, query, table
from biowarehouse.report.sections.choice import runs_with
from biowarehouse.report.trait_charts import sample_heatmap
from biowarehouse.store.connection import column, value
from biowarehouse.store.snapshot import Snapshot

_MOST_PROFILES, _MOST_SAMPLES, _MOST_TRAITS, _MOST_TAXA = 6, 30, 50, 15


def groups(snapshot: Snapshot) -> Iterator[Group]:
    profiles = column(snapshot.db, "SELECT DISTINCT profile FROM stored.profile_samples ORDER BY 1")
    if not profiles:
        return
    # A run of training holds only what is labelled anyway.
    runs = [run["run"] for run in runs_with(snapshot, "phenotype_predictions") if run["trained_run"]]
    run = max(runs, key=lambda name: _n_predictions(snapshot, name), default=None)
    has_answers = bool(run or value(snapshot.db, "FROM stored.label_votes WHERE value IS NOT NULL AND NOT predicted"))
    note = f"{_MOST_PROFILES} of {len(profiles):,} profiles. For another, put its name in a figure's SQL."
    choices = {name: [_traits(name, run)] * has_answers + [_taxa(name)] for name in profiles[:_MOST_PROFILES]}
    yield Group("Profile", dict(choices), note * (len(profiles) > _MOST_PROFILES))


def _n_predictions(snapshot: Snapshot, run: str) -> int:
    return sum(part.n_rows for part in snapshot.parts("phenotype_predictions") if part.owner == f"run:{run}")


def _traits(profile: str, run: str | None) -> Figure:
    source = f"curated labels, then the predictions of {run}" if run else "curated labels"
    arguments = [profile, run] if run else [profile]
    return Figure(
        "Traits by sample",
        query("traits_by_sample", arguments=arguments, n_samples=_MOST_SAMPLES, n_traits=_MOST_TRAITS),
        sample_heatmap,
        f"The share with each trait, from {source}. A cell's height is how much of the sample has an answer. "
        f"At most the first {_MOST_SAMPLES} samples, and the {_MOST_TRAITS} traits that are best covered.",
        width=2 / 3,
    )


def _taxa(profile: str) -> Figure:
    sql = query("largest_taxa", profile=profile, limit=_MOST_TAXA)
    return Figure("Largest taxa", sql, table, "By mean abundance, under the names that they matched.", width=1 / 3)
