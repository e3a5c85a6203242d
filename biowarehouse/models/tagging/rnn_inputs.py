"""What the neural models read: annotated examples, an encoding, and documents a few at a time."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from biowarehouse.errors import SettingError
from biowarehouse.formats.annotated import Annotated, Mention
from biowarehouse.models.embeddings.stored_vectors import StoredVectors
from biowarehouse.models.embeddings.words import read_words, vector_ranks
from biowarehouse.models.tagging.annotation_data import annotation_sets, counted, load_gold, load_texts, note_coverage
from biowarehouse.models.tagging.arrays import iob
from biowarehouse.models.tagging.arrays.levels import generalise
from biowarehouse.models.tagging.arrays.neural.batches import LONGEST
from biowarehouse.models.tagging.arrays.neural.encoders import Encoder, WordVectors, load_encoder
from biowarehouse.models.tagging.arrays.neural.examples import Document, Examples, Split
from biowarehouse.models.tagging.arrays.ontology import Ontology
from biowarehouse.models.tagging.neural_settings import LEARNED, RnnTaggerSettings
from biowarehouse.models.tagging.ontology_data import depend_on_concepts, note_undefined
from biowarehouse.runs import run_table
from biowarehouse.runs.job import DOCUMENTS, Job
from biowarehouse.store.connection import rows
from biowarehouse.store.quoting import literal

_WORDS_AT_A_TIME = 200_000
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def read_examples(job: Job, settings: RnnTaggerSettings, ontology: Ontology) -> Examples:
    sets = annotation_sets(job.db, settings.annotations)
    ours = f"doc_id IN (SELECT doc_id FROM {DOCUMENTS})"
    gold = load_gold(job.db, f"FROM {DOCUMENTS}", sets)
    listed = ", ".join(map(literal, sets))
    job.depends_on(f"SELECT doc_id, concept_id, spans FROM annotations WHERE annotation_set IN ({listed})")
    query = (
        f"SELECT doc_id, list((start_char, end_char, tag) ORDER BY start_char) FROM pos_tags WHERE {ours} GROUP BY 1"
    )
    parts_of_speech = dict(rows(job.db, query))
    concept = cache(lambda concept_id: generalise(ontology, concept_id, settings.level))
    documents, losses, n_repeats = [], Counter[str](), 0
    for text, tokens in gold:
        mentions = {Mention(concept(c), spans) for c, spans in text.mentions}
        n_repeats += len(text.mentions) - len(mentions)
        tags, lost = iob.encode(tokens, mentions)
        documents.append(Document(tokens, tags, _aligned(tokens, parts_of_speech.get(text.doc_id, []))))
        losses += lost
    note_coverage(job, sets)
    if annotated := [concept(mention.concept_id) for text, _ in gold for mention in text.mentions]:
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
    job.reporter.note(f"{name}: {n_tagged:,} of {n_mentions:,} mentions become tags{counted(altered | unused)}.")


def note_sentences(job: Job, examples: Examples, split: Split) -> None:
    """Say what becomes of each sentence of the annotated documents."""
    lengths = examples.sentences.lengths
    n_unused = len(lengths) - len(split.known) - len(split.test)
    uses = {
        "of those are held out until the final passes": len(split.validation),
        f"of those are read in pieces of {LONGEST} tokens": int((lengths[split.known] > LONGEST).sum()),
        "others are kept for scoring": len(split.test),
        "others have no mention, and the paper's protocol leaves them out": n_unused,
    }
    job.reporter.note(f"The model learns from {len(split.known):,} of {len(lengths):,} sentences{counted(uses)}.")


def _aligned(tokens: iob.Tokens, tagged: Sequence[tuple[int, int, str]]) -> list[str | None]:
    """A token that the corpus cut in several takes the last one's tag, which is the head's in `cell-specific`."""
    starts = [start for start, *_ in tagged]
    last = (bisect_right(starts, end - 1) - 1 for end in tokens.ends)
    return [
        tagged[i][2] if i >= 0 and tagged[i][1] > start else None for i, start in zip(last, tokens.starts, strict=True)
    ]


def read_encoder(job: Job, settings: RnnTaggerSettings) -> Encoder | None:
    """The setting is tried as a run, then as a folder, then as a name on the Hugging Face Hub."""
    name = settings.encoding
    if name == LEARNED:
        return None
    if name.lower() in run_table.all_runs(job.snapshot):
        run = run_table.finished(job.snapshot, name)
        if run["model"] == "elmo" and not run["trained_run"]:
            return load_encoder(job.folder_of(run))
        return _word_vectors(job, StoredVectors(job.snapshot, name), settings.max_vectors)
    if (folder := Path(name).expanduser()).is_dir():
        if encoder := load_encoder(folder):
            return encoder
        raise SettingError(
            f"The folder {name!r} holds no encoder. It needs ELMo's options.json and weights.hdf5, "
            "or a Hugging Face model's config.json, tokenizer and safetensors."
        )
    if _HUB_NAME.fullmatch(name) and not folder.exists():
        from biowarehouse.models.tagging.arrays.neural.transformer import Transformer

        return Transformer(name)
    raise SettingError(
        f"Unknown encoding {name!r}: it is no run and no folder. Give {LEARNED}, the name of a word2vec, glove, "
        "elmo or ingested run (train or ingest it first), a model's folder, or a Hugging Face owner/name."
    )


def _word_vectors(job: Job, stored: StoredVectors, most: int) -> WordVectors:
    used = vector_ranks(read_words(job), stored).values.to_numpy()
    ranks = np.union1d(np.arange(min(most, stored.count)), used)
    terms = stored.column("word").take(ranks).to_pylist()
    return WordVectors(terms, stored.take(ranks), stored.profile, any_case=stored.run["model"] == "imported")


def document_groups(job: Job) -> Iterator[list[tuple[Annotated, iob.Tokens]]]:
    """The job's documents, a few hundred thousand words at a time."""
    sizes = job.db.sql(f"SELECT record, n_words FROM {DOCUMENTS} ORDER BY record").fetchnumpy()
    before = np.cumsum(sizes["n_words"]) - sizes["n_words"]
    groups = np.split(sizes["record"], np.flatnonzero(np.diff(before // _WORDS_AT_A_TIME)) + 1)
    with job.reporter.bar(f"Predicting {job.name}") as progress:
        for done, records in enumerate(groups, 1):
            chosen = f"FROM {DOCUMENTS} WHERE record BETWEEN {records[0]} AND {records[-1]}"
            yield list(load_texts(job.db, chosen).values())
            progress(done / len(groups))
