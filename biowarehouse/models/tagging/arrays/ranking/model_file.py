"""A tagger as one file of plain arrays, so that loading it runs no code."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

import numpy as np

from biowarehouse.arrays import read_model
from biowarehouse.models.tagging.arrays.matching.hashes import Array, HashIndex, pack_names, unpack_names
from biowarehouse.models.tagging.arrays.ranking.constants import TaggerConstants
from biowarehouse.models.tagging.arrays.ranking.counted_features import COUNTED_FEATURES
from biowarehouse.models.tagging.arrays.ranking.counts import CountTable
from biowarehouse.models.tagging.arrays.ranking.lexicon import ConceptFeatures, Entries, Lexicon, RuleFeatures
from biowarehouse.models.tagging.arrays.ranking.tagger import Tagger
from biowarehouse.models.tagging.arrays.ranking.trees import BoostedTrees

_VERSION = 2  # Of the arrays' names, and of the hashes and features that give them their meaning.


def write_tagger(tagger: Tagger, path: Path) -> None:
    lexicon = tagger.lexicon
    arrays = {
        "version": np.array(_VERSION),
        "constants": np.array(json.dumps(asdict(tagger.constants))),
        "threshold": np.array(tagger.threshold),
        "seen_in_training": tagger.seen_in_training,
        "concept_ids": pack_names(lexicon.concept_ids),
        "roots": lexicon.roots.keys,
        "rarity": lexicon.rarity,
        "spellings": lexicon.spellings.keys,
        "facts": lexicon.facts.keys,
        "has_gaps": np.array(lexicon.has_gaps),
    }
    groups = {
        "concepts": lexicon.concepts._asdict(),
        "rules": lexicon.rules._asdict(),
        "entries": lexicon.entries._asdict(),
        "screening": tagger.screening_trees._asdict(),
        "reranking": tagger.reranking_trees._asdict(),
        "keys": {name: table.keys.keys for name, table in tagger.count_tables.items()},
        "counts": {name: table.counts for name, table in tagger.count_tables.items()},
    }
    arrays |= {f"{group}.{name}": array for group, members in groups.items() for name, array in members.items()}
    np.savez(path, allow_pickle=False, **arrays)


def read_tagger(path: Path) -> Tagger:
    return read_model(path, _from_arrays)


def _from_arrays(arrays: Mapping[str, Array]) -> Tagger:
    def group(name: str) -> dict[str, Array]:
        return {key.partition(".")[2]: array for key, array in arrays.items() if key.startswith(f"{name}.")}

    if arrays["version"] != _VERSION:
        raise ValueError(f"it has version {arrays['version']}, and this release reads {_VERSION}")
    lexicon = Lexicon(
        concept_ids=unpack_names(arrays["concept_ids"]),
        concepts=ConceptFeatures(**group("concepts")),
        rules=RuleFeatures(**group("rules")),
        entries=Entries(**group("entries")),
        roots=HashIndex.of(arrays["roots"]),
        rarity=arrays["rarity"],
        spellings=HashIndex.of(arrays["spellings"]),
        facts=HashIndex.of(arrays["facts"]),
        has_gaps=bool(arrays["has_gaps"]),
    )
    return Tagger(
        lexicon,
        {name: CountTable(HashIndex.of(arrays[f"keys.{name}"]), arrays[f"counts.{name}"]) for name in COUNTED_FEATURES},
        screening_trees=BoostedTrees(**group("screening")),
        reranking_trees=BoostedTrees(**group("reranking")),
        seen_in_training=arrays["seen_in_training"],
        threshold=float(arrays["threshold"]),
        constants=TaggerConstants.from_json(json.loads(str(arrays["constants"]))),
    )
