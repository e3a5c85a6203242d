"""Make a query from some documents: the stems of their titles and abstracts, weighted by tf-idf."""

import math
from collections import Counter, defaultdict

import numpy as np

from biowarehouse import sql_files
from biowarehouse.errors import SettingError
from biowarehouse.query.search.segments import Array
from biowarehouse.query.search.syntax import Term, Words
from biowarehouse.store.connection import Connection, rows
from biowarehouse.text.stop_words import STOP_WORDS
from biowarehouse.text.terms import stems_of, terms_of

# Chosen by how often the nearest papers share a major MeSH heading with the example.
MAX_STEMS = 60  # Those of the highest frequency are looked up.
MARKED_STEMS = 12  # Those of the highest weight are marked in snippets.
TITLE_WEIGHT = 5  # A word of the title counts as this many of the abstract.


def examples_of(db: Connection, doc_ids: list[str]) -> tuple[list[int], Array]:
    """The record of each document's fullest text, and all the sorted records that stand for these documents."""
    if not doc_ids:
        raise SettingError("Give similar at least one doc_id, such as ['pubmed:123'].")
    found = rows(db, sql_files.load(__file__, "examples"), doc_ids=doc_ids)
    if unknown := [wanted for wanted, record, _ in found if record is None]:
        listed = ", ".join(map(repr, unknown[:5])) + f" and {len(unknown) - 5:,} more" * (len(unknown) > 5)
        raise SettingError(f"Unknown doc_id {listed}. Give those of the view documents, or the PMIDs of loaded papers.")
    return sorted({record for _, record, _ in found}), np.unique([copy for *_, copies in found for copy in copies])


def weighted_words(db: Connection, records: list[int]) -> dict[Words, float]:
    """Each document counts alike, whatever its length. The weights lack the idf."""
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    term_of: dict[str, str] = {}
    for record, is_title, text in rows(db, sql_files.load(__file__, "summaries"), records=records):
        terms = [term for term in terms_of(text) if term not in STOP_WORDS and len(term) > 1 and not term.isdigit()]
        for term, stem in zip(terms, stems_of(terms), strict=True):
            counts[record][stem] += TITLE_WEIGHT if is_title else 1
            term_of.setdefault(stem, term)
    weights: dict[str, float] = defaultdict(float)
    for of_document in counts.values():
        norm = math.hypot(*of_document.values())
        for stem, count in of_document.items():
            weights[stem] += count / norm / len(counts)
    chosen = sorted(weights, key=lambda stem: (-round(weights[stem], 9), -len(stem), stem))[:MAX_STEMS]
    return {Words(((Term(term_of[stem], "stem"),),)): weights[stem] for stem in chosen}
