"""Sentences, words and profiles."""
