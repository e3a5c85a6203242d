"""Say what a phenotype job used, what it left out, and why."""

import numpy as np

from biowarehouse import sql_files
from biowarehouse.models.phenotypes.arrays.folds import has_label
from biowarehouse.models.phenotypes.arrays.species import Species
from biowarehouse.models.phenotypes.arrays.training import Labelled
from biowarehouse.models.phenotypes.inputs import TEXTS, label_sets
from biowarehouse.models.phenotypes.settings import TraitSettings, VectorSettings
from biowarehouse.runs.accounts import account
from biowarehouse.runs.job import REQUESTED, Job
from biowarehouse.store.connection import column, rows, value

_NAMES_SHOWN = 5


def note_label_set(job: Job, chosen: str, was_named: bool) -> None:
    predicted = [name for name, is_predicted in label_sets(job.db).items() if is_predicted]
    if chosen in predicted:
        job.reporter.note(f"The labels of {chosen} were partly predicted from text, so any accuracy on them flatters.")
    elif predicted and not was_named:
        job.reporter.note(f"Label sets not used, since they were partly predicted from text: {', '.join(predicted)}.")


def note_texts(job: Job, species: Species[object], settings: TraitSettings, max_terms: int | None) -> None:
    """The view's rows that lead to no species, and the texts that the model cannot read whole."""
    counts = rows(job.db, sql_files.load(__file__, "view_use"))
    if any(reason for reason, _ in counts):
        account(job, "Texts of the view", counts, "belong to a species")
    if not job.has_species_list and (unfiled := value(job.db, sql_files.load(__file__, "unmatched_texts"))):
        job.reporter.note(f"Texts of these sources that are filed under no species: {unfiled:,} (see unmatched_taxa).")
    lengths = np.diff(species.text_bounds)[species.has_text]
    if isinstance(settings, VectorSettings) and (blank := np.count_nonzero(lengths == 0)):
        job.reporter.note(f"Species of whose text no word has a vector, and which all score alike: {blank:,}.")
    if max_terms and (cut := np.count_nonzero(lengths > max_terms)):
        job.reporter.note(f"Species whose text is read only up to max_words, {max_terms:,}: {cut:,}.")


def note_training(job: Job, labelled: Labelled, label_set: str, chosen: list[int], skipped: list[str]) -> None:
    species, is_labelled = labelled.species, has_label(labelled.labels[:, chosen])
    in_view = np.isin(species.tax_ids, column(job.db, f"SELECT DISTINCT tax_id FROM {TEXTS}"))
    counts = {
        None: in_view & species.has_text & is_labelled,
        "with no label for these traits": in_view & species.has_text & ~is_labelled,
        "whose text is empty": in_view & ~species.has_text,
    }
    account(
        job, "Species of the view", [(why, members.sum()) for why, members in counts.items()], "have text and labels"
    )
    given = {"species": species.tax_ids.tolist(), "traits": [labelled.traits[i] for i in chosen], "skipped": skipped}
    use = rows(job.db, sql_files.load(__file__, "label_use"), label_set=label_set, **given)
    account(job, f"Labels of {label_set}", use)
    if sharing := len(np.unique(species.owners[labelled.copies.keys_in(species) > 0])):
        job.reporter.note(
            f"Species that share some text with another: {sharing:,}. No such text is on both sides of a fold."
        )


def note_unseen_sources(job: Job, sources: list[str]) -> None:
    for source, left_out, relying in rows(job.db, sql_files.load(__file__, "unseen_sources"), sources=sources):
        message = f"Training saw no text from {source}."
        if left_out:
            message += f" Texts left out, since their species have some from {' or '.join(sources)}: {left_out:,}."
        if relying:
            message += f" Species scored from it for lack of any other, perhaps with worse calibration: {relying:,}."
        job.reporter.note(f"{message} Train again to learn from it.")


def note_predictions(job: Job) -> None:
    """Account for the lines of any list, and for the rows of temp.species_predictions."""
    if job.has_species_list:
        unmatched = sql_files.load(__file__, "unanswered_lines")
        counts = [(f"{status} ({_first_names(names)})", len(names)) for status, names in rows(job.db, unmatched)]
        matched = value(job.db, f"SELECT count(tax_id) FROM {REQUESTED}")
        n_clades = value(job.db, f"SELECT count(*) FROM {REQUESTED}") - matched - sum(count for _, count in counts)
        what = "name a species" + f" or ({n_clades:,} of them) a genus or family" * bool(n_clades)
        account(job, "Distinct lines of the list", [(None, matched + n_clades), *counts], what)
    counts_by_basis = rows(job.db, sql_files.load(__file__, "prediction_counts"))
    phrases = [f"{pairs:,} {how} ({species:,} species)" for how, pairs, species in counts_by_basis]
    if phrases:
        job.reporter.note(f"Predictions: {'; '.join(phrases)}.")


def _first_names(names: list[str]) -> str:
    return ", ".join(map(repr, names[:_NAMES_SHOWN])) + ", ..." * (len(names) > _NAMES_SHOWN)
