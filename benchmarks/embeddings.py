"""word2vec against gensim, and GloVe against glove-python-binary, on the 3,992 articles.

python -m benchmarks.embeddings [--glove-python PYTHON] [CASE ...]

The peers are handed our terms, ready in a text file; our time includes making them from the warehouse.
"""

import argparse
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measure import CORES, DATA, PEERS, ours, report, timed
from biowarehouse import Warehouse
from biowarehouse.formats.vectors import write_vectors
from biowarehouse.models.embeddings.arrays import cooccurrence

WORD2VEC = {f"{mode}{dim}": {"mode": mode, "dim": dim} for dim in (100, 300) for mode in ("skipgram", "cbow")}

# The run's own terms, a sentence a line, with the documents shuffled as ours are.
SENTENCES = """
SELECT string_agg(term, ' ' ORDER BY position)
FROM tokens JOIN (SELECT unnest(spellings) AS word, word AS term FROM embeddings WHERE run = ?) USING (word)
GROUP BY doc_id, sentence ORDER BY md5(doc_id), sentence"""


def train(warehouse, name, model, settings):
    options = [f"--set={key}={value}" for key, value in settings.items()]
    timing = ours(warehouse.path, "train", "--view", "all_corpus", "--model", model, "--name", name, *options)
    ((recorded,),) = warehouse.sql("SELECT settings FROM runs WHERE run = ?", [name]).fetchall()
    return timing, json.dumps(json.loads(recorded) | {"threads": CORES})


def write_lines(warehouse, query, run, path):
    if not path.exists():
        path.write_text("".join(f"{line}\n" for (line,) in warehouse.sql(query, [run]).fetchall()), encoding="utf-8")
    return path


def quality(warehouse, name, peer_file):
    warehouse.ingest(peer_file, name=f"peer_{name}")
    mine, peer = (
        warehouse.evaluate(run).filter("metric = 'spearman'").select("value").fetchall()[0][0]
        for run in (name, f"peer_{name}")
    )
    return f"; Bio-SimLex {mine:.3f}, peer {peer:.3f}"


def word2vec(warehouse, scratch, name):
    mine, settings = train(warehouse, name, "word2vec", WORD2VEC[name])
    sentences = write_lines(warehouse, SENTENCES, name, scratch / "sentences.txt")
    peer = timed(sys.executable, PEERS / "gensim_word2vec.py", sentences, scratch / "peer.bin", settings)
    report(name, mine, peer, quality(warehouse, name, scratch / "peer.bin"))


def glove(warehouse, scratch, python):
    warehouse.compact()  # Empties the cache, so that counting is timed too.
    mine, settings = train(warehouse, "glove", "glove", {})
    sentences = write_lines(warehouse, SENTENCES, "glove", scratch / "sentences.txt")
    words = write_lines(
        warehouse, "SELECT word FROM embeddings WHERE run = ? ORDER BY rank", "glove", scratch / "words.txt"
    )
    peer = timed(python, PEERS / "glove_python.py", sentences, words, scratch / "peer.npz", settings)
    fitted = dict(np.load(scratch / "peer.npz"))
    with (scratch / "peer.bin").open("wb") as file:
        write_vectors(
            file, [(words.read_text("utf-8").split(), fitted["vectors"])], *fitted["vectors"].shape, binary=True
        )
    ((loss,),) = warehouse.sql("SELECT arg_max(value, epoch) FROM metrics WHERE run = 'glove'").fetchall()
    losses = f"; loss {loss:.4f}, peer {peer_loss(next(warehouse.path.glob('cache/*/counts')), **fitted):.4f}"
    report("glove", mine, peer, quality(warehouse, "glove", scratch / "peer.bin") + losses)


def peer_loss(counts, vectors, biases):
    """The mean weighted squared error, as we report ours, over the cells that the peer fits: off the diagonal."""
    total = cells = 0
    vectors = vectors.astype(np.float32)
    for rows, columns, values in cooccurrence.read(counts):
        fitted = np.einsum("ij,ij->i", vectors[rows], vectors[columns]) + biases[rows] + biases[columns]
        errors = (np.minimum(values / 100, 1) ** 0.75 * (fitted - np.log(values)) ** 2)[rows != columns]
        total, cells = total + errors.sum(), cells + len(errors)
    return total / cells


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"Default: {', '.join(WORD2VEC)}, and glove if its Python is given")
    parser.add_argument("--glove-python", help="Python 3.8 with glove-python-binary")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder, Warehouse(Path(folder, "warehouse"), progress=False) as warehouse:
        warehouse.ingest([*DATA.glob("pmc/*.tar.*"), DATA / "wordsim/Bio-SimLex.txt"])
        for model in ("word2vec", "glove"):  # Compiles the kernels, if this is their first use.
            warehouse.train("all_corpus", model, where="year < 2003", epochs=1)
        for name in arguments.cases or [*WORD2VEC, *["glove"] * bool(arguments.glove_python)]:
            if name == "glove":
                glove(warehouse, Path(folder), arguments.glove_python)
            else:
                word2vec(warehouse, Path(folder), name)


if __name__ == "__main__":
    main()
