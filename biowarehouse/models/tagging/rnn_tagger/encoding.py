"""Find the word encoder that the `encoding` setting names."""

import re
from pathlib import Path

import numpy as np

from biowarehouse.errors import SettingError
from biowarehouse.models.embeddings.stored_vectors import StoredVectors
from biowarehouse.models.embeddings.words import read_words, vector_ranks
from biowarehouse.models.tagging.arrays.neural.elmo_files import has_elmo_files, read_elmo
from biowarehouse.models.tagging.arrays.neural.encoders import Encoder, WordVectors, load_encoder
from biowarehouse.models.tagging.rnn_tagger.settings import LEARNED, RnnTaggerSettings
from biowarehouse.runs import run_table
from biowarehouse.runs.job import Job
from biowarehouse.store.changes import run_key
from biowarehouse.store.parts import MODELS

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def read_encoder(job: Job, settings: RnnTaggerSettings) -> Encoder | None:
    """The setting is tried as a run, then as a folder, then as a name on the Hugging Face Hub."""
    name = settings.encoding
    if name == LEARNED:
        return None
    if name.lower() in run_table.all_runs(job.snapshot):
        run = run_table.finished(job.snapshot, name)
        has_saved_model = any(part.owner == run_key(run["run"]) for part in job.snapshot.parts(MODELS))
        if has_saved_model and has_elmo_files(saved := job.folder_of(run)):
            return read_elmo(saved)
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


def _word_vectors(job: Job, stored: StoredVectors, n_frequent: int) -> WordVectors:
    """The vectors of the most frequent terms, and of every term in the job's documents."""
    used = vector_ranks(read_words(job), stored).values.to_numpy()
    ranks = np.union1d(np.arange(min(n_frequent, stored.count)), used)
    terms = stored.column("word").take(ranks).to_pylist()
    return WordVectors(terms, stored.take(ranks), stored.profile, any_case=stored.ignores_case)
