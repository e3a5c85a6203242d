"""Say what a phenotype job used, what it left out, and why."""

from collections.abc import Iterable, Sequence

import numpy as np

from biowarehouse import sql_files
from biowarehouse.models.phenotypes.arrays.folds import UNKNOWN
from biowarehouse.models.phenotypes.arrays.species import Species
from biowarehouse.models.phenotypes.arrays.training import Labelled
from biowarehouse.models.phenotypes.inputs import NUMBERED, TEXTS, VIEW_ROWS, label_sets
from biowarehouse.models.phenotypes.settings import LstmSettings, TraitSettings, VectorSettings
from biowarehouse.runs.job import REQUESTED, Job
from biowarehouse.store.connection import column, rows, value

_NAMES_SHOWN = 5
_VIEW_USE = f"""
SELECT CASE
    WHEN tax_id IS NOT NULL THEN NULL
    WHEN status = 'no taxon' THEN 'without a tax_id'
    WHEN status = 'no taxonomy' THEN 'with a name for a tax_id, and no taxonomy to look it up in'
    WHEN status = 'id' THEN 'whose taxon is unmatched'
    ELSE 'whose taxon is ' || status
END, count(*)
FROM {VIEW_ROWS} SEMI JOIN {NUMBERED} USING (doc_id) GROUP BY ALL"""
_UNFILED = f"""
SELECT count(*) FROM stored.species_documents JOIN stored.taxon_matches USING (taxon)
WHERE tax_id IS NULL AND source IN (SELECT source FROM {TEXTS})"""
_UNSEEN = f"""
SELECT source, count(*) FILTER (NOT is_read), count(DISTINCT tax_id) FILTER (is_read)
FROM (
    SELECT tax_id, source, (tax_id, doc_id) IN (SELECT (tax_id, doc_id) FROM {TEXTS}) AS is_read
    FROM {VIEW_ROWS} JOIN {NUMBERED} USING (doc_id) WHERE tax_id IS NOT NULL AND NOT list_contains(?, source)
)
GROUP BY source ORDER BY source"""


def account(job: Job, what: str, counts: Iterable[Sequence[object]], done: str = "used") -> None:
    """From pairs of a reason and a count. The reason of those that were used is None."""
    by_reason: dict[object, int] = {reason: int(str(count)) for reason, count in counts}
    used = by_reason.pop(None, 0)
    left_out = sorted((-count, str(reason)) for reason, count in by_reason.items() if count)
    reasons = "; ".join(f"{-count:,} {reason}" for count, reason in left_out)
    job.reporter.note(
        f"{what}: {used:,} {done}" + (f", {sum(by_reason.values()):,} not: {reasons}." if reasons else ".")
    )


def note_label_set(job: Job, chosen: str, was_named: bool) -> None:
    predicted = [name for name, is_predicted in label_sets(job.db).items() if is_predicted]
    if chosen in predicted:
        job.reporter.note(f"The labels of {chosen} were partly predicted from text, so any accuracy on them flatters.")
    elif predicted and not was_named:
        job.reporter.note(f"Label sets not used, since they were partly predicted from text: {', '.join(predicted)}.")


def note_texts(job: Job, species: Species[object], settings: TraitSettings) -> None:
    """The view's rows that lead to no species, and the texts that the model cannot read whole."""
    counts = rows(job.db, _VIEW_USE)
    if any(reason for reason, _ in counts):
        account(job, "Texts of the view", counts, "belong to a species")
    if not job.has_species_list and (unfiled := value(job.db, _UNFILED)):
        job.reporter.note(f"Texts of these sources that are filed under no species: {unfiled:,} (see unmatched_taxa).")
    lengths = np.diff(species.text_bounds)[species.has_text]
    if isinstance(settings, VectorSettings) and (blank := np.count_nonzero(lengths == 0)):
        job.reporter.note(f"Species of whose text no word has a vector, and which all score alike: {blank:,}.")
    if isinstance(settings, LstmSettings) and (cut := np.count_nonzero(lengths > settings.max_words)):
        job.reporter.note(f"Species whose text is read only up to max_words, {settings.max_words:,}: {cut:,}.")


def note_training(job: Job, labelled: Labelled, label_set: str, chosen: list[int], skipped: list[str]) -> None:
    species, is_labelled = labelled.species, (labelled.labels[:, chosen] != UNKNOWN).any(axis=1)
    in_view = np.isin(species.tax_ids, column(job.db, f"SELECT DISTINCT tax_id FROM {TEXTS}"))
    counts = {
        None: in_view & species.has_text & is_labelled,
        "with no label for these traits": in_view & species.has_text & ~is_labelled,
        "whose text is empty": in_view & ~species.has_text,
    }
    account(job, "Species of the view", [(why, found.sum()) for why, found in counts.items()], "have text and labels")
    given = {"species": species.tax_ids.tolist(), "traits": [labelled.traits[i] for i in chosen], "skipped": skipped}
    use = rows(job.db, sql_files.load(__file__, "phenotype_label_use"), label_set=label_set, **given)
    account(job, f"Labels of {label_set}", use)
    if sharing := len(np.unique(species.owners[labelled.copies.keys_in(species) > 0])):
        job.reporter.note(
            f"Species that share some text with another: {sharing:,}. No such text is on both sides of a fold."
        )


def note_unseen_sources(job: Job, sources: list[str]) -> None:
    for source, left_out, relying in rows(job.db, _UNSEEN, sources):
        said = f"Training saw no text from {source}."
        if left_out:
            said += f" Texts left out, since their species have some from {' or '.join(sources)}: {left_out:,}."
        if relying:
            said += f" Species scored from it for lack of any other, perhaps with worse calibration: {relying:,}."
        job.reporter.note(f"{said} Train again to learn from it.")


def note_predictions(job: Job, predictions: str) -> None:
    """Given the table of a run's predictions."""
    if job.has_species_list:
        lost = f"SELECT status, list(query ORDER BY query) FROM {REQUESTED} WHERE tax_id IS NULL GROUP BY status"
        counts = [(f"{status} ({_some(names)})", len(names)) for status, names in rows(job.db, lost)]
        matched = value(job.db, f"SELECT count(tax_id) FROM {REQUESTED}")
        account(job, "Distinct lines of the list", [(None, matched), *counts], "name a species")
    by_basis = f"""
        SELECT CASE
            WHEN basis = 'text' THEN 'from text' WHEN basis = 'relatives' THEN 'from relatives alone'
            WHEN label IS NOT NULL AND fold IS NULL AND precision_of IS NULL THEN 'unanswered, as learnt without folds'
            ELSE 'unanswered, with neither text nor a labelled relative'
        END AS how, count(DISTINCT (tax_id, trait)), count(DISTINCT tax_id)
        FROM {predictions} WHERE tax_id IS NOT NULL GROUP BY how ORDER BY 2 DESC, how"""
    said = [f"{pairs:,} {how} ({species:,} species)" for how, pairs, species in rows(job.db, by_basis)]
    if said:
        job.reporter.note(f"Predictions: {'; '.join(said)}.")


def _some(names: list[str]) -> str:
    return ", ".join(map(repr, names[:_NAMES_SHOWN])) + ", ..." * (len(names) > _NAMES_SHOWN)
