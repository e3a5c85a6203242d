"""Search: `syntax` parses a query, `index` finds its words, `matching` and `ranking` choose, and `searcher` answers.

`function` lets SQL call the searcher. The index is a cache of `segments`, which `indexing` writes.
"""
