CREATE TABLE shape.taxon_lexicon (
    head VARCHAR,
    label VARCHAR,
    tax_id BIGINT,
    kind VARCHAR,
    rank VARCHAR,
    domain VARCHAR,
    "order" VARCHAR,
    genus_id BIGINT,
    species_id BIGINT,
    n_below INTEGER
);

COMMENT ON TABLE shape.taxon_lexicon IS
    'One row per name that taxon-finder looks for, and head under which it does so, by head. Resolved at commit.';
COMMENT ON COLUMN shape.taxon_lexicon.head IS
    'The name''s first word in lower case; or a kind of look-up and its key, such as "epithet coli".';
COMMENT ON COLUMN shape.taxon_lexicon.label IS
    'The name, without Candidatus, quotes and square brackets; for a strain, the letters and digits of its designation.';
COMMENT ON COLUMN shape.taxon_lexicon.tax_id IS 'NCBI taxonomy identifier.';
COMMENT ON COLUMN shape.taxon_lexicon.kind IS 'One of name, synonym, common name and acronym.';
COMMENT ON COLUMN shape.taxon_lexicon.rank IS 'As in taxon_nodes.';
COMMENT ON COLUMN shape.taxon_lexicon.domain IS 'As in taxon_nodes, but Viruses for every virus and viroid.';
COMMENT ON COLUMN shape.taxon_lexicon."order" IS 'As in taxon_nodes.';
COMMENT ON COLUMN shape.taxon_lexicon.genus_id IS 'As in taxon_nodes.';
COMMENT ON COLUMN shape.taxon_lexicon.species_id IS 'As in taxon_nodes.';
COMMENT ON COLUMN shape.taxon_lexicon.n_below IS 'For a genus or a species, how many taxa lie below it.';
