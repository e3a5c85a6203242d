-- Uses: stored.current_passages
CREATE OR REPLACE VIEW passages AS
SELECT doc_id, passage, start_char, kind, section, section_type, text FROM stored.current_passages;

COMMENT ON VIEW passages IS 'One row per title, heading, paragraph or caption, in reading order.';
