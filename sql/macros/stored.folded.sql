CREATE OR REPLACE MACRO stored.folded(phrase) AS
trim(regexp_replace(
    translate(
        replace(replace(replace(replace(strip_accents(lower(phrase)), 'ﬁ', 'fi'), 'ﬂ', 'fl'), 'ﬀ', 'ff'), 'ß', 'ss'),
        'µμøłđı', 'uuoldi'
    ),
    '[^\pL\pN]+', ' ', 'g'
));

COMMENT ON MACRO stored.folded IS 'A phrase in lower case, without accents or ligatures, and with spaces for punctuation.';
