-- Uses: stored.annotated_documents
CREATE OR REPLACE VIEW annotated_documents AS
FROM stored.annotated_documents;

COMMENT ON VIEW annotated_documents IS
    'One row per annotation set and document that it covers, with or without mentions.';
