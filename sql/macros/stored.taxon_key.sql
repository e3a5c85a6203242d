CREATE OR REPLACE MACRO stored.taxon_key(label) AS
regexp_replace(
    trim(regexp_replace(translate(lower(label), '[]"''', ''), '[\s_\x{a0}]+', ' ', 'g')),
    '^(?:[a-z] )?candidatus |^s ([a-z]+ )|^(?:ncbi:?txid|ncbitaxon[: ]|txid|taxid: ?)?0*(\d+)(?:\.0)?$', '\1\2'
);

COMMENT ON MACRO stored.taxon_key IS
    'A name or identifier without the case, quotes, brackets, prefixes and spacing that vary between lists.';
