"""Read the annotated documents that `rnn-tagger` learns from, as tokens with IOB tags and parts of speech."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import cache

from biowarehouse import sql_files
from biowarehouse.formats.annotated import Mention
from biowarehouse.models.annotation_sets import JOB_DOCUMENTS, annotation_sets, count_clauses, is_in_sets, note_coverage
from biowarehouse.models.tagging.annotation_data import load_gold
from biowarehouse.models.tagging.arrays import iob
from biowarehouse.models.tagging.arrays.levels import generalise
from biowarehouse.models.tagging.arrays.neural.batches import MAX_SENTENCE_WORDS
from biowarehouse.models.tagging.arrays.neural.examples import Document, Examples, Split
from biowarehouse.models.tagging.arrays.ontology import Ontology
from biowarehouse.models.tagging.ontology_data import depend_on_concepts, note_undefined
from biowarehouse.models.tagging.rnn_tagger.settings import RnnTaggerSettings
from biowarehouse.runs.job import Job
from biowarehouse.store.connection import rows


def read_examples(job: Job, settings: RnnTaggerSettings, ontology: Ontology) -> Examples:
    sets = annotation_sets(job.db, settings.annotations)
    gold = load_gold(job.db, JOB_DOCUMENTS, sets)
    job.depends_on(f"SELECT doc_id, concept_id, spans FROM annotations WHERE {is_in_sets(sets)}")
    parts_of_speech = dict(rows(job.db, sql_files.load(__file__, "parts_of_speech")))
    generalised = cache(lambda concept_id: generalise(ontology, concept_id, settings.level))
    documents, losses, n_repeats = [], Counter[str](), 0
    for text, tokens in gold:
        mentions = {Mention(generalised(concept_id), spans) for concept_id, spans in text.mentions}
        n_repeats += len(text.mentions) - len(mentions)
        tags, lost = iob.encode(tokens, mentions)
        documents.append(
            Document(tokens, tags, _parts_of_speech_by_token(tokens, parts_of_speech.get(text.doc_id, [])))
        )
        losses += lost
    note_coverage(job, sets)
    if annotated := [generalised(mention.concept_id) for text, _ in gold for mention in text.mentions]:
        _note_losses(job, ",".join(sets), len(annotated), n_repeats, losses)
        note_undefined(job, ",".join(sets), annotated, ontology)
        depend_on_concepts(job, {*annotated, *(mention.concept_id for text, _ in gold for mention in text.mentions)})
    if documents and not parts_of_speech:
        job.reporter.note("These documents have no parts of speech to learn from, so the model does without.")
    return Examples(documents)


def _note_losses(job: Job, name: str, n_mentions: int, n_repeats: int, losses: Counter[str]) -> None:
    n_tagged = n_mentions - n_repeats - iob.n_dropped(losses)
    unused = {
        "others overlap a longer one": losses["overlapping"],
        "others cover no token": losses["no token"],
        "others repeat one under the identifier that is learned": n_repeats,
    }
    altered = {
        "of those have a gap": losses["discontinuous"],
        "of those are widened to whole tokens": losses["part of a token"],
    }
    job.reporter.note(f"{name}: {n_tagged:,} of {n_mentions:,} mentions become tags{count_clauses(altered | unused)}.")


def note_sentences(job: Job, examples: Examples, split: Split) -> None:
    """Say what becomes of each sentence of the annotated documents."""
    lengths = examples.sentences.lengths
    n_unused = len(lengths) - len(split.train_and_validation) - len(split.test)
    uses = {
        "of those are held out until the final passes": len(split.validation),
        f"of those are read in pieces of {MAX_SENTENCE_WORDS} tokens": int(
            (lengths[split.train_and_validation] > MAX_SENTENCE_WORDS).sum()
        ),
        "others are kept for scoring": len(split.test),
        "others have no mention, and the paper's protocol leaves them out": n_unused,
    }
    job.reporter.note(
        f"The model learns from {len(split.train_and_validation):,} of {len(lengths):,} sentences{count_clauses(uses)}."
    )


def _parts_of_speech_by_token(tokens: iob.Tokens, tagged: Sequence[tuple[int, int, str]]) -> list[str | None]:
    """Align a corpus's tagged spans with our tokens.

    A token that covers several spans, as `cell-specific` may, takes the tag of the last, which is usually its head.
    """
    starts = [start for start, *_ in tagged]
    last = (bisect_right(starts, end - 1) - 1 for end in tokens.ends)
    return [
        tagged[i][2] if i >= 0 and tagged[i][1] > start else None for i, start in zip(last, tokens.starts, strict=True)
    ]
