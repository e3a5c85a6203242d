"""The traits of a candidate whose record in training is kept as evidence."""

import numpy as np

from biowarehouse.tagging.matching.hashes import Array, Ints, mixed
from biowarehouse.tagging.matching.morphology import ACRONYM, CONTENT
from biowarehouse.tagging.ranking.candidates import Candidates
from biowarehouse.tagging.ranking.evidence import Trait
from biowarehouse.tagging.ranking.lexicon import Lexicon


def beside(candidates: Candidates, field: str, step: int) -> Ints:
    """A field of the piece so many steps before or after each candidate; -1 outside its sentence."""
    sentence, edge = candidates.pieces.sentence, candidates["first" if step < 0 else "last"]
    piece = np.clip(edge + step, 0, len(sentence) - 1)
    return np.where(
        (sentence[piece] == sentence[edge]) & (piece == edge + step), candidates.of_pieces[field][piece], -1
    )


def _word_beside(candidates: Candidates, step: int) -> Ints:
    """The root of the nearest content word on one side, within three pieces."""
    found = np.full(len(candidates), -1)
    for steps in (3 * step, 2 * step, step):
        found = np.where(beside(candidates, "role", steps) == CONTENT, beside(candidates, "root", steps), found)
    return found


def _plausible(candidates: Candidates, lexicon: Lexicon, labels: Array) -> Array:
    """Context is learned from phrases that can be mentions, or the hopeless majority would drown it."""
    rows = candidates["row"]
    return np.isin(rows, rows[labels]) | ((lexicon["row_rule"][rows] == 0) & (lexicon["row_source"][rows] == 0))


def _one_rule(candidates: Candidates, lexicon: Lexicon, _: Array) -> Array:
    return lexicon["row_second_rule"][candidates["row"]] == 0


def _several_words(candidates: Candidates, *_: object) -> Array:
    return candidates["first"] < candidates["last"]


def _edge(candidates: Candidates, field: str, edge: str) -> Ints:
    return candidates.of_pieces[field][candidates[edge]]


def _route(candidates: Candidates, lexicon: Lexicon, *columns: Array) -> Ints:
    """With whether the phrase is one word, and whether it is reworded."""
    return mixed(candidates["words"] == 1, lexicon["row_rule"][candidates["row"]] == 0, *columns)


def _rewording(c: Candidates, lexicon: Lexicon) -> Ints:
    rules = lexicon["row_rule"][c["row"]], lexicon["row_second_rule"][c["row"]]
    return mixed(*rules, c["words"] == 1, _is_symbol(c, "first"), _is_symbol(c, "last"))


def _is_symbol(candidates: Candidates, edge: str) -> Array:
    return _edge(candidates, "shape", edge) >= ACRONYM


def _context(step: int, field: str, given: str | None) -> Trait:
    return Trait(lambda c, _: mixed(beside(c, field, step), c[given] if given else c["words"] == 1), among=_plausible)


TRAITS = {
    "row": Trait(lambda c, _: mixed(c["bag"], c["concept"])),
    "rule": Trait(lambda c, lexicon: mixed(lexicon["row_rule"][c["row"]]), "row", _one_rule),
    # Leaving "complex" off a name such as TFIIH is safer than leaving it off an ordinary word.
    "rewording": Trait(_rewording, "row"),
    "surface": Trait(lambda c, _: mixed(c["surface"], c["reading"], c["concept"], _is_symbol(c, "first"))),
    "phrasing": Trait(lambda c, _: mixed(c["bag"], c["concept"], c["pattern"], c["reading"])),
    "pattern": Trait(lambda c, _: mixed(c["pattern"], c["reading"]), "row", _plausible),
    "joining": Trait(lambda c, _: mixed(c["joining"], c["gap"] > 0), "row", _plausible),
    "first": Trait(lambda c, lex: _route(c, lex, _edge(c, "form", "first")), "row"),
    "last": Trait(lambda c, lex: _route(c, lex, _edge(c, "form", "last")), "row"),
    "ending": Trait(lambda c, lex: _route(c, lex, _edge(c, "ending", "last")), "row"),
    "head": Trait(lambda c, lex: _route(c, lex, lex["concept_head"][c["concept"]]), "row"),
    "parent": Trait(lambda c, lex: _route(c, lex, lex["concept_parent"][c["concept"]]), "row"),
    "concept": Trait(lambda c, _: mixed(c["concept"]), "row"),
    "before": _context(-1, "form", None),
    "after": _context(1, "form", None),
    "ending_before": _context(-1, "ending", None),
    "ending_after": _context(1, "ending", None),
    "before_bag": _context(-1, "stem", "bag"),
    "after_bag": _context(1, "stem", "bag"),
    "second_before_bag": _context(-2, "stem", "bag"),
    "second_after_bag": _context(2, "stem", "bag"),
    "word_before_concept": Trait(lambda c, _: mixed(_word_beside(c, -1), c["concept"]), among=_plausible),
    "word_after_concept": Trait(lambda c, _: mixed(_word_beside(c, 1), c["concept"]), among=_plausible),
    "ending_before_bag": _context(-1, "ending", "bag"),
    "ending_after_bag": _context(1, "ending", "bag"),
    "role_before_surface": _context(-1, "role", "surface"),
    "role_after_surface": _context(1, "role", "surface"),
}
OWN_CONTEXTS = [name for name in TRAITS if name.endswith(("_bag", "_concept", "_surface"))]
"""Those that pair a context with the phrase or its concept."""
