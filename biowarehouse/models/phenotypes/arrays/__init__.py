"""Phenotype models: arrays in, arrays out."""
