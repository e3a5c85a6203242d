"""Measure a run's word vectors against every ingested set of word pairs and word groups."""

import re
from collections.abc import Iterator
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from biowarehouse import sql_files
from biowarehouse.arrays import auc_between
from biowarehouse.models.embeddings.arrays import quality
from biowarehouse.models.embeddings.stored_vectors import StoredVectors
from biowarehouse.runs.job import Job
from biowarehouse.store.connection import rows
from biowarehouse.text.profiles import thesis


def _metrics(subject: str, **values: float | None) -> Iterator[dict[str, Any]]:
    return ({"metric": metric, "subject": subject, "value": value} for metric, value in values.items())


def measure_pairs(job: Job, stored: StoredVectors) -> Iterator[dict[str, Any]]:
    """Correlate judged and cosine similarities. It uses the `similarity` macro, and so scores what a user would get."""
    query = "SELECT pair_set, score, similarity(?, word1, word2) FROM word_pairs ORDER BY pair_set"
    for name, set_rows in groupby(rows(job.db, query, job.name), itemgetter(0)):
        pairs = list(set_rows)
        covered = [(judged, cosine) for _, judged, cosine in pairs if cosine is not None and np.isfinite(cosine)]
        rho = quality.spearman([judged for judged, _ in covered], [cosine for _, cosine in covered])
        yield from _metrics(name, spearman=rho, coverage=len(covered) / len(pairs))


def measure_groups(job: Job, stored: StoredVectors) -> Iterator[dict[str, Any]]:
    """For each set of word groups, and each group in it: whether its words are closer to each other than to others."""
    member_rows = rows(job.db, sql_files.load(__file__, "group_members"), run=job.name)
    stems = _stem_ranks(stored, {word.lower() for _, _, word, is_stem, _ in member_rows if is_stem})
    for name, set_rows in groupby(member_rows, itemgetter(0)):
        members = [(group, stems.get(word.lower()) if is_stem else rank) for _, group, word, is_stem, rank in set_rows]
        covered = [(group, rank) for group, rank in members if rank is not None]
        groups = {group: [rank for _, rank in ranked] for group, ranked in groupby(covered, itemgetter(0))}
        pairs = quality.group_pairs(groups, stored.count)
        ranks = np.unique(np.concatenate([np.empty((0, 2), np.int64), *chain.from_iterable(pairs.values())]))
        vectors = stored.take(ranks)
        unit_vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-30)
        cosines = {
            group: [quality.cosines(side, ranks, unit_vectors) for side in sides] for group, sides in pairs.items()
        }
        all_cosines = [np.concatenate([[], *(sides[i] for sides in cosines.values())]) for i in range(3)]
        yield from _metrics(name, **_aucs(*all_cosines), coverage=len(covered) / len(members))
        for group, sides in cosines.items():
            yield from (row | {"unit": group} for row in _metrics(name, **_aucs(*sides)))


def _aucs(within: NDArray[Any], uniform: NDArray[Any], matched: NDArray[Any]) -> dict[str, float]:
    return {"group_auc": auc_between(within, uniform), "group_auc_matched": auc_between(within, matched)}


def _stem_ranks(stored: StoredVectors, stems: set[str]) -> dict[str, int]:
    """For each stem, the most frequent term that has it."""
    if not stems:
        return {}
    terms = stored.column("word")
    if stored.profile == "thesis":
        return {term: rank for rank, term in enumerate(terms.to_pylist()) if term in stems}
    # Stemming is slow, so stem only the terms that begin like a wanted stem. The last two letters may differ.
    starts = "|".join(re.escape(stem[: max(len(stem) - 2, 2)]) for stem in sorted(stems))
    likely = pc.match_substring_regex(pc.replace_substring(terms, "-", ""), f"^({starts})[^0-9]*$", ignore_case=True)
    # From rare to frequent, so that the most frequent term overwrites the others.
    ranks = np.flatnonzero(likely.to_numpy())[::-1]
    return {
        "".join(thesis(term)): rank for term, rank in zip(terms.take(ranks).to_pylist(), ranks.tolist(), strict=True)
    }
