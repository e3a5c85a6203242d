"""Sentence boundaries inside paragraphs, against CRAFT's CoNLL-U: python -m benchmarks.sentences"""

import re
import tarfile
from itertools import accumulate, count
from pathlib import Path

import pyarrow as pa

from biowarehouse.text.sentences import split_sentences

CRAFT = Path(__file__).parents[2] / "shared/data/craft/craft.tar.xz"


def read_craft(archive):
    """Map each split to its paragraphs (the lines of the texts), each with its sentences' starts."""
    with tarfile.open(archive) as tar:
        files = {
            Path(member.name).name: tar.extractfile(member).read().decode()
            for member in tar
            if member.name.endswith((".conllu", ".txt"))
        }

    def paragraphs(*splits):
        for pmid in " ".join(files[f"craft-ids-{split}.txt"] for split in splits).split():
            # The two files space their words differently, so positions count visible characters only.
            sentences = re.findall(r"^# text = (.*)", files[f"{pmid}.conllu"], re.MULTILINE)
            starts = set(accumulate(len("".join(sentence.split())) for sentence in sentences))
            seen = count()
            for line in files[f"{pmid}.txt"].splitlines():
                found = [i for i, char in enumerate(line) if not char.isspace() and next(seen) in starts]
                yield line.strip(), [i - len(line) + len(line.lstrip()) for i in found]

    return {"train": list(paragraphs("train", "dev")), "test": list(paragraphs("test"))}


def boundaries(paragraphs):
    """The true and the found starts of every sentence but a paragraph's first."""
    texts, true = zip(*paragraphs, strict=True)
    found = split_sentences(pa.array(texts)).starts.to_pylist()
    return [{(i, start) for i, starts in enumerate(side) for start in starts if start} for side in (true, found)]


def f1(paragraphs):
    true, found = boundaries(paragraphs)
    return 2 * len(true & found) / (len(true) + len(found))


if __name__ == "__main__":
    for split, paragraphs in read_craft(CRAFT).items():
        print(f"{split}: F1 {f1(paragraphs):.4f}")
