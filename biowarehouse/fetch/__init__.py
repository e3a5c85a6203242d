"""Download public sources and ingest them. `sources` declares each one, and `services` talks to their hosts."""
