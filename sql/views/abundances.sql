-- Uses: stored.profile_cells, stored.profile_matches
CREATE OR REPLACE VIEW abundances AS
SELECT profile, sample, taxon, tax_id, abundance, name, rank, status
FROM stored.profile_cells JOIN stored.profile_matches USING (profile, entry);

COMMENT ON VIEW abundances IS 'One row per sample of a taxonomic profile and taxon in it. Each read counts once.';
