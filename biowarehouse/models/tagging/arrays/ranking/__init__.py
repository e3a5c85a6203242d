"""The `tagger` model: generous candidates, then boosted trees that rank them.

Prediction (`tagger.py`) has a module for each stage:

1. `lexicon`: every bag of word roots that might name a concept. `lexicon_building` and `rewording` make it.
2. `candidates`: every phrase of a text that has such a bag, with the help of `abbreviations`.
3. `screening`: trees score each candidate alone, from its wording and the `counts` of its `counted_features`.
4. `reranking`: more trees score those that pass, knowing the candidates that they overlap and their `specificity`.
5. `selection`: the best candidates that do not conflict become mentions.

`training` fits the stages, `model_file` stores them, and `constants` has every tuned number.
"""
