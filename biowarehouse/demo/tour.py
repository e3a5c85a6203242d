"""The demo's runs, and queries worth trying on them."""

from typing import Any

# Each is the name of a run, the Warehouse method that makes it, and that method's arguments.
RUNS: tuple[tuple[str, str, dict[str, Any]], ...] = (
    ("micro", "train", {"view": "specific_corpus", "dim": 32, "epochs": 20, "threads": 1}),
    ("taxa", "train", {"view": "all_corpus", "model": "taxon-finder"}),
    ("traits", "train", {"view": "species_texts", "model": "phenotype", "where": "source = 'demo'"}),
    ("calls", "predict", {"run": "traits", "view": "species_texts", "where": "source = 'demo'"}),
    ("bp", "train", {"view": "demo_gold", "model": "tagger", "folds": 2}),
    ("bp_micro", "predict", {"run": "bp", "view": "specific_corpus"}),
)
EVALUATED = ("bp",)

QUERIES = (
    "SELECT name, count(*) AS articles FROM specific_corpus JOIN mesh_headings USING (doc_id) "
    "GROUP BY name ORDER BY articles DESC, name",
    "FROM neighbors('micro', 'sporulation', 5)",
    "SELECT doc_id, section_type, text[:60] AS text FROM search('nitrogenase nodules', 3)",
    "SELECT species, phylum, probability FROM phenotype_predictions JOIN lineage USING (tax_id) "
    "WHERE run = 'calls' AND trait = 'sporulation' AND label IS NULL ORDER BY probability DESC",
    "FROM profile_traits('survey', 'calls') WHERE trait <> 'motility'",
    "SELECT concepts.name, count(*) AS mentions FROM mentions JOIN concepts USING (concept_id) "
    "WHERE run = 'bp_micro' GROUP BY ALL ORDER BY mentions DESC",
)
