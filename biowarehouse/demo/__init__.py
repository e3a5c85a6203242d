"""A small sample, loaded through the ordinary readers, and the jobs and queries that show it off."""
