"""Find terms in text quickly: what `dictionary` and `tagger` share."""
