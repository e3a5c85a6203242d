CREATE OR REPLACE MACRO stored.is_placeholder(key) AS
regexp_matches(key, concat(
    '(^| )(un(cultured|classified|identified|assigned|known|mapped)|metagenome|noname|incertae sedis)( |$)',
    '|environmental sample|(^| )(spp?\.?|bacterium|archaeon|organism)$| \w+bacterium$',
    '|^(others?|remainder|n/?a|nan|none|no blast hit|not assigned|ambiguous taxa)$'
));

COMMENT ON MACRO stored.is_placeholder IS
    'Whether a name, as taxon_key spells it, stands for no particular taxon. NCBI lists many such names as species.';
