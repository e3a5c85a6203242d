"""For `rnn-tagger` and `elmo`: read the documents to predict on in groups, so that memory stays bounded."""

from collections.abc import Iterator

import numpy as np

from biowarehouse.formats.annotated import Annotated
from biowarehouse.models.tagging.annotation_data import load_texts
from biowarehouse.models.tagging.arrays import iob
from biowarehouse.runs.job import DOCUMENTS, Job

_GROUP_WORDS = 200_000


def document_groups(job: Job) -> Iterator[list[tuple[Annotated, iob.Tokens]]]:
    """The job's documents, with their tokens, about `_GROUP_WORDS` words at a time."""
    sizes = job.db.sql(f"SELECT record, n_words FROM {DOCUMENTS} ORDER BY record").fetchnumpy()
    before = np.cumsum(sizes["n_words"]) - sizes["n_words"]
    groups = np.split(sizes["record"], np.flatnonzero(np.diff(before // _GROUP_WORDS)) + 1)
    with job.reporter.bar(f"Predicting {job.name}") as progress:
        for done, records in enumerate(groups, 1):
            chosen = f"FROM {DOCUMENTS} WHERE record BETWEEN {records[0]} AND {records[-1]}"
            yield list(load_texts(job.db, chosen).values())
            progress(done / len(groups))
