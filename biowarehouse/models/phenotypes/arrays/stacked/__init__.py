"""The `phenotype` model. `learner` runs the stages in this order, and `state` holds what they learn.

1. `terms` and `text_features`: a text becomes a weighted bag of words, word pairs and character n-grams.
2. `pools` and `lineage`: a species also gets its relatives' pooled texts, and its taxa, as features.
3. `linear`: one linear model over all those blocks of features.
4. `stacking`: reweights the blocks' parts of the score, and adds `name_similarity`.
5. `landmarks`: a last, non-linear correction from the relatives' part of the scores.

The species' own text passes through linear stages only, so its part of a score divides exactly among its sentences.
"""
