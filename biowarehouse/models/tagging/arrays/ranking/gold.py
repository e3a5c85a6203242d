"""Annotations in the tagger's terms: as bags of roots, and as labels of candidates."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from biowarehouse.formats.annotated import Spans
from biowarehouse.models.tagging.arrays.matching.hashes import Array, hash_rows
from biowarehouse.models.tagging.arrays.matching.morphology import CONTENT
from biowarehouse.models.tagging.arrays.matching.pieces import Pieces
from biowarehouse.models.tagging.arrays.ranking.candidates import Candidates
from biowarehouse.models.tagging.arrays.ranking.rewording import Bag


class Gold(NamedTuple):
    document: int
    concept: int
    spans: Spans


def bags_of(gold: Sequence[Gold], pieces: Pieces) -> dict[int, set[Bag]]:
    """By concept. A mention that starts or ends inside a word has none, unless it just leaves out a prefix."""
    starts, ends = ((pieces.document.astype(np.int64) << 32) + at for at in (pieces.start, pieces.end))
    bags = defaultdict(set)
    for document, concept, spans in gold:
        roots = []
        for start, end in np.array(spans, np.int64) + (document << 32):
            for piece in range(np.searchsorted(ends, start, "right"), np.searchsorted(starts, end)):
                word, skipped = pieces.words[pieces.word[piece]], max(start - starts[piece], 0)
                if word["role"] == CONTENT:
                    fits = ends[piece] <= end and skipped in (0, word["prefix"])
                    roots.append(int(word["base" if skipped else "root"]) if fits else 0)
        if roots and all(roots):
            bags[concept].add(tuple(sorted(roots)))
    return bags


def match_gold(candidates: Candidates, gold: Sequence[Gold]) -> tuple[Array, Array]:
    """Whether each candidate is annotated, and each annotation a candidate: with one extent, length and concept."""
    pieces = candidates.pieces
    extents = [(d, c, spans[0][0], spans[-1][1], sum(end - start for start, end in spans)) for d, c, spans in gold]
    start, end = pieces.start[candidates.first] + candidates.prefix_length, pieces.end[candidates.last]
    proposed = hash_rows(candidates.document, candidates.concept, start, end, candidates.length)
    annotated = hash_rows(*np.array(extents, np.int64).reshape(-1, 5).T)
    labels = np.isin(proposed, annotated)
    return labels, np.isin(annotated, proposed[labels])
