"""word2vec with hierarchical softmax, trained by gensim."""

from collections.abc import Iterator

import numpy as np
from gensim.models import Word2Vec

from biowarehouse.models.embeddings.arrays.corpus import SENTENCE_END, Corpus, Progress, TrainedVectors
from biowarehouse.models.embeddings.arrays.weights import require_finite
from biowarehouse.models.embeddings.settings import Word2VecSettings
from biowarehouse.parallel.threads import cores

# gensim ignores whatever a sentence or a batch holds beyond this many words.
_LONGEST_BATCH = 10_000
# Floats of input rows in one batch, and each thread's batches in one call. A call takes a few tenths of a second.
_WORK_PER_BATCH = 2_500_000
_BATCHES_PER_CALL = 8


def train(corpus: Corpus, settings: Word2VecSettings, progress: Progress) -> TrainedVectors:
    """Train a vector for each term. An epoch's loss is gensim's running loss divided by the terms trained on.

    gensim is given a short chunk of the corpus at a time, because its threads cannot be stopped and
    its float32 loss stops growing in a long call. A sentence longer than a batch is cut into pieces.
    gensim's threads overwrite each other's sums, so the loss is complete only with one thread.
    """
    threads = cores(settings.threads)
    batch = min(max(_WORK_PER_BATCH // (settings.dim * settings.window), settings.window + 1), _LONGEST_BATCH)
    model = _new_model(corpus, settings, threads, batch)
    if len(corpus.counts) < 2:
        # A tree with one leaf has no branch to predict, and gensim fails on it.
        return TrainedVectors(model.wv.vectors, [0.0] * settings.epochs)

    length = corpus.length
    losses = []
    for epoch in range(settings.epochs):
        total, terms, done = 0.0, 0, epoch / settings.epochs
        for sentences, stop in _sentence_chunks(corpus, batch * _BATCHES_PER_CALL * threads, batch):
            before, done = done, (epoch + stop / length) / settings.epochs
            # gensim warns when a call starts above the lowest rate so far, even by a rounding error.
            model.min_alpha_yet_reached = settings.learning_rate
            trained, _ = model.train(
                sentences,
                total_examples=len(sentences),
                epochs=1,
                start_alpha=settings.rate_at(before),
                end_alpha=settings.rate_at(done),
                compute_loss=True,
            )
            model.lifecycle_events = None  # Otherwise it grows with every call.
            total, terms = total + model.get_latest_training_loss(), terms + trained
            progress(done)
        require_finite(model.wv.vectors, settings.learning_rate)
        losses.append(total / max(terms, 1))
    return TrainedVectors(model.wv.vectors[[model.wv.key_to_index[term] for term in range(len(corpus.counts))]], losses)


def _new_model(corpus: Corpus, settings: Word2VecSettings, threads: int, batch: int) -> Word2Vec:
    model = Word2Vec(
        vector_size=settings.dim,
        sg=int(settings.mode == "skipgram"),
        hs=1,
        negative=0,
        window=settings.window,
        sample=settings.sample if settings.sample < 1 else 0,  # gensim would read 1 as a count.
        min_count=0,
        sorted_vocab=0,
        seed=settings.seed,
        workers=threads,
        batch_words=batch,
    )
    model.build_vocab_from_freq(dict(enumerate(corpus.counts.tolist())))
    return model


def _sentence_chunks(corpus: Corpus, size: int, longest: int) -> Iterator[tuple[list[list[int]], int]]:
    """Yield the sentences in up to `size` ids at a time, and how far into the corpus they reach."""
    start, length = 0, corpus.length
    while start < length:
        ids, _, _ = corpus.read(start, size)
        ends = np.flatnonzero(ids == SENTENCE_END).tolist() or [len(ids)]
        terms = ids.tolist()
        sentences = [
            terms[piece : min(piece + longest, end)]
            for previous, end in zip([-1, *ends], ends, strict=False)
            for piece in range(previous + 1, end, longest)
        ]
        start += min(ends[-1] + 1, len(ids))
        yield sentences or [[]], start
