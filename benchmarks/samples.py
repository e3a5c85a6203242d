"""Answers for genera and families, and the time of profiles: python -m benchmarks.samples [hiding|speed]"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measure import DATA, ours
from biowarehouse import Warehouse

LABELS = DATA / "phenotypes/labels.tsv.gz"

# A fifth of the labelled species, chosen by a hash that every release of DuckDB computes alike.
HIDE = """
CREATE TABLE hidden AS SELECT tax_id, trait, value FROM phenotype_labels WHERE md5_number(tax_id::VARCHAR) % 5 = 0;
CREATE TABLE commonest AS
SELECT trait, avg(value::INTEGER) AS prior FROM phenotype_labels ANTI JOIN hidden USING (tax_id) GROUP BY trait;
CREATE TABLE reads AS
SELECT DISTINCT
    hidden.tax_id, unnest(['genus', 'family']) AS stops_at, unnest([lineage.genus_id, above.tax_id])::VARCHAR AS query
FROM hidden
JOIN lineage USING (tax_id)
LEFT JOIN (FROM lineage JOIN taxa USING (tax_id) WHERE rank = 'family') AS above USING (domain, family);
"""
VISIBLE = {
    "visible.csv": "SELECT tax_id, trait, value FROM phenotype_labels ANTI JOIN hidden USING (tax_id) ORDER BY ALL",
    "texts.csv": """
        SELECT tax_id, string_agg(text, chr(10) ORDER BY doc_id, passage) AS text
        FROM species_texts ANTI JOIN hidden USING (tax_id) JOIN passages USING (doc_id)
        WHERE species_texts.source = 'wikipedia' AND tax_id IS NOT NULL GROUP BY tax_id ORDER BY tax_id""",
}
LINEAGES = """
SELECT format('d__{}; p__{}; c__{}; o__{}; f__{}; g__{}; s__{}', domain, phylum, class, "order", family, genus, species)
    AS ranks
FROM lineage WHERE domain = 'Bacteria' AND tax_id = species_id AND ranks IS NOT NULL ORDER BY md5(ranks) LIMIT 10000
"""
SCORE = """
CREATE OR REPLACE TABLE scored AS
SELECT stops_at, trait, basis, n_species, agreement, probability, prior, value, (probability >= 0.5) = value AS is_right
FROM hidden JOIN reads USING (tax_id) JOIN commonest USING (trait)
LEFT JOIN taxon_traits((SELECT list(query) FROM reads), {run}) USING (query, trait)
"""
MEASURES = """
    count(*) AS labels, round(count(probability) / count(*), 3) AS answered,
    round(avg(is_right::INTEGER), 3) AS correct,
    round(avg(((prior >= 0.5) = value)::INTEGER) FILTER (probability IS NOT NULL), 3) AS right_by_commonest,
    round(avg((probability - value::INTEGER) ** 2), 3) AS brier,
    round(avg((prior - value::INTEGER) ** 2) FILTER (probability IS NOT NULL), 3) AS brier_of_commonest
"""
GROUPINGS = {
    "stops_at": "true",
    "stops_at, trait": "trait IN ('oxygenreq=strictanaero', 'sporulation', 'gram_stain=positive', 'motility')",
    "CASE WHEN n_species < 3 THEN 'under 3 species' WHEN agreement >= 0.9 THEN '0.9 or more' "
    "WHEN agreement >= 0.7 THEN '0.7 to 0.9' ELSE 'under 0.7' END": "stops_at = 'genus' AND basis IS NOT NULL",
}


def hiding(scratch):
    """The hidden species lose their labels and their texts, and are then asked for by their genus or family alone."""
    with Warehouse(scratch / "hiding", progress=False) as warehouse:
        warehouse.ingest([DATA / "taxonomy/taxdump.tar.gz", LABELS, DATA / "phenotypes/texts.tar.gz"], workers=1)
        warehouse.sql(HIDE)
        for file, query in VISIBLE.items():
            warehouse.sql(query).write_csv(str(scratch / file))
        for name in ("labels", "wikipedia", "pubmed_titles"):
            warehouse.drop(name)
        warehouse.ingest([scratch / "visible.csv", scratch / "texts.csv"], workers=1)
        warehouse.train("species_texts", "phenotype", name="traits", folds="none", threads=1)
        warehouse.predict("traits", "species_texts", name="calls")
        print(warehouse.sql("SELECT count(DISTINCT tax_id), count(DISTINCT trait) FROM hidden").fetchall())
        for run in ("NULL", "'calls'"):
            warehouse.sql(SCORE.format(run=run))
            for keys, condition in GROUPINGS.items():
                measured = warehouse.sql(f"SELECT {keys}, {MEASURES} FROM scored WHERE {condition} GROUP BY ALL")
                print(f"run {run}", measured.columns[-6:], *sorted(measured.fetchall()), sep="\n")


def write_study(folder, lineages, n_features, n_samples, density):
    """A feature table and its taxonomy, with invented counts."""
    rng = np.random.default_rng(1)
    folder.mkdir()
    with (folder / "taxonomy.tsv").open("w") as taxonomy, (folder / "feature-table.tsv").open("w") as table:
        taxonomy.write("Feature ID\tTaxon\n")
        table.write("\t".join(["#OTU ID", *(f"s{i}" for i in range(n_samples))]) + "\n")
        for feature in range(n_features):
            counts = rng.integers(1, 500, n_samples) * (rng.random(n_samples) < density)
            taxonomy.write(f"f{feature}\t{lineages[feature % len(lineages)]}\n")
            table.write(f"f{feature}\t" + ".0\t".join(map(str, counts.tolist())) + ".0\n")


def speed(scratch):
    path = scratch / "speed"
    ours(path, "ingest", DATA / "taxonomy/taxdump-full.tar.xz", LABELS)
    with Warehouse(path, progress=False) as warehouse:
        lineages = [row[0] for row in warehouse.sql(LINEAGES).fetchall()]
    write_study(scratch / "large", lineages, 50_000, 500, 0.05)
    for name, folder in (("small", DATA / "profiles/qiime2_silva_carp"), ("large", scratch / "large")):
        loading = ours(path, "ingest", folder, "--as", "profile", "--name", name, "--workers", 1)
        asking = ours(path, "sql", f"FROM profile_traits('{name}')", "--output", scratch / "shares.csv")
        for what, timing in (("ingest", loading), ("profile_traits", asking)):
            print(f"{name}, {what}: {timing.seconds:.1f} s, {timing.megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for section in sys.argv[1:] or ["hiding", "speed"]:
            {"hiding": hiding, "speed": speed}[section](Path(folder))
