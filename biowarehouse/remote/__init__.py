"""Downloads to files."""
