"""From a source's name to loaded tables: download, verify, ingest."""
