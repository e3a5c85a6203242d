-- The tables that live in warehouse.duckdb itself. Every other file here describes a table of Parquet parts.
CREATE SCHEMA meta;
CREATE SCHEMA shape;
CREATE SCHEMA stored;

CREATE TABLE meta.format (
    version INTEGER,
    definitions VARCHAR,
    applied VARCHAR[],
    warehouse_id VARCHAR,
    n_commits BIGINT
);

CREATE TABLE meta.parts (
    table_name VARCHAR,
    path VARCHAR,
    n_rows BIGINT,
    n_bytes BIGINT,
    checksum VARCHAR,
    owner VARCHAR,
    source VARCHAR,
    source_digest VARCHAR,
    columns VARCHAR,
    format INTEGER
);

CREATE TABLE meta.retired (
    path VARCHAR
);

CREATE TABLE meta.builtins (
    name VARCHAR,
    comment VARCHAR
);

CREATE TABLE meta.runs (
    run VARCHAR,
    model VARCHAR,
    trained_run VARCHAR,
    view_name VARCHAR,
    view_filter VARCHAR,
    settings VARCHAR,
    status VARCHAR,
    reason VARCHAR,
    stale BOOLEAN,
    started TIMESTAMP,
    seconds DOUBLE,
    n_documents BIGINT,
    versions VARCHAR,
    fingerprint VARCHAR,
    dependencies VARCHAR,
    constants VARCHAR,
    required_runs VARCHAR[]
);

COMMENT ON COLUMN meta.format.version IS 'The storage format. A release refuses a version above its own.';
COMMENT ON COLUMN meta.format.definitions IS 'Digest of the SQL files that the built-in views and macros came from.';
COMMENT ON COLUMN meta.format.applied IS 'The changes of the last commit, so that a crash cannot apply one twice.';
COMMENT ON COLUMN meta.format.warehouse_id IS 'Random, and kept by copies of the folder.';
COMMENT ON COLUMN meta.format.n_commits IS 'Tells which of two catalogs of one warehouse is the later.';

COMMENT ON COLUMN meta.parts.table_name IS
    'A stored table; user:NAME for a user''s ingested one; or models, for a saved model''s file.';
COMMENT ON COLUMN meta.parts.path IS 'Relative to the warehouse''s folder.';
COMMENT ON COLUMN meta.parts.n_rows IS 'Rows in the part.';
COMMENT ON COLUMN meta.parts.n_bytes IS 'Size of the file.';
COMMENT ON COLUMN meta.parts.checksum IS 'XXH3-128 of the file.';
COMMENT ON COLUMN meta.parts.owner IS 'The run, table or set that it is dropped with; null for the literature.';
COMMENT ON COLUMN meta.parts.source IS
    'The file that it was read from, if it has an owner. For a model''s file, the model''s folder.';
COMMENT ON COLUMN meta.parts.source_digest IS 'That file''s XXH3-128.';
COMMENT ON COLUMN meta.parts.columns IS 'The columns that a part of a built-in table has, with commas between them.';
COMMENT ON COLUMN meta.parts.format IS
    'The format version that it was written in, or that a model has been migrated to.';

COMMENT ON COLUMN meta.retired.path IS
    'A file that a commit has taken out of meta.parts, to be deleted once no reader needs it.';

COMMENT ON COLUMN meta.builtins.name IS 'A view or macro that biowarehouse installed.';
COMMENT ON COLUMN meta.builtins.comment IS 'Its comment. A user''s replacement lacks it, and so is left alone.';

COMMENT ON COLUMN meta.runs.run IS 'The run''s name.';
COMMENT ON COLUMN meta.runs.model IS 'A name from the models command, or imported.';
COMMENT ON COLUMN meta.runs.trained_run IS 'For predictions, the run that made them.';
COMMENT ON COLUMN meta.runs.view_name IS 'The view that it read.';
COMMENT ON COLUMN meta.runs.view_filter IS 'The condition on that view, if any.';
COMMENT ON COLUMN meta.runs.settings IS 'Every setting, defaults included, as JSON.';
COMMENT ON COLUMN meta.runs.status IS 'One of running, done, failed and interrupted.';
COMMENT ON COLUMN meta.runs.reason IS 'Why it did not finish.';
COMMENT ON COLUMN meta.runs.stale IS 'Whether its view now holds other documents or text, or its labels have changed.';
COMMENT ON COLUMN meta.runs.started IS 'In UTC.';
COMMENT ON COLUMN meta.runs.seconds IS 'Wall-clock time.';
COMMENT ON COLUMN meta.runs.n_documents IS 'Documents read; run_inputs lists them.';
COMMENT ON COLUMN meta.runs.versions IS 'Of Python, biowarehouse and the libraries that it used, as JSON.';
COMMENT ON COLUMN meta.runs.fingerprint IS 'Digest of the documents read.';
COMMENT ON COLUMN meta.runs.dependencies IS
    'Other queries that it read, such as its labels, with their digests, as JSON.';
COMMENT ON COLUMN meta.runs.constants IS 'The model''s tuned values that are not settings, as JSON.';
COMMENT ON COLUMN meta.runs.required_runs IS 'The runs without which it cannot predict.';
