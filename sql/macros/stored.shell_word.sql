-- A text as one word of a shell command.
CREATE OR REPLACE MACRO stored.shell_word(word) AS
CASE WHEN regexp_full_match(word, '[\w./=,+-]+') THEN word ELSE '''' || replace(word, '''', '''\''''') || '''' END;
