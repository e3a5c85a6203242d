"""Convert between mentions and IOB tags, one for each token. The mentions that IOB cannot represent are counted."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa

from biowarehouse.formats.annotated import Mention
from biowarehouse.text.sentences import sentence_bounds
from biowarehouse.text.words import split_words

OUTSIDE = "O"


@dataclass(frozen=True)
class Tokens:
    """A document's tokens, as the `tokens` table has them. Sentence `i` is `bounds[i]` to `bounds[i + 1]`."""

    words: list[str]
    starts: list[int]
    ends: list[int]
    bounds: list[int]

    def sentences(self) -> Iterable[tuple[int, int]]:
        return pairwise(self.bounds)

    def sentence_words(self) -> Iterator[list[str]]:
        return (self.words[first:last] for first, last in self.sentences())


def tokenise(documents: Sequence[tuple[Sequence[str], Sequence[int]]]) -> Iterator[Tokens]:
    """Tokenise documents, each given as its passages and their offsets. One call for many is much faster."""
    words = split_words(pa.array([text for passages, _ in documents for text in passages], pa.string()))
    shifts = np.repeat(np.array([at for _, starts in documents for at in starts], np.intp), np.diff(words.first))
    vocabulary, bounds = np.array(words.vocabulary.to_pylist(), object), sentence_bounds(words)
    for first, last in pairwise(words.first[np.cumsum([0, *(len(passages) for passages, _ in documents)])]):
        own = bounds[np.searchsorted(bounds, first) : np.searchsorted(bounds, last, "right")]
        starts, ends = ((edges[first:last] + shifts[first:last]).tolist() for edges in (words.starts, words.ends))
        yield Tokens(vocabulary[words.ids[first:last]].tolist(), starts, ends, (own - first).tolist())


def tag_names(concepts: Iterable[str]) -> list[str]:
    """O, and then each concept's B and I tags."""
    return [OUTSIDE, *(f"{mark}-{concept}" for concept in concepts for mark in "BI")]


def encode(tokens: Tokens, mentions: Iterable[Mention]) -> tuple[list[str], Counter[str]]:
    """Tags such as B-GO:0008150, and how many mentions were lost or altered, by cause.

    Of overlapping mentions the longest stays. A discontinuous one has I tags after its gap. One that
    covers part of a token takes the whole token.
    """
    tags, losses = [OUTSIDE] * len(tokens.words), Counter[str]()
    for concept, spans in sorted(set(mentions), key=lambda m: (sum(a - b for a, b in m.spans), m.spans, m.concept_id)):
        covered = sorted(
            {
                i
                for start, end in spans
                for i in range(bisect_right(tokens.ends, start), bisect_left(tokens.starts, end))
            }
        )
        if not covered or any(tags[i] != OUTSIDE for i in covered):
            losses["overlapping" if covered else "no token"] += 1
            continue
        if len(spans) > 1:
            losses["discontinuous"] += 1
        elif tokens.starts[covered[0]] < spans[0][0] or tokens.ends[covered[-1]] > spans[0][1]:
            losses["part of a token"] += 1
        for i in covered:
            tags[i] = f"{'B' if i == covered[0] else 'I'}-{concept}"
    return tags, losses


def n_dropped(losses: Counter[str]) -> int:
    """How many of the mentions that `encode` counted have no tag at all. The others are only altered."""
    return losses["overlapping"] + losses["no token"]


def decode(tokens: Tokens, tags: Sequence[str]) -> list[Mention]:
    """Each run of one concept's tags within a sentence is a mention. A B tag starts a new one."""
    mentions: list[Mention] = []
    for first, last in tokens.sentences():
        for i in range(first, last):
            if tags[i] == OUTSIDE:
                continue
            concept, start = tags[i][2:], tokens.starts[i]
            if i > first and tags[i][0] == "I" and tags[i - 1][2:] == concept:
                start = mentions.pop().spans[0][0]
            mentions.append(Mention(concept, ((start, tokens.ends[i]),)))
    return mentions
