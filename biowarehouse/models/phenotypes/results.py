"""Store a phenotype job's answers as predictions with their evidence, and any vectors of its documents."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from biowarehouse import sql_files
from biowarehouse.models.embeddings.stored_vectors import vector_column
from biowarehouse.models.phenotypes import notes
from biowarehouse.models.phenotypes.arrays import saved
from biowarehouse.models.phenotypes.arrays.learner import Learner
from biowarehouse.models.phenotypes.arrays.species import RANKS, Array, Arrays
from biowarehouse.models.phenotypes.arrays.training import BASES, Answers, Labelled
from biowarehouse.models.phenotypes.inputs import NUMBERED, SENTENCE_BITS, Texts, labels_query
from biowarehouse.runs.job import Job
from biowarehouse.store.quoting import literal
from biowarehouse.store.resolve import copy_part


class Answered(NamedTuple):
    traits: list[str]
    answers: Answers
    fold: int | None = None


def store_cross_validation(job: Job, answered: list[Answered], labelled: Labelled, model: saved.Description) -> None:
    _load_answers(job, answered, model, trained_run=None)
    job.db.register("trained_species", pa.table({"tax_id": labelled.species.tax_ids}))
    _store(job, model, _query("cross_validated_predictions"))


def store_predictions(job: Job, answered: list[Answered], trained_run: str, model: saved.Description) -> None:
    """A label that was trained on keeps the row and the evidence that cross-validation gave it."""
    _load_answers(job, answered, model, trained_run)
    job.db.execute(f"CREATE TEMP VIEW species_predictions AS {_query('species_predictions')}")
    if job.has_species_list:
        job.db.execute(f"CREATE TEMP TABLE temp.clade_predictions AS {_query('clade_predictions')}")
        job.db.execute(_query("forget_members"))
    notes.note_predictions(job)
    _store(job, model, _query("listed_predictions") if job.has_species_list else "FROM temp.species_predictions")


def store_document_vectors(job: Job, learner: Learner[Any], part_file: Path, texts: Texts) -> None:
    state = saved.load(part_file, learner).model
    doc_ids = job.db.sql(f"SELECT doc_id FROM {NUMBERED} ORDER BY document").to_arrow_table()[0]

    def tables() -> Iterator[pa.Table]:
        for numbers, chunk in texts.documents.chunks():
            has_terms = np.diff(chunk.text_bounds) > 0
            vectors = vector_column(learner.document_vectors(state, chunk)[has_terms])
            yield pa.table({"doc_id": doc_ids.take(numbers[has_terms]), "vector": vectors})

    job.write("document_embeddings", tables())


def _query(name: str) -> str:
    return sql_files.load(__file__, name)


def _load_answers(job: Job, answered: list[Answered], model: saved.Description, trained_run: str | None) -> None:
    """Make the temporary tables that the queries read. `answered` is emptied on the way, to free its memory."""
    db = job.db
    db.register("trained_traits", pa.table({"trait": [trait for part in model.parts for trait in part]}))
    db.execute(f"CREATE TEMP VIEW model_labels AS {labels_query(model.label_set)}")
    db.execute("CREATE TEMP TABLE temp.new_predictions AS FROM shape.phenotype_predictions")
    db.execute("CREATE TEMP TABLE temp.new_drivers AS FROM shape.phenotype_drivers")
    while answered:
        traits, answers, fold = answered.pop()
        db.register("answers", _table(answers.pairs, traits))
        db.register("answer_evidence", _table(answers.evidence, traits))
        db.execute(f"INSERT INTO temp.new_predictions BY NAME {_query('new_predictions')}", {"fold": fold})
        db.execute(f"INSERT INTO temp.new_drivers BY NAME {_query('new_drivers')}", {"sentence_bits": SENTENCE_BITS})
    for kept in ("kept_predictions", "kept_drivers", "kept_quotes"):
        db.execute(f"CREATE TEMP TABLE temp.{kept} AS {_query(kept)}", {"trained_run": trained_run})
    db.execute(f"CREATE TEMP VIEW all_drivers AS {_query('all_drivers')}")


def _table(columns: Arrays, traits: list[str]) -> pa.Table:
    names = {"trait": traits, "basis": BASES, "relatives_rank": RANKS}
    return pa.table({key: _named(values, names[key]) if key in names else values for key, values in columns.items()})


def _named(numbers: Array, names: Sequence[str]) -> pa.Array:
    """The name of each number, or null for -1."""
    return pa.DictionaryArray.from_arrays(pa.array(numbers, pa.int32(), mask=numbers < 0), pa.array(names))


def _store(job: Job, model: saved.Description, predictions: str) -> None:
    run, label_set = f"{literal(job.name)} AS run", f"{literal(model.label_set)} AS label_set"
    for table, query in {
        "phenotype_predictions": f"SELECT * REPLACE ({run}, {label_set}) FROM ({predictions}) ORDER BY tax_id, trait",
        "phenotype_drivers": f"SELECT * REPLACE ({run}) FROM temp.all_drivers ORDER BY tax_id, trait",
        "phenotype_quotes": f"SELECT {run}, * FROM ({_query('all_quotes')})",
    }.items():
        job.add(copy_part(job.db, job.workspace, table, query))
