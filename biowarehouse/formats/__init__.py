"""Readers and writers of file formats. None of them uses the database."""
