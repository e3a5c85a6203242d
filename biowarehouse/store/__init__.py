"""The catalog, its Parquet parts, and commits. What it knows of particular tables is declared in `schemas/`.

The terms used here; docs/storage.md describes how a commit works.

catalog    The file `warehouse.duckdb`, which lists the parts and holds the views over them.
part       An immutable Parquet file with some of a table's rows. Its owner, if any, is the run or set it belongs to.
change     The parts and runs that one job adds or removes. It is pending from its hand-over until it is committed.
draft      The copy of the catalog to which a commit applies changes, and which then replaces the catalog.
spare      A backup of the catalog, written by each commit.
stamp      A small file that records the catalog's size and time as this release left it, to detect outside changes.
retired    Said of a file that the catalog no longer lists. A sweep deletes it once no reader needs it.
snapshot   A connection that reads one committed state.
workspace  A job's staging folder, locked for as long as the job lives.
"""
