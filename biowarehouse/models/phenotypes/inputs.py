"""Read a phenotype job's species, texts, labels and word vectors into arrays."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from biowarehouse import sql_files
from biowarehouse.errors import EmptySubsetError, SettingError, unknown
from biowarehouse.models.embeddings.stored_vectors import StoredVectors
from biowarehouse.models.embeddings.words import Words, read_words, vector_ranks
from biowarehouse.models.phenotypes.arrays.copies import Copies
from biowarehouse.models.phenotypes.arrays.folds import UNKNOWN, Labels
from biowarehouse.models.phenotypes.arrays.pooling import WordVectors
from biowarehouse.models.phenotypes.arrays.species import RANKS, Array, Species, bounds_of, find, keys_of
from biowarehouse.runs.job import DOCUMENTS, SELECTED, Job
from biowarehouse.store.connection import Connection, column, value
from biowarehouse.store.quoting import literal

NUMBERED = "temp.numbered_documents"
"""The job's documents: document (a number, from 0), doc_id and source."""
VIEW_ROWS = "temp.view_rows"
"""The rows of its view: doc_id, tax_id (a species, or null) and status."""
TEXTS = "temp.species_documents"
"""The documents that are read for each species: tax_id, document, doc_id and source."""

SENTENCE_BITS = 32
"""A sentence's id is its document's number, shifted by this many bits, plus its own number."""

# A repeated text counts as copied if it has this many words, or if it is a passage that this few species have.
_COPIED = {"long_words": 20, "few_species": 10}


@dataclass(frozen=True)
class Texts:
    documents: Species[Any]  # Each document as if it were a species.
    tax_ids: Array  # Sorted, with a row for each document of each species.
    numbers: Array  # The document of each of those rows.

    def of(self, job: Job, others: str | None = None) -> Species[Any]:
        """The species that have texts, and any `others` that a query lists. A species' documents are one text."""
        job.db.register("with_text", pa.table({"tax_id": self.tax_ids}))
        species = "SELECT tax_id FROM with_text" + (f" UNION {others}" if others else "")
        lineages = job.db.sql(sql_files.load(__file__, "lineages"), params={"species": species}).to_arrow_table()
        tax_ids, joined = lineages["tax_id"].to_numpy(), self.documents.take(self.numbers)
        firsts = np.append(np.searchsorted(self.tax_ids, tax_ids), len(self.tax_ids))
        lineage = np.column_stack([keys_of(lineages[rank].to_pylist()) for rank in RANKS])
        return replace(joined, tax_ids=tax_ids, lineage=lineage, first_sentence=joined.first_sentence[firsts])


def read_texts(job: Job, stored: StoredVectors | None, sources: list[str] | None = None) -> Texts:
    """The texts of the job's view. A species that has texts from any of the `sources` gets only those."""
    job.db.execute(f"CREATE TEMP TABLE {NUMBERED} AS {sql_files.load(__file__, 'numbered_documents')}")
    job.db.execute(f"CREATE TEMP TABLE {VIEW_ROWS} AS {view_rows_query(SELECTED)}")
    links = sql_files.load(__file__, "species_documents")
    job.db.execute(f"CREATE TEMP TABLE {TEXTS} AS {links}", {"sources": sources or []})
    if not value(job.db, f"SELECT count(*) FROM {TEXTS}") and not job.has_species_list:
        raise EmptySubsetError("No document of the view has a species for its tax_id. Try the view species_texts.")
    return read_linked(job, TEXTS, stored)


def view_rows_query(relation: str) -> str:
    """It has no parameters, since a run may store it as one of its dependencies."""
    return sql_files.load(__file__, "view_rows").format(rows=f"FROM {relation}")


def read_linked(job: Job, links: str, stored: StoredVectors | None) -> Texts:
    """The job's documents, for the species that a table of tax_id, document and doc_id gives them to.

    Their terms are words as written or, given word vectors, those vectors.
    """
    linked = job.db.sql(f"SELECT tax_id, document FROM {links} ORDER BY tax_id, doc_id").fetchnumpy()
    count = value(job.db, f"SELECT count(*) FROM {DOCUMENTS}")
    words = read_words(job) if count else None
    documents: Species[Any] = _documents(words, count)
    if stored:
        documents = _with_vectors(documents, vector_ranks(words, stored) if words else None, stored)
    return Texts(documents, linked["tax_id"], linked["document"])


def read_copies(job: Job) -> Copies:
    """The sentences that the view's species share, through a search, the taxon finder, a view or a copied file."""
    query = sql_files.load(__file__, "shared_sentences")
    shared = job.db.execute(query, _COPIED | {"sentence_bits": SENTENCE_BITS}).fetchnumpy()
    return Copies(shared["sentence_id"], shared["text_key"])


def _documents(words: Words | None, count: int) -> Species[list[str]]:
    ids, ends, owners = np.empty(0, np.int32), np.empty(0, np.int64), np.empty(0, np.int64)
    if words:
        spans = np.sort(words.spans, order=["document", "passage"])
        ids = words.read(spans)
        ends = np.flatnonzero(ids == 0)
        owners = spans["document"][np.searchsorted(np.cumsum(spans["length"]), ends, "right")]
    first_sentence = bounds_of(np.bincount(owners, minlength=count))
    return Species(
        tax_ids=np.arange(count),
        lineage=np.zeros((count, len(RANKS)), np.int64),
        first_sentence=first_sentence,
        sentence_ids=(owners << SENTENCE_BITS) + np.arange(len(ends)) - first_sentence[owners],
        first_term=np.append(0, ends - np.arange(len(ends))),
        terms=ids[ids != 0],
        lexicon=words.vocabulary if words else [],
    )


def _with_vectors(documents: Species[Any], ranks: pa.ListArray | None, stored: StoredVectors) -> Species[WordVectors]:
    of_words = pa.array([], pa.list_(pa.int32())) if ranks is None else ranks.take(documents.terms)
    used, terms = np.unique(of_words.flatten().to_numpy(), return_inverse=True)
    counts = stored.column("count")
    # Outside vectors come without counts, but most frequent first, so Zipf's law estimates their frequencies.
    frequencies = 1 / np.arange(1, stored.count + 1) if counts.null_count else counts.to_numpy()
    lexicon = WordVectors(stored.take(used), frequencies[used] / frequencies.sum())
    return documents.recoded(of_words.value_lengths().to_numpy(), terms, lexicon)


def _only_choice(given: str, choices: list[str], what: str, setting: str, remedy: str) -> str:
    if not choices:
        raise SettingError(f"This needs a {what}, and there is none. {remedy}")
    if not given and len(choices) > 1:
        raise SettingError(
            f"Which {what}? There are several: {', '.join(choices)}. Name one with --set {setting}=NAME."
        )
    if given and given not in choices:
        raise unknown(what, given, choices)
    return given or choices[0]


def label_sets(db: Connection) -> dict[str, bool]:
    """Each loaded set, and whether its labels were partly predicted from text."""
    # Asked apart, since a user's replacement of the view may lack the column.
    predicted = column(db, "SELECT DISTINCT label_set FROM stored.label_votes WHERE predicted")
    return {
        name: name in predicted for name in column(db, "SELECT DISTINCT label_set FROM phenotype_labels ORDER BY 1")
    }


def choose_label_set(db: Connection, given: str) -> str:
    """A set of labels that were themselves predicted from text is used only if it is named."""
    loaded, remedy = label_sets(db), "Ingest a table of species' labels."
    if not given and loaded and all(loaded.values()):
        raise SettingError(
            f"The only labels, those of {', '.join(loaded)}, were partly predicted from text, and would flatter a "
            f"model. {remedy} To use them all the same, add --set labels={next(iter(loaded))}."
        )
    choices = [name for name, is_predicted in loaded.items() if given or not is_predicted]
    return _only_choice(given, choices, "label set", "labels", remedy)


def choose_vectors(job: Job, given: str) -> StoredVectors:
    if not given:
        runs = column(job.db, "SELECT DISTINCT run FROM embeddings ORDER BY 1")
        given = _only_choice(given, runs, "run of word vectors", "embedding", "Train word2vec, or ingest vectors.")
    return StoredVectors(job.snapshot, given)


def identity_of(stored: StoredVectors) -> dict[str, Any]:
    """Enough of the word vectors' run to tell it from a later one of the same name."""
    return {key: stored.run[key] for key in ("run", "settings", "fingerprint", "seconds")}


def labels_query(label_set: str) -> str:
    return f"SELECT tax_id, trait, value FROM phenotype_labels WHERE label_set = {literal(label_set)}"


def read_labels(job: Job, label_set: str, tax_ids: Array) -> tuple[Labels, list[str]]:
    """These species' labels for every trait of the set, and the traits in order."""
    stored = job.db.sql(f"{labels_query(label_set)} ORDER BY trait").to_arrow_table()
    traits, places = stored["trait"].combine_chunks().dictionary_encode(), find(tax_ids, stored["tax_id"].to_numpy())
    labels = np.full((len(tax_ids), len(traits.dictionary)), UNKNOWN, np.int8)
    labels[places[places >= 0], traits.indices.to_numpy()[places >= 0]] = stored["value"].to_numpy()[places >= 0]
    return labels, traits.dictionary.to_pylist()
