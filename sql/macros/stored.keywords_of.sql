-- Uses: stored.folded
CREATE OR REPLACE MACRO stored.keywords_of(phrase) AS
[
    stored.folded(word)
    FOR word IN regexp_split_to_array(phrase, '\s+')
    IF regexp_matches(word, '[\pL\pN]') AND NOT regexp_full_match(
        word, '(?:[Aa]n?d?|are|as|at|be|by|do|does|for|from|[Hh]ow|[Ii][nst]|o[fnr]|that|[Tt]he|to|was|were|[Ww]hat|[Ww]hich|with)\W*'
    )
];

COMMENT ON MACRO stored.keywords_of IS 'The words of a phrase as stored.folded spells them, without the commonest.';
