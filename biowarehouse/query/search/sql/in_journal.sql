-- One row per article in one of the $journals.
SELECT doc_id FROM articles WHERE list_contains($journals, journal);
