-- Usage: run_terms(run_name, phrase)
-- Uses: stored.terms_of, stored.vectors_refusal
CREATE OR REPLACE MACRO run_terms(run_name, phrase) AS TABLE
FROM stored.terms_of(run_name, phrase)
UNION ALL SELECT refusal::BIGINT, refusal, refusal::INTEGER, refusal FROM stored.vectors_refusal(run_name);

COMMENT ON MACRO TABLE run_terms IS
    'The terms of a run that the words of a text stand for, in order. Words without a vector give no row.';
