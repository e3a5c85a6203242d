-- One row per annotation set and document that it covers, with or without mentions.
CREATE OR REPLACE VIEW annotated_documents AS
FROM stored.annotated_documents;
