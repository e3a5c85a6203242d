"""Answer a search from the index, which is first given any documents that it lacks."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from biowarehouse import sql_files
from biowarehouse.errors import SettingError
from biowarehouse.query.search import fields, similar
from biowarehouse.query.search.cache import SegmentCache
from biowarehouse.query.search.hits import Describer, Hits
from biowarehouse.query.search.index import Index, Occurrences
from biowarehouse.query.search.matching import Matcher
from biowarehouse.query.search.ranking import Ranker
from biowarehouse.query.search.segments import KINDS, Array, Contents, DamagedSegmentError, part_key
from biowarehouse.query.search.syntax import Words, parse
from biowarehouse.store.connection import Connection, rows
from biowarehouse.store.merge import among

_MAX_THREADS = 4
_NOTED_DOCUMENTS = 2000  # Indexing this many is slow enough to mention.
_HEADINGS = [KINDS.index(kind) for kind in ("title", "heading")]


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
        self._describer = Describer(db, [], 0)
        self._threads = ThreadPoolExecutor(min(pa.cpu_count(), _MAX_THREADS))  # Arrow and NumPy release the GIL.

    def answer(self, task: str, asked: list[str], k: int | None, within: list[str] | None) -> pa.Table:
        """The task is "passages", "documents", "corpus" or "similar". `asked` holds a query, or else doc_ids."""
        if k is not None and k < 0:
            raise SettingError(f"k cannot be {k}. Give the number of results, or NULL for all.")
        while True:
            try:
                hits = self._similar(asked, k, within) if task == "similar" else self._search(task, asked[0], k, within)
                return self._describer.describe(hits, k, task)
            except DamagedSegmentError as error:
                self._cache.discard(error.segment.folder)
                self._default_scope = None

    def _search(self, task: str, text: str, k: int | None, within: list[str] | None) -> Hits:
        query, scope = parse(text, needs_all_words=task == "corpus"), self._scope(within)
        index, ranker = scope.index, scope.ranker

        @cache
        def find(words: Words) -> Occurrences:
            return found[words] if words in found else index.find(words)

        matcher = Matcher(index, find, cache(partial(fields.look_up, self._db)), by_passage=task == "passages")
        wanted = list(dict.fromkeys([*matcher.wanted_words(query.condition), *query.optional]))
        families = dict(ranker.families(wanted) if task == "documents" else ())
        found = index.find_each([*wanted, *families], self._threads.map)
        matches = matcher.matches(query.condition)
        if task == "corpus":
            return Hits.unranked(index.records[matches & scope.is_searched])
        terms = ranker.weighted(wanted, find)
        terms += list(ranker.pairs(terms))
        if task == "documents":
            scores = ranker.document_scores([*terms, *((find(words), weight) for words, weight in families.items())])
            return _best_documents(scope, matches, scores, terms, wanted, k)
        scores = ranker.passage_scores(terms)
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
        found = scope.index.find_each(weights, self._threads.map)
        terms = {words: (found[words], weights[words] * scope.ranker.idf(found[words])) for words in weights}
        scores = scope.ranker.document_scores(terms.values())
        matches = (scores > 0) & ~scope.index.has_record(copies)
        marked = sorted(terms, key=lambda words: -terms[words][1])[: similar.MARKED_STEMS]
        return _best_documents(scope, matches, scores, [terms[words] for words in marked], marked, k)

    def _scope(self, within: list[str] | None) -> _Scope:
        if (parts := rows(self._db, sql_files.load(__file__, "searched_parts"))) != self._parts:
            self._cache.segments(self._threads.map)
            listed = self._cache.scope(parts, self._listed_by_default)
            records, is_searched, is_plain_text = listed.values()
            self._by_default, self._plain_texts = records[is_searched], records[is_plain_text]
            self._parts, self._default_scope, self._index = parts, None, None
            self._describer = Describer(self._db, self._passage_parts(), len(records))
        chosen = None if within is None else fields.records_of(self._db, within)
        if chosen is not None and not among(chosen, self._by_default).all():
            return self._scope_of(chosen, np.union1d(chosen, self._by_default))
        scope = self._default_scope = self._default_scope or self._scope_of(self._by_default, self._by_default)
        return scope if chosen is None else replace(scope, is_searched=scope.index.has_record(chosen))

    def _listed_by_default(self) -> pa.Table:
        return self._db.sql(sql_files.load(__file__, "default_scope")).to_arrow_table()

    def _scope_of(self, searched: Array, counted: Array) -> _Scope:
        self._cache.update(counted, self._build)
        segments = self._cache.segments()
        if not self._index or self._index.segments != segments:
            self._index = Index(segments, self._plain_texts)
        is_counted = self._index.has_record(counted)
        is_searched = is_counted if searched is counted else self._index.has_record(searched)
        return _Scope(self._index, is_searched, Ranker(self._index, is_counted))

    def _build(self, records: Array) -> Iterator[Contents]:
        # These load Arrow's compute functions, which a query does not need.
        from biowarehouse.query.search import indexing
        from biowarehouse.runs.passages import passages_of

        if len(records) >= _NOTED_DOCUMENTS:
            self._note(f"Indexing {len(records):,} documents for search. Later searches add only what is new.")
        return indexing.segments_of(
            table.append_column("part", pa.repeat(part_key(path), len(table)))
            for path in self._passage_parts()
            for table in passages_of([self.root / path], records, indexing.COLUMNS)
        )

    def _passage_parts(self) -> list[str]:
        return [path for table, path in self._parts or () if table == "passages"]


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
    """Each with the passage that has the most of the query. A title or a heading is the last resort."""
    index, documents = scope.index, _best(np.flatnonzero(matches & scope.is_searched), scores, k)
    is_hit = np.zeros(len(scores), bool)
    is_hit[documents] = True
    # Where no word of the query occurs, the passage after the title is quoted.
    candidates = [index.first_passages[documents] + (index.n_passages[documents] > 1)]
    merits = [np.zeros(len(documents))]
    for found, weight in terms:
        in_hits = found.where(np.flatnonzero(is_hit[found.documents]))
        passages, firsts = np.unique(index.passages_of(in_hits), return_index=True)
        candidates.append(passages)
        is_heading = np.isin(index.passage_kinds(in_hits.where(firsts)), _HEADINGS)
        merits.append(weight * scope.ranker.idf(found) * np.where(is_heading, 1e-6, 1))
    passages, places = np.unique(np.concatenate(candidates), return_inverse=True)
    owners = index.documents_at(passages)
    order = np.lexsort((-np.bincount(places, np.concatenate(merits)), owners))
    return Hits.at(index, passages[order[np.searchsorted(owners, documents)]], scores[documents], wanted)
