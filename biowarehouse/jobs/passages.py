"""Stream a job's passages straight from their parts, which SQL could only hand over with the words decoded."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from biowarehouse.jobs.job import DOCUMENTS, Job
from biowarehouse.store.merge import among
from biowarehouse.store.parts import WORDS_COLUMN


def selected_passages(job: Job, columns: list[str]) -> Iterator[pa.Table]:
    """A row group at a time, with `words` dictionary-encoded. A document's passages are together and in order."""
    records = job.db.sql(f"SELECT record FROM {DOCUMENTS} ORDER BY record").fetchnumpy()["record"]
    for part in job.snapshot.parts("passages"):
        with pq.ParquetFile(job.snapshot.folder.root / part.path, read_dictionary=[WORDS_COLUMN]) as file:
            for group in range(file.num_row_groups):
                wanted = among(file.read_row_group(group, ["record"], use_threads=False)["record"].to_numpy(), records)
                if wanted.any():
                    table = file.read_row_group(group, columns, use_threads=False)
                    yield table if wanted.all() else table.filter(wanted)
