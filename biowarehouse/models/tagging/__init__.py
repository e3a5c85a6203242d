"""Concept tagging: find the mentions of an ontology's concepts in text.

Each model has a package with its declaration, settings and job: `tagger`, `dictionary`, `rnn_tagger` and `elmo`.
`scoring` evaluates the mentions of any run. The modules beside them move data between the warehouse and these models,
and `arrays` has the algorithms, which need no database.
"""

from biowarehouse.models.tagging import dictionary, elmo, rnn_tagger, scoring, tagger

MODELS = (tagger.MODEL, dictionary.MODEL, rnn_tagger.MODEL, elmo.MODEL, scoring.IMPORTED)
