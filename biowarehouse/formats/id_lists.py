"""PMC-ids.csv and the file lists of PMC's packages, which tie PMCIDs to PMIDs and DOIs."""

import pyarrow as pa

from biowarehouse.errors import FormatError
from biowarehouse.formats import identifiers
from biowarehouse.formats.arrow_rows import table_from_tuples
from biowarehouse.formats.tables import LINE, column_key


def is_id_list(header: set[str]) -> bool:
    return {"pmcid", "pmid", "journaltitle"} <= header or {"accessionid", "pmid", "articlecitation"} <= header


def read_links(batch: pa.Table, schema: pa.Schema) -> tuple[pa.Table, list[str]]:
    """The rows of `id_links` in a batch of text columns, and a reason for each row that gives none."""
    columns = dict(zip(map(column_key, batch.column_names), batch.columns, strict=True))
    if not columns.keys() & {"pmcid", "accessionid"} or not columns.keys() & {"pmid", "doi"}:
        raise FormatError("a list of identifiers needs a PMCID column, and a PMID or DOI column")

    def cells(*names: str) -> list[str]:
        values = next((columns[name].to_pylist() for name in names if name in columns), [None] * len(batch))
        return [cell or "" for cell in values]

    links, problems = [], []
    for line, pmcid, pmid, doi, retracted in zip(
        batch[LINE].to_pylist(),
        cells("pmcid", "accessionid"),
        cells("pmid"),
        cells("doi"),
        cells("retracted"),
        strict=True,
    ):
        link = (identifiers.pmid(pmid), identifiers.pmcid(pmcid), identifiers.doi(doi), retracted.lower() == "yes")
        if link[1] is None or (link[0] is None and pmid.upper() not in ("", "0", "NA", "N/A")):
            problems.append(f"line {line}: {pmcid!r} and {pmid!r} are not a PMCID and a PMID; correct the row")
        else:
            links.append(link)
    return table_from_tuples(links, schema), problems
