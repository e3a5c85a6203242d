-- One row per taxon of a profile and trait that has an answer; or one row, for a taxon that has none.
WITH profile_taxa AS MATERIALIZED (
    SELECT
        taxon, tax_id, name, rank, status,
        round(sum(abundance) / (SELECT count(*) FROM stored.profile_samples WHERE profile = {profile}), 12) AS mean_abundance
    FROM abundances
    WHERE profile = {profile}
    GROUP BY taxon, tax_id, name, rank, status
)
FROM profile_taxa LEFT JOIN stored.traits_of((SELECT list(tax_id) FROM profile_taxa), {run}) USING (tax_id);
