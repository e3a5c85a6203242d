"""Write runs and query results to files that need no warehouse."""
