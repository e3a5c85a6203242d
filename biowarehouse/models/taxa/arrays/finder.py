"""Find the taxa in a batch of documents, stage by stage."""

from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from biowarehouse.models.taxa.arrays import (
    abbreviated_names,
    acronyms,
    choice,
    common_names,
    corpus,
    listed_names,
    strains,
    unlisted_names,
    viruses,
)
from biowarehouse.models.taxa.arrays.cues import Array, CueFinder, Cues
from biowarehouse.models.taxa.arrays.document import BETWEEN_PASSAGES, Document, Mention
from biowarehouse.models.taxa.arrays.lexicon import CATEGORIES, NAME, Lexicon

PASSAGE_COLUMNS = ["record", "doc_id", "passage", "start_char", "text", "first_sentence", "sentence_starts"]
SCHEMA = pa.schema(
    [
        ("doc_id", pa.string()),
        *((name, pa.int32()) for name in ("passage", "sentence", "start_char", "end_char")),
        ("text", pa.string()),
        ("tax_id", pa.int64()),
        *((name, pa.string()) for name in ("matched_by", "rank", "unlisted_name")),
        ("is_undecided", pa.bool_()),  # Whether it is an abbreviated name that the corpus may settle.
    ]
)


def mentions_in(document: Document, cues: Cues) -> list[Mention]:
    """Names that are beyond doubt come first, since they support the others."""
    matches = list(listed_names.matches(document, cues.single, cues.listed))
    choice.add_matches(document, filter(choice.is_certain, matches))
    genera = [match for match in matches if not document.is_covered(match.start) and match.entries[0].is_latin]
    unlisted_names.add_unlisted(document, genera, cues.latin, cues.joined)
    abbreviated_names.add_abbreviated(document, cues.initial, genera)
    abbreviated_names.add_twice_abbreviated(document, cues.initial)
    choice.add_matches(document, matches)
    unlisted_names.include_candidatus(document)
    viruses.add_viruses(document, cues.virus)
    common_names.add_defined(document)
    acronyms.add_defined(document)
    strains.add_strains(document, cues.strain)
    return document.mentions


@lru_cache(1)
def opened(lexicon_file: Path) -> tuple[Lexicon, CueFinder]:
    """The file is the part of `taxon_lexicon`."""
    with pq.ParquetFile(lexicon_file, read_dictionary=CATEGORIES) as file:
        lexicon = Lexicon(file.read(use_threads=False))
    return lexicon, CueFinder(lexicon)


def close() -> None:
    """Free the memory of the lexicon that this process has opened."""
    opened.cache_clear()
    listed_names.clear_caches()


def settle(lexicon_file: Path, abbreviated: list[str], spelled: list[Any]) -> list[tuple[str, int | None, str | None]]:
    """`corpus.settled`, for a process that has the lexicon open."""
    return list(corpus.settled(opened(lexicon_file)[0], abbreviated, spelled))


def find_in_batch(lexicon_file: Path, batch: pa.Table) -> pa.Table:
    """The mentions, in reading order, for the `PASSAGE_COLUMNS` of whole documents."""
    lexicon, cue_finder = opened(lexicon_file)
    passages = pa.concat_arrays(batch["text"].chunks)
    # The documents are laid end to end. `places` are the offsets of the passages there, and `origins` of the documents.
    starts = batch["start_char"].to_numpy().astype(np.int64)
    ends = starts + pc.utf8_length(passages).to_numpy()
    bounds = np.append(np.flatnonzero(np.diff(batch["record"].to_numpy(), prepend=-1)), len(batch))
    origins = np.append(0, np.cumsum(ends[bounds[1:] - 1] + 1))
    places = starts + np.repeat(origins[:-1], np.diff(bounds))

    cues = [_by_document(offsets, origins) for offsets in cue_finder.find(passages, places)]
    texts = passages.to_pylist()
    gaps = (starts - np.append(0, ends[:-1])).tolist()  # Before each passage, but for a document's first.
    mentions: list[Mention] = []
    written, counts = [], []
    for (first, last), of_document in zip(pairwise(bounds), map(Cues, *cues), strict=True):
        gaps[first] = starts[first]
        text = "".join(BETWEEN_PASSAGES * gaps[row] + texts[row] for row in range(first, last))
        found = mentions_in(Document(text, lexicon), of_document) if any(of_document) else []
        mentions += found
        written += [text[mention.start : mention.end] for mention in found]
        counts.append(len(found))
    return _table(batch, places, np.repeat(origins[:-1], counts), mentions, written)


def _by_document(offsets: Array, origins: Array) -> list[list[int]]:
    """Sorted offsets in the batch, as a list for each document of offsets in it."""
    within = (offsets - origins[np.searchsorted(origins, offsets, "right") - 1]).tolist()
    return [within[start:end] for start, end in pairwise(np.searchsorted(offsets, origins).tolist())]


def _table(batch: pa.Table, places: Array, origins: Array, mentions: list[Mention], written: list[str]) -> pa.Table:
    starts = np.array([mention.start for mention in mentions], np.int32)
    rows = np.searchsorted(places, starts + origins, "right") - 1
    n_sentences = pc.list_value_length(batch["sentence_starts"]).to_numpy()
    sentence_places = pc.list_flatten(batch["sentence_starts"]).to_numpy() + np.repeat(places, n_sentences)
    within = (
        np.searchsorted(sentence_places, starts + origins, "right") - 1 - (np.cumsum(n_sentences) - n_sentences)[rows]
    )
    entries = [mention.entry for mention in mentions]
    columns = [
        batch["doc_id"].take(rows),
        batch["passage"].take(rows),
        batch["first_sentence"].to_numpy()[rows] + within,
        starts,
        [mention.end for mention in mentions],
        written,
        [entry.tax_id for entry in entries],
        [mention.matched_by for mention in mentions],
        [mention.rank for mention in mentions],
        [None if entry.tax_id else entry.label or None for entry in entries],
        [not entry.tax_id and entry.kind == NAME and ". " in entry.label for entry in entries],
    ]
    return pa.table(dict(zip(SCHEMA.names, columns, strict=True)), SCHEMA)
