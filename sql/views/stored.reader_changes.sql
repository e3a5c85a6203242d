CREATE OR REPLACE VIEW stored.reader_changes AS
-- When a reader gives other rows for the same file, add its next version here, with what a user gains.
FROM (VALUES
    ('jats', 2, 'every author, better sentence ends'),
    ('pubmed', 2, 'titles in other languages, better sentence ends'),
    ('pubtator', 2, 'whole concept ids, mention types, relations, better sentence ends'),
    ('brat', 2, 'whole concept ids, mention types, relations, better sentence ends'),
    ('bioc', 2, 'whole concept ids, mention types, relations, better sentence ends'),
    ('craft', 2, 'whole concept ids, mention types, better sentence ends'),
    ('predictions', 2, 'whole concept ids, spelt as the annotations now spell them'),
    ('obo', 2, 'no edges that hold only in a context'),
    ('labels', 2, 'several classes in a cell, genus and species columns, traits above a row of totals'),
    ('species-texts', 2, 'both of two files of one name, better sentence ends'),
    ('table', 2, 'quotation marks and rows of totals or units read rightly'),
    ('documents', 2, 'quotation marks read rightly, better sentence ends'),
    ('vectors', 2, 'the words around a blank one')
) AS changes (kind, version, gain);

COMMENT ON VIEW stored.reader_changes IS
    'One row per kind of file and version of its reader after the first. A kind without a row is at version 1.';
