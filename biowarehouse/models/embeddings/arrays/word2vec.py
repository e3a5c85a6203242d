"""word2vec: skip-gram and CBOW, with gensim's subsampling, windows, starting weights and step sizes."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from biowarehouse.errors import require_extra
from biowarehouse.models.embeddings.arrays import simd
from biowarehouse.models.embeddings.arrays.corpus import Corpus, Progress, TrainedVectors
from biowarehouse.models.embeddings.arrays.negative_sampling import GROUP, Model, new_scratch, train_chunk
from biowarehouse.models.embeddings.arrays.sampling import DRAW_RANGE, alias_table, stream
from biowarehouse.models.embeddings.arrays.weights import randomise, require_finite
from biowarehouse.models.embeddings.settings import Word2VecSettings
from biowarehouse.parallel.threads import Threads

_NOISE_EXPONENT = 0.75
_MEASURED_POSITIONS = 50_000
_CBOW_POSITIONS_PER_DRAW = 4
# Bytes of input rows that one kernel call processes. It takes a few hundredths of a second, so Ctrl-C is prompt.
_WORK_PER_CHUNK = 2**27
# Short chunks mix documents better, but each costs a call from Python.
_LONGEST_CHUNK = 2**13


def train(corpus: Corpus, settings: Word2VecSettings, progress: Progress) -> TrainedVectors:
    """Train a vector for each term. With one thread, the seed reproduces the result exactly.

    An epoch's loss is the mean, over predictions, of the negative log-likelihood of the true term and
    its negative samples. In a large corpus it is measured at about 50,000 evenly spaced positions.
    An epoch with nothing to predict has a loss of 0.
    """
    if settings.loss == "hierarchical":
        require_extra("gensim", "gensim")
        from biowarehouse.models.embeddings.arrays import hierarchical  # gensim takes a second to import.

        return hierarchical.train(corpus, settings, progress)

    random = np.random.default_rng(settings.seed)
    model = _new_model(corpus, settings, random)
    work_per_id = model.row_bytes * settings.window * (settings.negative // GROUP + 1)
    size = min(_WORK_PER_CHUNK // work_per_id + 1, _LONGEST_CHUNK)
    chunks = -(-corpus.length // size)

    def done(epoch: int, chunk_number: int) -> float:
        return (epoch + chunk_number / chunks) / settings.epochs

    def train_one_chunk(epoch: int, order: NDArray[np.int64], chunk_number: int) -> tuple[float, int]:
        ids, first, last = corpus.read(int(order[chunk_number]) * size, size, settings.window)
        first_rate, last_rate = (
            settings.rate_at(done(epoch, chunk_number)),
            settings.rate_at(done(epoch, chunk_number + 1)),
        )
        state = stream(settings.seed, epoch, chunk_number)
        return train_chunk(model, ids, first, last, first_rate, last_rate, state, new_scratch(model))

    losses = []
    with Threads(settings.threads) as threads:
        for epoch in range(settings.epochs):
            total, predictions = 0.0, 0
            # In file order, the same documents would get the highest learning rate in every epoch.
            results = threads.map(partial(train_one_chunk, epoch, random.permutation(chunks)), range(chunks))
            for n_done, (loss, measured) in enumerate(results, 1):
                require_finite(loss, settings.learning_rate)
                total, predictions = total + loss, predictions + measured
                progress(done(epoch, n_done))
            losses.append(total / max(predictions, 1))
    vectors = model.inputs[:, : settings.dim].copy()
    require_finite(vectors, settings.learning_rate)
    return TrainedVectors(vectors, losses)


def _new_model(corpus: Corpus, settings: Word2VecSettings, random: np.random.Generator) -> Model:
    row_bytes = simd.padded_bytes(settings.dim)
    inputs, outputs = (simd.aligned_rows(len(corpus.counts), row_bytes) for _ in range(2))
    randomise(inputs[:, : settings.dim], 1 / settings.dim, random)
    cbow = settings.mode == "cbow"
    return Model(
        inputs=inputs,
        outputs=outputs,
        row_bytes=row_bytes,
        keep_below=(_chance_of_keeping(corpus.counts, settings.sample) * DRAW_RANGE).astype(np.int64),
        noise=alias_table(np.power(corpus.counts, _NOISE_EXPONENT, dtype=np.float64)),
        window=settings.window,
        negative=settings.negative,
        cbow=cbow,
        positions_per_draw=_CBOW_POSITIONS_PER_DRAW if cbow else 1,
        measure_every=corpus.length // _MEASURED_POSITIONS + 1,
    )


def _chance_of_keeping(counts: NDArray[np.int64], sample: float) -> NDArray[np.float64]:
    """word2vec's subsampling of frequent terms."""
    if sample == 0:
        return np.ones(len(counts))
    ratio = sample * counts.sum() / np.maximum(counts, 1)
    return np.minimum(np.sqrt(ratio) + ratio, 1)
