"""Find the taxa that a corpus mentions, and gather what it says about each species as a text."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

import pyarrow as pa

from biowarehouse.errors import SettingError
from biowarehouse.formats import documents
from biowarehouse.models.taxa.arrays.names import TaxonFinder
from biowarehouse.models.taxa.settings import TaxonFinderSettings
from biowarehouse.runs import run_table
from biowarehouse.runs.job import DOCUMENTS, Job
from biowarehouse.store import names
from biowarehouse.store.connection import rows, value
from biowarehouse.store.parts import write_part
from biowarehouse.store.quoting import file_literal
from biowarehouse.store.schema import arrow_schema

# A name that several taxa share is left out, unless it is the scientific name of just one, or of one microbe.
_NAMES = r"""
WITH spelled AS (
    SELECT
        regexp_replace(label, '^Candidatus |[\[\]"'']| (subsp|var|pv|bv)\.', '', 'g') AS written,
        tax_id,
        if(name_class = 'scientific name', 'name', 'synonym') AS matched_by,
        coalesce(domain IN ('Bacteria', 'Archaea'), false) AS is_microbe,
        rank
    FROM taxon_names JOIN stored.current_taxa USING (tax_id)
    WHERE name_class NOT LIKE '%common name' AND name_class NOT IN ('acronym', 'includes')
        AND regexp_full_match(written, '[A-Z][a-z]{2,}( [a-z]{3,}(-[a-z]+)?){0,2}')
        AND (rank <> 'no rank' OR species_id IS NOT NULL)
    QUALIFY dense_rank() OVER (PARTITION BY written ORDER BY matched_by, NOT is_microbe) = 1
)
SELECT written, min(tax_id), min(matched_by), bool_or(is_microbe OR written LIKE '% %' OR rank NOT LIKE '%genus')
FROM spelled
GROUP BY written
HAVING min(tax_id) = max(tax_id)"""

_PASSAGES = f"""
SELECT doc_id, passage, start_char, text, first_sentence, sentence_starts
FROM stored.passages SEMI JOIN {DOCUMENTS} USING (record)
ORDER BY doc_id, passage"""

# A passage that names one species is about it. Where it names several, each gets only its own sentences.
_TEXTS = """
WITH named AS MATERIALIZED (
    SELECT DISTINCT doc_id, passage, sentence, species_id
    FROM read_parquet({mentions}, hive_partitioning = false) JOIN lineage USING (tax_id)
    WHERE species_id IS NOT NULL
),
chosen AS MATERIALIZED (
    SELECT doc_id, passage, species_id, list(sentence) AS numbers,
        count(*) OVER (PARTITION BY doc_id, passage) = 1 AS is_alone
    FROM named
    GROUP BY doc_id, passage, species_id
),
kept AS (
    FROM chosen QUALIFY row_number() OVER (PARTITION BY species_id ORDER BY md5(doc_id || passage)) <= {most}
)
SELECT species_id, string_agg(
    CASE WHEN is_alone THEN text ELSE array_to_string(list_transform(
        list_sort(numbers),
        lambda n: text[sentence_starts[n - first_sentence + 1] + 1:sentence_ends[n - first_sentence + 1]]
    ), ' ') END,
    chr(10) || chr(10) ORDER BY doc_id, passage
) AS text
FROM kept JOIN stored.current_passages USING (doc_id, passage)
GROUP BY species_id
ORDER BY species_id"""

_USE = """
WITH mentions AS (FROM read_parquet({mentions}, hive_partitioning = false) LEFT JOIN lineage USING (tax_id)),
by_species AS (
    SELECT count(DISTINCT (doc_id, passage)) AS passages FROM mentions WHERE species_id IS NOT NULL GROUP BY species_id
)
SELECT
    (SELECT count(species_id) FROM mentions),
    (SELECT count(*) - count(species_id) FROM mentions),
    count(*),
    count(*) FILTER (passages > {most}),
    coalesce(sum(greatest(passages - {most}, 0)), 0)
FROM by_species"""

_MENTIONS = pa.struct(
    [("run", pa.string()), ("doc_id", pa.string())]
    + [(name, pa.int32()) for name in ("passage", "sentence", "start_char", "end_char")]
    + [("text", pa.string()), ("tax_id", pa.int64()), ("matched_by", pa.string())]
)
_ROWS_A_BATCH = 1 << 15
_TEXTS_A_PART = 1000


def train(job: Job, settings: TaxonFinderSettings) -> None:
    if job.name.lower() in names.RESERVED_SOURCES or value(job.db, "FROM documents WHERE source = ?", job.name):
        raise SettingError(f"Other documents have the source {job.name!r}. Give the run another name.")
    listed = rows(job.db, _NAMES)
    if not listed:
        raise SettingError("No taxonomy is loaded, so there are no names to find. Ingest NCBI's taxdump.tar.gz.")
    job.depends_on("SELECT max(release) FROM stored.taxon_nodes")
    job.write("taxon_mentions", _mentions(job, TaxonFinder(listed)))
    written = [part for part in job.results.change.parts if part.table_name == "taxon_mentions"]
    if written and settings.most_passages:
        mentions = file_literal(job.workspace / written[0].path.rpartition("/")[2])
        _write_texts(job, _TEXTS.format(mentions=mentions, most=settings.most_passages))
        _note_use(job, mentions, settings.most_passages)
    elif not written:
        job.reporter.note("No document names a taxon of the loaded taxonomy, so no species gets a text.")


def _note_use(job: Job, mentions: str, most: int) -> None:
    ((used, above, species, capped, passages),) = rows(job.db, _USE.format(mentions=mentions, most=most))
    job.reporter.note(f"Mentions: {used:,} give texts for {species:,} species, and {above:,} are above species.")
    if capped:
        job.reporter.note(f"Passages left out, beyond most_passages ({most:,}): {passages:,}, of {capped:,} species.")


def _mentions(job: Job, finder: TaxonFinder) -> Iterator[pa.Table]:
    total = value(job.db, f"SELECT count(DISTINCT record) FROM stored.passages SEMI JOIN {DOCUMENTS} USING (record)")
    batches = job.db.sql(_PASSAGES).to_arrow_reader(_ROWS_A_BATCH)
    streamed = (row for batch in batches for row in zip(*batch.to_pydict().values(), strict=True))
    found = []
    with job.reporter.bar("Finding taxa") as progress:
        for done, (doc_id, listed) in enumerate(groupby(streamed, itemgetter(0)), 1):
            passages = list(listed)
            for at, start, end, tax_id, matched_by in finder.find([passage[3] for passage in passages]):
                _, number, shift, text, first_sentence, starts = passages[at]
                place = (number, first_sentence + bisect_right(starts, start) - 1, shift + start, shift + end)
                found.append((job.name, doc_id, *place, text[start:end], tax_id, matched_by))
            if len(found) >= _ROWS_A_BATCH or done == total:
                yield pa.Table.from_struct_array(pa.array(found, _MENTIONS))
                found = []
            progress(done / total)


def _write_texts(job: Job, query: str) -> None:
    """The run's name becomes a source in `species_texts`."""
    for batch in job.db.sql(query).to_arrow_reader(_TEXTS_A_PART):
        taxa = [str(tax_id) for tax_id in batch["species_id"].to_pylist()]
        ids = [f"{job.name}:{taxon}" for taxon in taxa]
        records = list(map(documents.verbatim, ids, batch["text"].to_pylist()))
        tables = documents.to_tables(records, arrow_schema("records"))
        tables["species_documents"] = pa.table({"doc_id": ids, "taxon": taxa, "source": [job.name] * len(ids)})
        for name, table in tables.items():
            job.add(write_part(job.workspace, name, [table]))


def predict(job: Job, _: run_table.Run, settings: TaxonFinderSettings) -> None:
    train(job, settings)


def evaluate(job: Job, run: run_table.Run, _: object) -> None:
    raise SettingError(
        f"Taxon mentions have no measure of their own. Train a phenotype model where source = '{job.name}'."
    )
