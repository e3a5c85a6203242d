"""A taxonomy of NCBI's full size, and phenotypes from papers alone: python -m benchmarks.species [taxonomy|papers]"""

import random
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import DATA, ours
from biowarehouse import Warehouse

LITERATURE = [*DATA.glob("pmc/*.tar.*"), *DATA.glob("pubmed/*.xml*")]
LEVELS = {"superkingdom": 4, "phylum": 300, "class": 600, "order": 2000, "family": 11_000, "genus": 115_000}
LEVELS |= {"species": 2_300_000, "no rank": 271_095}


def taxonomy(scratch):
    """The full dump is not among the data, so this one is invented: 2.7 million nodes, 4 million names."""
    rng, above, key = random.Random(1), range(1, 2), 2
    with (scratch / "nodes.dmp").open("w") as nodes, (scratch / "names.dmp").open("w") as names:
        nodes.write("1\t|\t1\t|\tno rank\t|" + "\t0\t|" * 10 + "\n")
        names.write("1\t|\troot\t|\t\t|\tscientific name\t|\n")
        for rank, size in LEVELS.items():
            for tax_id in range(key, key + size):
                name = f"Genus{(parent := rng.choice(above)):x} epithet{rng.getrandbits(40):x}"
                nodes.write(f"{tax_id}\t|\t{parent}\t|\t{rank}\t|" + "\t0\t|" * 10 + "\n")
                names.write(f"{tax_id}\t|\t{name}\t|\t\t|\tscientific name\t|\n")
                names.write(f"{tax_id}\t|\t{name} Author 1900\t|\t\t|\tsynonym\t|\n" * (tax_id % 2))
            above, key = range(key, key + size), key + size
    with tarfile.open(scratch / "taxdump.tar.gz", "w:gz", compresslevel=1) as archive:
        for name in ("nodes.dmp", "names.dmp"):
            archive.add(scratch / name, name)
    loading = ours(scratch / "large", "ingest", scratch / "taxdump.tar.gz")
    looking = ours(scratch / "large", "sql", "FROM resolve_taxa('root')")
    print(f"{key - 1:,} nodes: {loading.seconds:.1f} s, {loading.megabytes:.0f} MB; a look-up {looking.seconds:.1f} s")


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
