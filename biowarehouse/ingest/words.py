"""Readers of outside word vectors, and of the word sets that measure vectors."""

import json
import time
from collections.abc import Iterator

import pyarrow as pa

from biowarehouse.errors import FormatError
from biowarehouse.formats import tables, vectors, word_sets
from biowarehouse.formats.accounts import Account
from biowarehouse.ingest.load import Load
from biowarehouse.models.embeddings import IMPORTED
from biowarehouse.models.embeddings.stored_vectors import embedding_table
from biowarehouse.runs import run_table


def read_pairs(load: Load) -> None:
    rows = tables.rows(load.member, load.notes)
    load.write("word_pairs", [word_sets.read_pairs(rows, load.claim_set("pairs"), load.notes)])


def read_groups(load: Load) -> None:
    rows = tables.rows(load.member, load.notes)
    load.write("word_groups", [word_sets.read_groups(rows, load.claim_set("groups"), load.notes)])


def read_vectors(load: Load) -> None:
    """The file becomes a run, whose words are looked up as written and then in lower case."""
    name, started = load.claim_run(), time.monotonic()
    if name is None:
        return
    seen: set[str] = set()
    repeated: list[str] = []
    account = Account("vectors")
    settings: dict[str, object] = {"profile": "verbatim", "file": load.member.filename}

    def batches() -> Iterator[pa.Table]:
        for words, values in vectors.read_vectors(load.member):
            first_rank, kept = len(seen), []
            for i, word in enumerate(words):
                if not word:
                    place = len(seen) + account.n_unused + 1
                    account.leave_out("with a blank word", example=f"number {place:,}")
                elif word in seen:
                    account.leave_out("repeated")
                    repeated.append(word)
                else:
                    kept.append(i)
                    seen.add(word)
            words = [words[i] for i in kept]
            spellings = [[word] if word.islower() else [word, word.lower()] for word in words]
            settings["dim"] = values.shape[1]
            column = pa.array(words, pa.string())
            vocabulary = {"word": column, "form": column, "count": pa.nulls(len(words), pa.int64())}
            vocabulary["spellings"] = pa.array(spellings, pa.list_(pa.string()))
            yield embedding_table(name, first_rank, pa.table(vocabulary), values[kept])

    load.write("embeddings", batches())
    account.n_used = len(seen)
    if not seen:
        raise FormatError("every word is blank; each line needs a word before its numbers")
    if account.n_unused:
        load.notes.append(str(account))
    if repeated:
        load.notes.append(f"{len(repeated):,} repeated words, such as {repeated[0]!r}, keep their first vector")
    row = run_table.new_row(name, IMPORTED.name) | {"settings": json.dumps(settings), "status": "done"}
    load.change.runs.append(row | {"seconds": time.monotonic() - started})
