"""Counting terms, learning and scoring, without a database."""
