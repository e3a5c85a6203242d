"""Answer a search from the index, which is first given any documents that it lacks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from biowarehouse import sql_files
from biowarehouse.errors import SettingError
from biowarehouse.query.search import fields, similar
from biowarehouse.query.search.cache import SegmentCache
from biowarehouse.query.search.hits import Hits, describe
from biowarehouse.query.search.index import DamagedSegmentError, Index, Occurrences
from biowarehouse.query.search.matching import Matcher
from biowarehouse.query.search.ranking import Ranker
from biowarehouse.query.search.segments import KINDS, Array, Contents
from biowarehouse.query.search.syntax import Words, parse
from biowarehouse.store.connection import Connection, column, rows

_PARTS = "SELECT table_name, path FROM meta.parts WHERE table_name IN ('passages', 'records', 'superseded', 'papers')"
_NOTED_DOCUMENTS = 2000  # Indexing this many is slow enough to mention.
_QUOTABLE = [KINDS.index(kind) for kind in ("abstract", "paragraph", "caption")]


@dataclass(frozen=True)
class _Scope:
    """The documents to search. Scores use the frequencies of all that are searched by default too."""

    index: Index
    is_searched: Array
    ranker: Ranker


class Searcher:
    """`db` is a connection that nothing else uses, to the catalog whose parts lie under `root`."""

    def __init__(self, db: Connection, root: Path, note: Callable[[str], None]) -> None:
        self.root, self._db, self._note, self._cache = root, db, note, SegmentCache(root)
        self._parts: list[tuple[str, str]] | None = None
        self._by_default = self._plain_texts = np.empty(0, np.int64)
        self._default_scope: _Scope | None = None
        self._index: Index | None = None

    def answer(self, task: str, asked: list[str], k: int | None, within: list[str] | None) -> pa.Table:
        """The task is "passages", "documents", "corpus" or "similar". `asked` holds a query, or else doc_ids."""
        if k is not None and k < 0:
            raise SettingError(f"k cannot be {k}. Give the number of results, or NULL for all.")
        while True:
            try:
                hits = self._similar(asked, k, within) if task == "similar" else self._search(task, *asked, k, within)
                return describe(self._db, hits, k, task)
            except DamagedSegmentError as error:
                self._cache.discard(error.segment.folder)
                self._default_scope = None

    def _search(self, task: str, text: str, k: int | None, within: list[str] | None) -> Hits:
        query, scope = parse(text, needs_all_words=task == "corpus"), self._scope(within)
        index, find = scope.index, cache(scope.index.find)
        matcher = Matcher(index, find, cache(partial(fields.look_up, self._db)), by_passage=task == "passages")
        matches = matcher.matches(query.condition)
        if task == "corpus":
            return Hits.unranked(index.records[matches & scope.is_searched])
        wanted = list(dict.fromkeys([*matcher.wanted_words(query.condition), *query.optional]))
        ranker, terms = scope.ranker, scope.ranker.weighted(wanted, find)
        with_pairs = [*terms, *ranker.pairs(terms)]
        if task == "documents":
            scores = ranker.document_scores(chain(with_pairs, ranker.families(wanted)))
            return _best_documents(scope, matches, scores, with_pairs, wanted, k)
        scores = ranker.passage_scores(with_pairs)
        matches &= scope.is_searched[index.document_of]
        # A document that matches by its record alone is shown by its first passage.
        passages = np.flatnonzero(matches & (scores > 0))
        unscored = np.setdiff1d(
            index.first_passages[matches[index.first_passages]], index.first_passages[index.document_of[passages]]
        )
        passages = _best(np.append(passages, unscored), scores, k)
        return Hits.at(index, passages, scores[passages], wanted)

    def _similar(self, doc_ids: list[str], k: int | None, within: list[str] | None) -> Hits:
        examples, copies = similar.examples_of(self._db, doc_ids)
        scope, weights = self._scope(within), similar.weighted_words(self._db, examples)
        found = {words: scope.index.find(words) for words in weights}
        terms = {words: (found[words], weights[words] * scope.ranker.idf(found[words])) for words in weights}
        scores = scope.ranker.document_scores(terms.values())
        matches = (scores > 0) & ~scope.index.has_record(copies)
        marked = sorted(terms, key=lambda words: -terms[words][1])[: similar.MARKED_STEMS]
        return _best_documents(scope, matches, scores, [terms[words] for words in marked], marked, k)

    def _scope(self, within: list[str] | None) -> _Scope:
        if (parts := rows(self._db, _PARTS)) != self._parts:
            listed = self._db.execute(sql_files.load(__file__, "default_scope")).fetchnumpy()
            self._by_default = np.sort(listed["record"][listed["is_searched"]])
            self._plain_texts = np.sort(listed["record"][listed["is_plain_text"]])
            self._parts, self._default_scope, self._index = parts, None, None
        if within is None:
            self._default_scope = self._default_scope or self._scope_of(self._by_default, self._by_default)
            return self._default_scope
        records = fields.records_of(self._db, within)
        return self._scope_of(records, np.union1d(records, self._by_default))

    def _scope_of(self, searched: Array, counted: Array) -> _Scope:
        self._cache.update(counted, self._build)
        segments = self._cache.segments()
        if not self._index or self._index.segments != segments:
            self._index = Index(segments, self._plain_texts)
        return _Scope(
            self._index, self._index.has_record(searched), Ranker(self._index, self._index.has_record(counted))
        )

    def _build(self, records: Array) -> Iterator[Contents]:
        from biowarehouse.query.search import (
            indexing,
        )  # It loads Arrow's compute functions, which a query does not need.
        from biowarehouse.runs.passages import passages_of

        if len(records) >= _NOTED_DOCUMENTS:
            self._note(f"Indexing {len(records):,} documents for search. Later searches add only what is new.")
        paths = column(self._db, "SELECT path FROM meta.parts WHERE table_name = 'passages' ORDER BY rowid")
        return indexing.segments_of(passages_of([self.root / path for path in paths], records, indexing.COLUMNS))


def _best(candidates: Array, scores: Array, k: int | None) -> Array:
    """The k best, and any that tie with the last of them."""
    if k is None or k >= len(candidates):
        return candidates
    least = np.partition(scores[candidates], -k)[-k] - 1e-9 if k else np.inf
    return candidates[scores[candidates] >= least]


def _best_documents(
    scope: _Scope,
    matches: Array,
    scores: Array,
    terms: list[tuple[Occurrences, float]],
    wanted: list[Words],
    k: int | None,
) -> Hits:
    """Each with the passage to quote: the best that is neither a title nor a heading, if there is one."""
    index, documents = scope.index, _best(np.flatnonzero(matches & scope.is_searched), scores, k)
    is_hit = np.zeros(len(scores), bool)
    is_hit[documents] = True
    passages = np.flatnonzero(np.repeat(is_hit, index.n_passages))
    merits = np.zeros(len(passages))
    for found, weight in terms:
        having = np.unique(found.passages[is_hit[found.documents]])
        merits[np.searchsorted(passages, having)] += weight * scope.ranker.idf(found)
    order = np.lexsort((-merits, ~np.isin(index.kinds[passages], _QUOTABLE), merits == 0, index.document_of[passages]))
    quoted = passages[order[np.cumsum(index.n_passages[documents]) - index.n_passages[documents]]]
    return Hits.at(index, quoted, scores[documents], wanted)
