"""A trained tagger, and how its stages follow one another."""

from dataclasses import dataclass

from biowarehouse.models.tagging.arrays.matching.hashes import Array
from biowarehouse.models.tagging.arrays.matching.matches import Matches
from biowarehouse.models.tagging.arrays.matching.pieces import Pieces
from biowarehouse.models.tagging.arrays.ranking.candidates import find_candidates
from biowarehouse.models.tagging.arrays.ranking.constants import TaggerConstants
from biowarehouse.models.tagging.arrays.ranking.counts import CountTables
from biowarehouse.models.tagging.arrays.ranking.lexicon import Lexicon
from biowarehouse.models.tagging.arrays.ranking.reranking import pass_screening
from biowarehouse.models.tagging.arrays.ranking.screening import screening_inputs
from biowarehouse.models.tagging.arrays.ranking.selection import select_mentions
from biowarehouse.models.tagging.arrays.ranking.trees import BoostedTrees, sigmoid


@dataclass(frozen=True)
class Tagger:
    lexicon: Lexicon  # With only its viable entries.
    count_tables: CountTables
    screening_trees: BoostedTrees
    reranking_trees: BoostedTrees
    seen_in_training: Array  # For each concept, whether the training annotations had it.
    threshold: float  # The least probability of a mention.
    constants: TaggerConstants

    def tag(self, pieces: Pieces) -> Matches:
        """The mentions in whole documents, in reading order. Concepts are positions in `lexicon.concept_ids`."""
        candidates = find_candidates(pieces, self.lexicon, self.constants)
        inputs = screening_inputs(candidates, self.lexicon, self.count_tables, self.constants)
        screening_scores = self.screening_trees.log_odds(inputs)
        screened = pass_screening(candidates, inputs, screening_scores, self.lexicon, self.constants)
        probability = sigmoid(self.reranking_trees.log_odds(screened.inputs))
        return select_mentions(screened.candidates, probability, self.threshold)
