"""For Python 3.8. Arguments: the file of sentences, that of words, the output file, and our settings as JSON."""

import json
import sys

import glove
import numpy as np

sentences, words, output, settings = *sys.argv[1:4], json.loads(sys.argv[4])
with open(words, encoding="utf-8") as file:  # noqa: PTH123
    corpus = glove.Corpus({word: rank for rank, word in enumerate(file.read().split())})
with open(sentences, encoding="utf-8") as file:  # noqa: PTH123
    corpus.fit(map(str.split, file), window=settings["window"])
model = glove.Glove(no_components=settings["dim"], alpha=settings["alpha"], max_count=settings["x_max"], random_state=1)
model.fit(corpus.matrix, epochs=settings["epochs"], no_threads=settings["threads"])
np.savez(output, vectors=model.word_vectors, biases=model.word_biases)
