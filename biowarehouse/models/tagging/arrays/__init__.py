"""Concept tagging: arrays and texts in, mentions out."""
