CREATE TABLE shape.readings (
    owner VARCHAR,
    source VARCHAR,
    place VARCHAR,
    digest VARCHAR,
    sheet VARCHAR,
    path VARCHAR,
    member VARCHAR,
    kind VARCHAR,
    reader_version INTEGER,
    given_name VARCHAR,
    options VARCHAR
);

COMMENT ON TABLE shape.readings IS
    'One row per file, sheet or bundle that a table, set or imported run holds: how it was read. Dropped with its rows.';
COMMENT ON COLUMN shape.readings.owner IS 'As in meta.parts.';
COMMENT ON COLUMN shape.readings.source IS 'As in meta.parts.';
COMMENT ON COLUMN shape.readings.place IS 'The whole path of what was read, through any archives.';
COMMENT ON COLUMN shape.readings.digest IS 'Of its bytes.';
COMMENT ON COLUMN shape.readings.sheet IS 'The sheet that was read, if it is a workbook.';
COMMENT ON COLUMN shape.readings.path IS 'The file or folder on disk.';
COMMENT ON COLUMN shape.readings.member IS 'The path inside it, if it is an archive.';
COMMENT ON COLUMN shape.readings.kind IS 'What it was read as.';
COMMENT ON COLUMN shape.readings.reader_version IS 'Version of that kind''s reader.';
COMMENT ON COLUMN shape.readings.given_name IS 'The name that the user gave, if any.';
COMMENT ON COLUMN shape.readings.options IS 'The options that the user gave, as on the command line: --set sheet=2024.';
