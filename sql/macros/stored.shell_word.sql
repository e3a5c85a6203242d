CREATE OR REPLACE MACRO stored.shell_word(word) AS
CASE WHEN regexp_full_match(word, '[\w./=,+-]+') THEN word ELSE '''' || replace(word, '''', '''\''''') || '''' END;

COMMENT ON MACRO stored.shell_word IS 'A text, quoted if need be, as one argument of a shell command.';
