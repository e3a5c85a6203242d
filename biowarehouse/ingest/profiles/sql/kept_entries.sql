-- One row per taxon that is in any of those samples of $profile that are $kept.
SELECT entry, taxon, lineage
FROM stored.profile_entries
SEMI JOIN (FROM stored.profile_cells WHERE sample IN (SELECT unnest($kept::VARCHAR[]))) USING (profile, entry)
WHERE profile = $profile;
