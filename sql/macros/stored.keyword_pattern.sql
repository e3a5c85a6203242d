CREATE OR REPLACE MACRO stored.keyword_pattern(keywords) AS
-- In DuckDB's regular expressions, \b knows only ASCII letters, so it would miss β-lactam and µm.
'(?i)(?:^|[^\pL\pN])(?:' || list_reduce(
    [
        ['([^s]{3})s(\||$)', '\1\2'], ['fi', '(?:fi|ﬁ)'], ['fl', '(?:fl|ﬂ)'], ['ff', '(?:ff|ﬀ)'], [' ', '[^\\pL\\pN]'],
        ['a', '[aà-å]'], ['c', '[cçč]'], ['e', '[eè-ë]'], ['i', '[iì-ï]'], ['n', '[nñ]'], ['o', '[oò-öø]'], ['u', '[uù-üµμ]']
    ],
    lambda patterns, change: [regexp_replace(patterns[1], change[1], change[2], 'g')],
    [array_to_string(keywords, '|')]
)[1] || ')(?:e?s)?';

COMMENT ON MACRO stored.keyword_pattern IS
    'A regular expression for any of some keywords or their plurals, with any accents, hyphens and ligatures, at the start of a word.';
