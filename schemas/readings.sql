-- One row per file, sheet or bundle that a table, set or imported run holds: how it was read. Dropped with its rows.
CREATE TABLE shape.readings (
    owner VARCHAR,  -- As in meta.parts.
    source VARCHAR,  -- As in meta.parts.
    place VARCHAR,  -- The whole path of what was read, through any archives.
    digest VARCHAR,  -- Of its bytes.
    sheet VARCHAR,  -- The sheet that was read, if it is a workbook.
    path VARCHAR,  -- The file or folder on disk.
    member VARCHAR,  -- The path inside it, if it is an archive.
    kind VARCHAR,  -- What it was read as.
    reader_version INTEGER,  -- Version of that kind's reader.
    given_name VARCHAR,  -- The name that the user gave, if any.
    options VARCHAR  -- The options that the user gave, as on the command line: --set sheet=2024.
);
