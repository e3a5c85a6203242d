"""The `tagger` model: generous candidates, then boosted trees that rank them."""
