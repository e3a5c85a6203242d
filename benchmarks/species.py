"""NCBI's full taxonomy, and phenotypes from papers alone: python -m benchmarks.species [taxonomy|papers]"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import DATA, ours
from biowarehouse import Warehouse

LITERATURE = [*DATA.glob("pmc/*.tar.*"), *DATA.glob("pubmed/*.xml*")]


def taxonomy(scratch):
    loading = ours(scratch / "large", "ingest", DATA / "taxonomy/taxdump-full.tar.xz")
    looking = ours(scratch / "large", "sql", "FROM resolve_taxa('root')")
    print(f"The full dump: {loading.seconds:.1f} s, {loading.megabytes:.0f} MB; a look-up {looking.seconds:.1f} s")


def papers(scratch):
    with Warehouse(scratch / "papers") as warehouse:
        warehouse.ingest([*LITERATURE, DATA / "taxonomy/taxdump.tar.gz", DATA / "phenotypes/labels.tsv.gz"])
        warehouse.train("all_corpus", "taxon-finder", name="papers")
        print(warehouse.sql("SELECT matched_by, count(*) FROM taxon_mentions GROUP BY ALL"))
        print(
            warehouse.sql(
                "SELECT count(*), count_if(tax_id IN (SELECT tax_id FROM phenotype_labels)) FROM species_texts"
            )
        )
        warehouse.train("species_texts", "taxonomy", name="relatives_alone")
        warehouse.train("species_texts", "phenotype", name="text_alone", taxonomy="no")
        warehouse.train("species_texts", "phenotype", name="text_and_relatives")
        means = "FROM metrics WHERE metric IN ('auc', 'lone_auc') AND fold IS NULL GROUP BY ALL ORDER BY ALL"
        print(warehouse.sql(f"SELECT run, metric, avg(value) AS mean, count(value) AS traits {means}"))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for section in sys.argv[1:] or ["taxonomy", "papers"]:
            {"taxonomy": taxonomy, "papers": papers}[section](Path(folder))
