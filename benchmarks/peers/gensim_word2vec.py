"""Arguments: the file of sentences, the output file, and our run's settings as JSON."""

import json
import sys

from gensim.models import Word2Vec

sentences, output, settings = sys.argv[1], sys.argv[2], json.loads(sys.argv[3])
same = {name: settings[name] for name in ("window", "negative", "sample", "min_count", "epochs", "seed")}
model = Word2Vec(
    corpus_file=sentences,
    vector_size=settings["dim"],
    sg=settings["mode"] == "skipgram",
    alpha=settings["learning_rate"],
    workers=settings["threads"],
    **same,
)
model.wv.save_word2vec_format(output, binary=True)
