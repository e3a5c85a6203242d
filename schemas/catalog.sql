-- The tables that live in warehouse.duckdb itself. Every other file here describes a table of Parquet parts.
CREATE SCHEMA meta;
CREATE SCHEMA shape;
CREATE SCHEMA stored;

CREATE TABLE meta.format (
    version INTEGER,  -- The storage format. A release refuses a version above its own.
    definitions VARCHAR,  -- Digest of the SQL files that the built-in views and macros came from.
    applied VARCHAR[]  -- The changes of the last commit, so that a crash cannot apply one twice.
);

CREATE TABLE meta.parts (
    table_name VARCHAR,  -- A stored table, or user:NAME for a user's ingested one.
    path VARCHAR,  -- Relative to the warehouse's folder.
    n_rows BIGINT,  -- Rows in the part.
    n_bytes BIGINT,  -- Size of the file.
    checksum VARCHAR,  -- XXH3-128 of the file.
    owner VARCHAR,  -- The run, table or set that it is dropped with; null for the literature.
    source VARCHAR,  -- The file that it was read from, if it has an owner.
    source_digest VARCHAR  -- That file's XXH3-128.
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
    dependencies VARCHAR  -- Other queries that it read, such as its labels, with their digests, as JSON.
);
