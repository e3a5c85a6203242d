"""Grids of runs, and statistics over them."""
