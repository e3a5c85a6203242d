"""Learn a column of a view, measure that by cross-validation, and score all of the view's documents."""

from collections import Counter

import numpy as np

from biowarehouse import sql_files
from biowarehouse.errors import SettingError
from biowarehouse.models.documents.arrays import measures, training
from biowarehouse.models.documents.arrays.classifier import Classifier
from biowarehouse.models.documents.arrays.constants import Constants
from biowarehouse.models.documents.arrays.counts import Counts
from biowarehouse.models.documents.labels import Classes, Labels, choose_classes, labels_query, read_labels
from biowarehouse.models.documents.prediction_job import NO_WORDS, store_predictions
from biowarehouse.models.documents.settings import ClassifierSettings
from biowarehouse.models.documents.texts import on_workers, text_batches
from biowarehouse.runs.accounts import account
from biowarehouse.runs.job import Job
from biowarehouse.store.connection import column, rows

_WORDS_SHOWN = 10
_ROUGH_BELOW = 10  # Examples of the rarest class.


def train(job: Job, settings: ClassifierSettings) -> None:
    constants = Constants()
    job.record_constants(constants)
    query = labels_query(job.db, job.request.selection, settings.label)
    job.depends_on(query)
    labels = read_labels(job.db, query, settings.label)
    shuffled = column(job.db, sql_files.load(__file__, "shuffled_documents"), seed=settings.seed)
    labelled = [doc_id for doc_id in shuffled if doc_id in labels.of_document]
    unlabelled = [doc_id for doc_id in shuffled if doc_id not in labels.of_document]
    sampled = labelled[: settings.most_examples]
    if not sampled:
        raise SettingError(f"No document with a label in {settings.label!r} is stored. Ingest or fetch them first.")
    # A column that cannot be learnt is refused before any text is read.
    choose_classes(labels, Counter(labels.of_document[doc_id] for doc_id in sampled), settings.positive)

    read = _read(job, {*sampled, *unlabelled[: constants.most_unlabelled]}, labels, settings, constants)
    readable = read.rows(np.array([doc_id in labels.of_document for doc_id in read.doc_ids]))
    groups = training.copy_groups(readable.keys(constants.least_terms_of_a_copy))
    keys = [labels.of_document[doc_id] for doc_id in readable.doc_ids]
    sizes = Counter(key for key, _ in sorted(set(zip(keys, groups.tolist(), strict=True))))
    classes = choose_classes(labels, sizes, settings.positive)
    is_example = np.array([labels.of_document.get(doc_id) in classes.numbers for doc_id in read.doc_ids])
    numbers = np.array([classes.numbers[key] for key in keys if key in classes.numbers])

    too_rare = {key: size for key, size in Counter(keys).items() if key not in classes.numbers}
    use = {
        None: len(numbers),
        "with no label": len(unlabelled),
        "beyond most_examples": len(labelled) - len(sampled),
        NO_WORDS: len(sampled) - len(keys),
        f"whose class has only one text: {labels.listed(too_rare)}": sum(too_rare.values()),
    }
    account(job, "Documents", use.items(), "learnt from")
    _note_classes(job, labels, classes, Counter(keys))
    if copies := len(groups) - len(set(groups.tolist())):
        job.reporter.note(f"Labelled documents that repeat another's title or text, and share its fold: {copies:,}.")
    if settings.text == "all":
        _note_mixed_lengths(job)

    with job.reporter.bar("Learning") as progress:
        classifier = training.fit(read, is_example, numbers, classes.labels, constants, settings.seed, progress)
    classifier.save(job.model_folder())
    _measure(job, classifier, read.rows(is_example))
    if len(classes.labels) == 1 and (words := training.telling_words(classifier, read, _WORDS_SHOWN)):
        job.reporter.note(f"Words that count most for {classes.labels[0]!r}: {', '.join(words)}.")
    store_predictions(job, job.model_folder(), settings)


def _read(job: Job, doc_ids: set[str], labels: Labels, settings: ClassifierSettings, constants: Constants) -> Counts:
    batches = text_batches(job, settings.text, constants.opening_characters, doc_ids)
    counted = list(on_workers(job, "Reading", Counts.of, batches, len(doc_ids)))
    if not any(doc_id in labels.of_document for counts in counted for doc_id in counts.doc_ids):
        remedy = "Label documents that have text." if settings.text == "all" else "Try --set text=all."
        raise SettingError(f"No labelled document has a word to read with text={settings.text}. {remedy}")
    return Counts.joined(counted)


def _note_classes(job: Job, labels: Labels, classes: Classes, sizes: Counter[str]) -> None:
    learnt = {key: size for key, size in sizes.items() if key in classes.numbers}
    if len(classes.labels) == 1:
        yes, no = ({key: size for key, size in learnt.items() if classes.numbers[key] == side} for side in (0, 1))
        job.reporter.note(f"Learning {labels.listed(yes)} against {labels.listed(no)}.")
    else:
        job.reporter.note(f"Learning {len(learnt)} classes: {labels.listed(learnt)}.")


def _note_mixed_lengths(job: Job) -> None:
    ((n_full, n_others),) = rows(job.db, sql_files.load(__file__, "full_texts"))
    if n_full and n_others:
        job.reporter.note(
            f"Full texts: {n_full:,}; other documents: {n_others:,}. With text=all, the classifier can learn which is "
            "which instead of the topic."
        )


def _measure(job: Job, classifier: Classifier, examples: Counts) -> None:
    answers, labels = classifier.answer(examples), classifier.labels
    figures = list(measures.quality(answers.probabilities, answers.classes[:, None] == np.arange(len(labels)), labels))
    job.measure(row | {"split": "cross-validation"} for row in figures)
    named = {row["metric"]: row["value"] for row in figures}
    shares = np.bincount(answers.classes) / len(answers.classes)
    if len(labels) == 1:
        summary = f"average precision {named['average_precision']:.2f} (chance {shares[0]:.2f}), AUC {named['auc']:.2f}"
    else:
        summary = f"accuracy {named['accuracy']:.2f} (chance {shares.max():.2f}), macro F1 {named['macro_f1']:.2f}"
    rarest = np.bincount(answers.classes).min()
    caution = f" With only {rarest} examples of a class, these figures and the probabilities are rough."
    job.reporter.note(f"Cross-validated: {summary}.{caution if rarest < _ROUGH_BELOW else ''}")
