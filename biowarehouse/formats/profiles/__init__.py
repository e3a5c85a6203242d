"""Taxonomic profiles. `reader.read_file` gives any tool's file as a matrix of taxa by samples."""
