"""Checking and repairing a warehouse."""
