"""Tagging metrics, by span and by token, with bootstrap confidence intervals."""
