-- Uses: stored.is_placeholder, stored.taxon_key
CREATE OR REPLACE MACRO stored.lineage_keys(queries) AS TABLE
WITH split AS (
    SELECT query, unnest(parts) AS part, unnest(range(len(parts))) AS depth
    FROM (
        -- R turns the separators in a column's name into points.
        SELECT query, regexp_split_to_array(regexp_replace(query, '[.,] ?([a-z]?__)', ';\1', 'g'), '[;|]') AS parts
        FROM (SELECT DISTINCT unnest(queries) AS query)
    )
),
-- Without the rank's prefix, mothur's quotes and bootstrap values, or Kraken's tax id.
steps AS (
    SELECT
        query,
        depth,
        lower(regexp_extract(part, '^[\s"]*([a-zA-Z]{1,2})__', 1)) AS prefix,
        CASE
            WHEN regexp_full_match(query, '[\d;| ]+') THEN trim(part) ELSE regexp_extract(part, '\(taxid (\d+)\)', 1)
        END AS stated_id,
        trim(regexp_replace(part, '^[\s"]*([a-zA-Z]{0,2}|[dD]_\d+)__|\((taxid )?[\d.]+\)|"', '', 'g')) AS written
    FROM split
),
-- GTDB, Greengenes2, SILVA and RDP mark the pieces of a split taxon: Blautia_A_141781, Prevotella_9.
named AS (
    SELECT
        *,
        regexp_replace(stored.taxon_key(written), ' sp ', ' sp. ') AS whole,
        stored.taxon_key(regexp_replace(written, '(?:_[A-Z]{1,2}|[_ ]\d+|[_ ]sensu[_ ]stricto)+(_| |$)', '\1', 'g'))
            AS plain
    FROM steps
    WHERE written <> '' AND (prefix <> 't' OR stated_id <> '')  -- MetaPhlAn's strains and SGBs have no NCBI name.
),
placed AS (
    SELECT
        *,
        lag(plain) OVER (PARTITION BY query ORDER BY depth) AS parent,
        lead(depth) OVER (PARTITION BY query ORDER BY depth) IS NULL AS is_last,
        stored.is_placeholder(whole) AS is_placeholder,
        regexp_matches(whole, 'phage|virus|symbiont|metagenome| x ') AS names_a_host
    FROM named
),
attempts AS (
    SELECT *, unnest(['id', 'name', 'suffix removed', 'epithet', 'binomial', 'ancestor']) AS how, unnest(range(6)) AS effort,
        unnest([
            nullif(stated_id, ''),
            CASE WHEN NOT regexp_full_match(written, '[a-z]+') OR NOT regexp_matches(query, '[A-Z]') OR parent IS NULL
                THEN whole END,
            CASE WHEN NOT regexp_matches(whole, 'phage|virus') THEN nullif(plain, whole) END,  -- Their numbers are names.
            CASE
                WHEN prefix NOT IN ('s', '') THEN NULL
                WHEN starts_with(plain, parent[1] || '. ') THEN parent || plain[3:]  -- B. subtilis
                WHEN NOT contains(plain, ' ') THEN parent || ' ' || plain
            END,
            CASE WHEN NOT names_a_host AND NOT regexp_matches(plain, 'group|complex')
                THEN regexp_extract(plain, '^([a-z]+ [a-z-]{3,}) ', 1) END,
            -- With nothing above it to fall back on, "Bacteroides sp. X" still says what it belongs to.
            -- Species that are called Clostridium, Eubacterium or Ruminococcus often lie in other families.
            CASE
                -- SILVA names the genera of cyanobacteria by a strain: Prochlorococcus MIT9313.
                WHEN contains(query, 'Cyanobacteri') AND regexp_full_match(written, '[A-Z][a-z]+[_ ][A-Z]+[-_ ]?\d\S*')
                    THEN split_part(whole, ' ', 1)
                WHEN parent IS NOT NULL OR names_a_host OR starts_with(written, '[') THEN NULL
                WHEN regexp_full_match(whole, 'escherichia[-/ .]shigella') THEN 'enterobacteriaceae'
                WHEN regexp_matches(whole, '^(clostridium|eubacterium|ruminococcus) ') AND NOT is_placeholder THEN NULL
                ELSE regexp_extract(whole || ' ', '^(?:un(?:cultured|classified|identified|known) )?([a-z]{4,}) ', 1)
            END
        ]) AS key
    FROM placed
)
SELECT
    query, depth, prefix, whole, parent, is_last, is_placeholder, how, effort,
    CASE WHEN key <> '' AND NOT stored.is_placeholder(key) THEN key END AS key,
    -- Such a genus is NCBI's only if it lies in the same family.
    how = 'suffix removed' OR starts_with(written, '[') OR (
        key IN ('clostridium', 'eubacterium', 'ruminococcus')
        AND regexp_matches(parent, 'lachnospiraceae|erysipelotrichaceae|peptostreptococcaceae')
    ) IS TRUE AS is_piece
FROM attempts
WHERE key <> '' OR how = 'name';

COMMENT ON MACRO TABLE stored.lineage_keys IS
    'One row per lineage, named rank and way to look that up. A placeholder''s key is null.';
