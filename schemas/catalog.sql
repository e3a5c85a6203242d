-- The tables that live in warehouse.duckdb itself. Every other file here describes a table of Parquet parts.
CREATE SCHEMA meta;
CREATE SCHEMA shape;
CREATE SCHEMA stored;

CREATE TABLE meta.format (
    version INTEGER,  -- The storage format. A release refuses a version above its own.
    definitions VARCHAR,  -- Digest of the SQL files that the built-in views and macros came from.
    applied VARCHAR[],  -- The changes of the last commit, so that a crash cannot apply one twice.
    warehouse_id VARCHAR,  -- Random, and kept by copies of the folder.
    n_commits BIGINT  -- Tells which of two catalogs of one warehouse is the later.
);

CREATE TABLE meta.parts (
    table_name VARCHAR,  -- A stored table; user:NAME for a user's ingested one; or models, for a saved model's file.
    path VARCHAR,  -- Relative to the warehouse's folder.
    n_rows BIGINT,  -- Rows in the part.
    n_bytes BIGINT,  -- Size of the file.
    checksum VARCHAR,  -- XXH3-128 of the file.
    owner VARCHAR,  -- The run, table or set that it is dropped with; null for the literature.
    source VARCHAR,  -- The file that it was read from, if it has an owner. For a model's file, the model's folder.
    source_digest VARCHAR,  -- That file's XXH3-128.
    columns VARCHAR,  -- The columns that a part of a built-in table has, with commas between them.
    format INTEGER  -- The format version that it was written in, or that a model has been migrated to.
);

CREATE TABLE meta.retired (
    path VARCHAR  -- A file that a commit has taken out of meta.parts, to be deleted once no reader needs it.
);

CREATE TABLE meta.builtins (
    name VARCHAR,  -- A view or macro that biowarehouse installed.
    comment VARCHAR  -- Its comment. A user's replacement lacks it, and so is left alone.
);

CREATE TABLE meta.runs (
    run VARCHAR,  -- The run's name.
    model VARCHAR,  -- A name from the models command, or imported.
    trained_run VARCHAR,  -- For predictions, the run that made them.
    view_name VARCHAR,  -- The view that it read.
    view_filter VARCHAR,  -- The condition on that view, if any.
    settings VARCHAR,  -- Every setting, defaults included, as JSON.
    status VARCHAR,  -- One of running, done, failed and interrupted.
    reason VARCHAR,  -- Why it did not finish.
    stale BOOLEAN,  -- Whether its view now holds other documents or text, or its labels have changed.
    started TIMESTAMP,  -- In UTC.
    seconds DOUBLE,  -- Wall-clock time.
    n_documents BIGINT,  -- Documents read; run_inputs lists them.
    versions VARCHAR,  -- Of Python, biowarehouse and the libraries that it used, as JSON.
    fingerprint VARCHAR,  -- Digest of the documents read.
    dependencies VARCHAR,  -- Other queries that it read, such as its labels, with their digests, as JSON.
    constants VARCHAR,  -- The model's tuned values that are not settings, as JSON.
    required_runs VARCHAR[]  -- The runs without which it cannot predict.
);
