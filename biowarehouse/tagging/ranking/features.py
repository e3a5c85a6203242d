"""What the first ranker knows of a candidate on its own."""

from typing import NamedTuple

import numpy as np

from biowarehouse.tagging.matching.hashes import Array, mixed
from biowarehouse.tagging.matching.morphology import STOP
from biowarehouse.tagging.matching.terms import EXACT
from biowarehouse.tagging.ranking import lexicon as facts
from biowarehouse.tagging.ranking.candidates import EXPANDED, Candidates
from biowarehouse.tagging.ranking.evidence import Evidence
from biowarehouse.tagging.ranking.lexicon import ANNOTATED, Lexicon, fact
from biowarehouse.tagging.ranking.traits import OWN_CONTEXTS, TRAITS, beside

_ENOUGH_DOCUMENTS = 2.5  # A reworded term that was wrong in this many, and never right, is not tried again.
_PRIOR_TERM, _PRIOR_OTHER = 0.7, 0.05


class Described(NamedTuple):
    candidates: Candidates
    features: Array  # A row a candidate.
    prior: Array  # Log odds from the ontology and memorised phrases alone: all there is when training is tiny.


def is_viable(lexicon: Lexicon, evidence: Evidence, rows: Array) -> Array:
    """Whether the evidence gives any reason to try each row of the lexicon."""
    seen, right = evidence.read("row", mixed(lexicon["row_bag"][rows], lexicon["row_concept"][rows]))
    is_known = (lexicon["rule_chance"] > 0) | (
        evidence.read("rule", mixed(np.arange(len(lexicon["rule_chance"]))))[1] > 0
    )
    rule, second = lexicon["row_rule"][rows], lexicon["row_second_rule"][rows]
    is_derived = (lexicon["row_source"][rows] != ANNOTATED) & is_known[rule] & is_known[second]
    return (right > 0) | (is_derived & ((rule == 0) | (seen < _ENOUGH_DOCUMENTS)))


def describe(candidates: Candidates, lexicon: Lexicon, evidence: Evidence) -> Described:
    c, row, concept = candidates, candidates["row"], candidates["concept"]
    source, rule, second = (lexicon[f"row_{name}"][row] for name in ("source", "rule", "second_rule"))
    records = {name: evidence.read(name, trait.key(c, lexicon)) for name, trait in TRAITS.items()}
    records["second_rule"] = evidence.read("rule", mixed(second))
    stems = [c.of_pieces["stem"][c[edge]] for edge in ("first", "last")]
    same_stems = lexicon.facts.has(fact(facts.SAME_STEMS, concept, c["stems"]))
    columns = [
        source,
        lexicon["row_rank"][row],
        lexicon["row_rivals"][row],
        lexicon["rule_chance"][rule] * lexicon["rule_chance"][second],
        lexicon["rule_size"][rule],
        lexicon["rule_size"][second],
        *lexicon["concept_sizes"][concept].T,
        same_stems,
        lexicon.facts.has(fact(facts.SPELT, concept, c["spelling"])),
        lexicon.facts.has(fact(facts.HAS_ACRONYM, concept, stems[0])),
        *(lexicon.facts.has(fact(facts.HAS_STEM, concept, stem)) for stem in stems),
        *(
            lexicon.facts.has(fact(kind, concept, c.of_pieces["root"][c[edge]]))
            for kind in (facts.STARTS_WITH, facts.ENDS_WITH)
            for edge in ("first", "last")
        ),
        *(c[name] for name in ("reading", "gap", "length", "defined")),
        np.bitwise_count(c["words"]),
        c["last"] - c["first"],
        *(c["roles"] >> role & 1 for role in range(1, STOP)),
        *(c.of_pieces["shape"][c[edge]] for edge in ("first", "last")),
        c.pieces.joint[c["first"]],
        c.pieces.joint.take(c["last"] + 1, mode="wrap"),
        *(beside(c, field, step) for field in ("role", "shape") for step in (-1, 1)),
    ]
    for seen, right in records.values():
        # Coarse counts, because exact ones would let trees recognise a key and work out the held-out labels.
        columns += [np.floor(np.log2(1 + 1.5 * seen)), np.where(seen > 0, right / (seen + 0.3), -1)]
    # Trees add up many weak signs poorly, so the contexts are also given as one sum.
    seen, right = records["row"]
    usual = (right + _PRIOR_OTHER) / (seen + 1)
    columns.append(sum((records[name][1] - usual * records[name][0]) / (records[name][0] + 1) for name in OWN_CONTEXTS))
    columns.append(np.floor(np.log2(1 + 3 * records["concept"][1])))
    is_term = same_stems | ((c["reading"] == EXPANDED) & (rule == 0))
    chance = np.where(is_term & (source <= EXACT) & (c["gap"] == 0), _PRIOR_TERM, _PRIOR_OTHER)
    for seen, right in (records["row"], records["surface"]):
        chance = (right + chance) / (seen + 1)
    chance = np.clip(chance, 0.02, 0.95)
    return Described(c, np.ascontiguousarray(np.array(columns, np.float32).T), np.log(chance / (1 - chance)))
