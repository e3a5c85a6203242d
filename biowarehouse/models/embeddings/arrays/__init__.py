"""Word vectors: arrays in, arrays out."""
