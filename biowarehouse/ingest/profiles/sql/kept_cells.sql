-- One row per taxon of those samples of $profile that are $kept.
FROM stored.profile_cells WHERE profile = $profile AND sample IN (SELECT unnest($kept::VARCHAR[]));
