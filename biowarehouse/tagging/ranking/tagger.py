"""The trained tagger of one annotation set."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from biowarehouse.tagging.matching.found import Found
from biowarehouse.tagging.matching.hashes import Array, unpacked
from biowarehouse.tagging.matching.pieces import Pieces
from biowarehouse.tagging.ranking.candidates import Candidates, find_candidates
from biowarehouse.tagging.ranking.evidence import Evidence
from biowarehouse.tagging.ranking.features import Described, describe, is_viable
from biowarehouse.tagging.ranking.forest import Forest
from biowarehouse.tagging.ranking.lexicon import Lexicon
from biowarehouse.tagging.ranking.rivals import among_rivals, choose
from biowarehouse.tagging.ranking.specificity import specificity

_VERSION = 1  # Of the hashes and features, which saved arrays mean nothing without.
_SCREENED_OUT = -6  # Log odds.


@dataclass(frozen=True)
class Tagger:
    """A first forest screens the candidates, each on its own. A second ranks the rest among their rivals."""

    lexicon: Lexicon
    evidence: Evidence
    screening: Forest
    ranking: Forest
    seen: Array  # Whether the training annotations had each concept.
    threshold: float

    @classmethod
    def load(cls, arrays: Mapping[str, Array]) -> "Tagger":
        def part(name: str) -> dict[str, Array]:
            return {key.partition(".")[2]: arrays[key] for key in arrays if key.startswith(f"{name}.")}

        if arrays["version"] != _VERSION:
            raise ValueError(f"it has version {arrays['version']}, and this release reads {_VERSION}")
        lexicon, evidence = Lexicon(part("lexicon")), Evidence.load(part("evidence"))
        forests = Forest(**part("screening")), Forest(**part("ranking"))
        return cls(lexicon, evidence, *forests, arrays["seen"], float(arrays["threshold"]))

    @property
    def concepts(self) -> list[str]:
        return unpacked(self.lexicon["concepts"])

    def arrays(self) -> dict[str, Array]:
        """What `load` takes. Of the lexicon, only the viable rows are kept."""
        rows = np.arange(len(self.lexicon["row_bag"]))
        parts = {
            "lexicon": self.lexicon.arrays_of(is_viable(self.lexicon, self.evidence, rows)),
            "evidence": self.evidence.arrays(),
            "screening": self.screening._asdict(),
            "ranking": self.ranking._asdict(),
        }
        named = {f"{part}.{name}": array for part, arrays in parts.items() for name, array in arrays.items()}
        return named | {"version": np.array(_VERSION), "seen": self.seen, "threshold": np.array(self.threshold)}

    def tag(self, pieces: Pieces) -> Found:
        """For a loaded tagger, whose lexicon has only viable rows."""
        return self.decide(find_candidates(pieces, self.lexicon))

    def rank(self, candidates: Candidates) -> tuple[Candidates, Array]:
        """Those that pass screening, and their chances."""
        described = describe(candidates, self.lexicon, self.evidence)
        log_odds = self.screening.log_odds(described.features, described.prior)
        _, (candidates, features, prior) = screen(described, log_odds, self.lexicon)
        return candidates, _chance(self.ranking.log_odds(features, prior))

    def decide(self, candidates: Candidates) -> Found:
        candidates, chance = self.rank(candidates)
        chosen = choose(candidates, chance, self.threshold)
        return Found._make([*(candidates[name][chosen] for name in Found._fields[:-1]), chance[chosen]])


def screen(described: Described, log_odds: Array, lexicon: Lexicon) -> tuple[Array, Described]:
    """Which candidates pass, and those as the second forest sees them."""
    kept = np.flatnonzero(log_odds > _SCREENED_OUT)
    candidates = described.candidates.take(kept)
    rivals = among_rivals(candidates, _chance(log_odds[kept]), lexicon)
    features = [described.features[kept], rivals, specificity(candidates, lexicon)]
    return kept, Described(candidates, np.concatenate(features, axis=1), log_odds[kept])


def _chance(log_odds: Array) -> Array:
    return (1 / (1 + np.exp(-log_odds))).astype(np.float32)
