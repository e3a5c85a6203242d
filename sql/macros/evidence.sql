-- What drove one phenotype prediction, strongest first. The species is a tax id or a name.
CREATE OR REPLACE MACRO evidence(run_name, species_name, trait_name) AS TABLE
WITH given AS (
    -- The arguments are named here first, or a caller's columns could be mistaken for those below.
    SELECT run_name::VARCHAR AS wanted_run, species_name::VARCHAR AS wanted_species, trait_name::VARCHAR AS wanted_trait
),
wanted AS (
    SELECT wanted_run, wanted_trait, coalesce(found.tax_id, try_cast(wanted_species AS BIGINT)) AS wanted_id
    FROM given, resolve_species([wanted_species]) AS found
)
SELECT rests_on, kind, weight, doc_id, sentence, text
FROM phenotype_evidence JOIN wanted ON run = wanted_run AND tax_id = wanted_id AND trait = wanted_trait
ORDER BY support DESC, doc_id, sentence;
