"""Train ELMo on a view, and average its vectors over documents."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from biowarehouse.errors import EmptySubsetError, SettingError, require_extra
from biowarehouse.models.embeddings.stored_vectors import vector_column
from biowarehouse.models.embeddings.words import read_words
from biowarehouse.models.tagging.checkpoints import checkpointing
from biowarehouse.models.tagging.elmo.settings import ElmoSettings
from biowarehouse.runs import run_table
from biowarehouse.runs.job import Job


def train(job: Job, settings: ElmoSettings) -> None:
    """The model is saved in the format of the published ELMo weights."""
    require_extra("torch", "neural")
    require_extra("h5py", "neural")
    from biowarehouse.models.tagging.arrays.neural import elmo_training
    from biowarehouse.models.tagging.arrays.neural.batches import Sentences
    from biowarehouse.models.tagging.arrays.neural.elmo_files import write_elmo
    from biowarehouse.models.tagging.arrays.neural.runtime import seeded_torch

    words = read_words(job)
    if not words.counts.any():
        raise EmptySubsetError("These documents have no text to learn from. Choose another view.")
    # Word ids depend on the order of ingestion. Renumber them alphabetically, so that a seed reproduces a run.
    order = np.argsort(np.array(words.vocabulary, object))
    vocabulary, renumbered = [words.vocabulary[i] for i in order], np.argsort(order)

    def read(spans: np.ndarray) -> Sentences:
        ids = words.read(spans)
        return Sentences(vocabulary, renumbered[ids[ids > 0]], np.diff(np.flatnonzero(ids == 0), prepend=-1) - 1)

    chunks = [partial(read, spans) for spans in words.chunks()]
    with seeded_torch(settings), checkpointing(job, settings) as monitor:
        elmo, losses = elmo_training.train(chunks, words.counts[order], settings, monitor)
        write_elmo(elmo, job.model_folder())
        job.record_losses(losses)


def predict(job: Job, trained: run_table.Run, _: object) -> None:
    """Each document's vector is the mean over its tokens and the model's layers. An empty one gets no row."""
    require_extra("torch", "neural")
    from biowarehouse.models.tagging.arrays.neural.batches import Sentences
    from biowarehouse.models.tagging.arrays.neural.elmo_files import read_elmo
    from biowarehouse.models.tagging.arrays.neural.tagger import PREDICTION_BATCH_WORDS
    from biowarehouse.models.tagging.document_groups import document_groups

    elmo = read_elmo(job.folder_of(trained)).requires_grad_(False)

    def tables() -> Iterator[pa.Table]:
        for group in document_groups(job):
            texts = {text.doc_id: tokens for text, tokens in group if tokens.words}
            sentences = Sentences.of(words for tokens in texts.values() for words in tokens.sentence_words())
            sizes = np.array([len(tokens.words) for tokens in texts.values()], np.int64)
            document_of_token, sums = np.repeat(np.arange(len(texts)), sizes), np.zeros((len(texts), elmo.dim))
            for batch in sentences.batches(PREDICTION_BATCH_WORDS):
                np.add.at(sums, document_of_token[batch.tokens], elmo.encode(batch).mean(1).cpu().numpy())
            means = vector_column(sums / sizes[:, None])
            yield pa.table({"doc_id": list(texts), "vector": means})

    job.write("document_embeddings", tables())


def evaluate(job: Job, *_: object) -> None:
    raise SettingError(
        f"Run {job.name!r} is ELMo, whose vectors depend on the sentence, so word pairs cannot measure it. "
        "Its loss is in metrics. To judge it, train an rnn-tagger with it as the encoding."
    )
