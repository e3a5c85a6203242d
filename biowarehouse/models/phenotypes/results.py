"""Store a phenotype job's answers as predictions with their evidence."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from biowarehouse.models.phenotypes import notes as phenotype_notes
from biowarehouse.models.phenotypes.arrays.saved import Description
from biowarehouse.models.phenotypes.arrays.species import RANKS, Array, Arrays
from biowarehouse.models.phenotypes.arrays.training import BASES, Answers, Labelled
from biowarehouse.models.phenotypes.inputs import NUMBERED, SENTENCE_BITS, labels_query
from biowarehouse.runs.job import REQUESTED, Job
from biowarehouse.store.quoting import literal
from biowarehouse.store.resolve import copy_part

_PREDICTIONS = "temp.predictions"
_DRIVERS = "temp.drivers"


class Answered(NamedTuple):
    traits: list[str]
    answers: Answers
    fold: int | None = None


def _named(numbers: Array, names: Sequence[str]) -> pa.Array:
    return pa.DictionaryArray.from_arrays(pa.array(numbers, pa.int32(), mask=numbers < 0), pa.array(names))


def _table(columns: Arrays, traits: list[str]) -> pa.Table:
    names = {"trait": traits, "basis": BASES, "relatives_rank": RANKS}
    return pa.table({key: _named(found, names[key]) if key in names else found for key, found in columns.items()})


def _gather(job: Job, answered: list[Answered]) -> None:
    """Fill the temporary tables with the answers, of which there may be none."""
    job.db.execute(f"""
        CREATE TEMP TABLE {_PREDICTIONS} AS FROM shape.phenotype_predictions;
        CREATE TEMP TABLE {_DRIVERS} AS FROM shape.phenotype_drivers""")
    while answered:
        traits, answers, fold = answered.pop()
        job.db.register("answers", _table(answers.pairs, traits))
        job.db.register("reasons", _table(answers.evidence, traits))
        job.db.execute(f"INSERT INTO {_PREDICTIONS} BY NAME SELECT *, ? AS fold FROM answers", [fold])
        job.db.execute(f"""
            INSERT INTO {_DRIVERS} BY NAME
            SELECT tax_id, trait, doc_id, sentence_id % (1::BIGINT << {SENTENCE_BITS}) AS sentence, weight
            FROM reasons JOIN {NUMBERED} ON document = sentence_id >> {SENTENCE_BITS}""")
    job.db.execute(f"""
        UPDATE {_PREDICTIONS}
        SET probability = NULL, precision = NULL, score = CASE WHEN fold IS NOT NULL THEN score END
        WHERE basis = 'none'""")


def store_cross_validation(job: Job, answered: list[Answered], labelled: Labelled, model: Description) -> None:
    """Every label that was trained on gets a row, if need be without a score, so that none is ever scored anew."""
    _gather(job, answered)
    job.db.register("trained_species", pa.table({"tax_id": labelled.species.tax_ids}))
    job.db.register("trained_traits", _traits(model))
    predictions = f"""
        SELECT found.* REPLACE (
            labels.tax_id AS tax_id, labels.trait AS trait, value AS label, coalesce(basis, 'none') AS basis
        )
        FROM ({labels_query(model.label_set)}) AS labels
        SEMI JOIN trained_species USING (tax_id) SEMI JOIN trained_traits USING (trait)
        LEFT JOIN {_PREDICTIONS} AS found USING (tax_id, trait)"""
    _store(job, model, predictions, f"FROM {_DRIVERS}", _quotes(f"FROM {_DRIVERS}"))


def store_predictions(job: Job, answered: list[Answered], trained_run: str, model: Description) -> None:
    """A label that was trained on keeps the row and the evidence that cross-validation gave it."""
    _gather(job, answered)
    trained = f"run = {literal(trained_run)}"
    job.db.register("trained_traits", _traits(model))
    job.db.execute(f"""
        CREATE TEMP TABLE temp.kept AS
        FROM stored.phenotype_predictions SEMI JOIN {_PREDICTIONS} USING (tax_id, trait) WHERE {trained}""")
    predictions = f"""
        SELECT found.* REPLACE (value AS label)
        FROM {_PREDICTIONS} AS found ANTI JOIN temp.kept USING (tax_id, trait)
        LEFT JOIN ({labels_query(model.label_set)}) USING (tax_id, trait)
        UNION ALL FROM temp.kept"""
    if job.has_species_list:
        predictions = f"""
            SELECT found.* REPLACE (
                asked.query AS query, status AS match_status, trained_traits.trait AS trait,
                coalesce(basis, 'unmatched') AS basis
            )
            FROM {REQUESTED} AS asked CROSS JOIN trained_traits
            LEFT JOIN ({predictions}) AS found ON found.tax_id = asked.tax_id AND found.trait = trained_traits.trait"""
    phenotype_notes.note_predictions(job, f"({predictions})")
    fresh = f"FROM {_DRIVERS} ANTI JOIN temp.kept USING (tax_id, trait)"
    old = f"FROM stored.phenotype_drivers SEMI JOIN temp.kept USING (tax_id, trait) WHERE {trained}"
    # If a document has changed since training, the sentence that training read is the one that is quoted.
    quotes = f"""
        SELECT DISTINCT ON (doc_id, sentence) doc_id, sentence, text
        FROM (
            SELECT *, 2 AS age FROM ({_quotes(fresh)})
            UNION ALL SELECT doc_id, sentence, text, 1
            FROM stored.phenotype_quotes SEMI JOIN ({old}) USING (doc_id, sentence) WHERE {trained}
        )
        ORDER BY doc_id, sentence, age"""
    _store(job, model, predictions, f"({fresh}) UNION ALL ({old})", quotes)


def _traits(model: Description) -> pa.Table:
    return pa.table({"trait": [trait for part in model.parts for trait in part]})


def _quotes(drivers: str) -> str:
    return f"""
        SELECT doc_id, sentence, text FROM sentences SEMI JOIN ({drivers}) USING (doc_id, sentence)
        WHERE doc_id IN (SELECT doc_id FROM {NUMBERED})"""


def _store(job: Job, model: Description, predictions: str, drivers: str, quotes: str) -> None:
    run, label_set = f"{literal(job.name)} AS run", f"{literal(model.label_set)} AS label_set"
    for table, query in {
        "phenotype_predictions": f"SELECT * REPLACE ({run}, {label_set}) FROM ({predictions}) ORDER BY tax_id, trait",
        "phenotype_drivers": f"SELECT * REPLACE ({run}) FROM ({drivers}) ORDER BY tax_id, trait",
        "phenotype_quotes": f"SELECT {run}, * FROM ({quotes})",
    }.items():
        job.add(copy_part(job.db, job.workspace, table, query))
