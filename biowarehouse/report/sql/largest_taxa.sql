-- One row per taxon, with its mean abundance over the samples.
SELECT
    coalesce(name, taxon) AS taxon,
    coalesce(rank, status) AS rank,
    round(sum(abundance) / (SELECT count(*) FROM profile_samples WHERE profile = $profile), 6) AS abundance
FROM abundances
WHERE profile = $profile
GROUP BY 1, 2
ORDER BY 3 DESC, 1
LIMIT $limit
