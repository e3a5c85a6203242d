"""The `phenotype` model: a species' text, its relatives' texts and its lineage, in one linear model.

Stacking then weighs those parts, the relatives' labels, and how much each text resembles the trait's name, and lets
traits correct each other. Only the relatives' part is not linear, so the text's divides exactly among the sentences.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack

from biowarehouse.models.phenotypes.arrays import taxonomy
from biowarehouse.models.phenotypes.arrays.bags import Weighting, fit_idf, row_lengths, scale_rows
from biowarehouse.models.phenotypes.arrays.deferred import spill
from biowarehouse.models.phenotypes.arrays.folds import UNKNOWN, only
from biowarehouse.models.phenotypes.arrays.joint import Block, solve
from biowarehouse.models.phenotypes.arrays.learner import Learner, Scores, Training, section, within
from biowarehouse.models.phenotypes.arrays.pools import Pools
from biowarehouse.models.phenotypes.arrays.species import RANKS, Array, Arrays, Species, find, membership
from biowarehouse.models.phenotypes.arrays.stacking import borrow, fit_landmarks, near_landmarks, stack
from biowarehouse.models.phenotypes.arrays.terms import PIECE_SIZES, Vocabulary, name_pieces, read_terms
from biowarehouse.models.phenotypes.settings import PhenotypeSettings

_KIND_WEIGHTS = np.array([1.3, 1.0, 1.0], np.float32)  # Of words, pairs and pieces.
_MOST_FEATURES, _MOST_IN_A_TEXT = 1 << 18, 4000
_PIVOT = 0.7  # 1 would give every text the same length, though a long one says more.
_TRAITS_A_BATCH = 64  # Whose weights are in memory at once. No result depends on it.
_KIN = {"genus": 0.5, "family": 0.2, "order": 0.15}  # Whose texts are pooled, and the pool's variance.
_RANK_VARIANCES = np.array([0.033, 0.033, 0.067, 0.067, 0.1], np.float32)


class _Damped(Weighting):
    """A repeated feature counts by its logarithm, and a long text keeps only its heaviest features."""

    def __init__(self, model: Arrays, lexicon: Vocabulary) -> None:
        super().__init__(model, lexicon.features(tuple(model["piece_sizes"].tolist())))
        self._unit = model["unit"]

    def weigh(self, counts: csr_array) -> csr_array:
        counts.data = np.log(counts.data).clip(min=1) * self._idf[counts.indices]
        for row in np.flatnonzero(np.diff(counts.indptr) > _MOST_IN_A_TEXT):
            span = slice(counts.indptr[row], counts.indptr[row + 1])
            # Ties go by feature. The order in which they are stored depends on the other texts of the request.
            counts.data[span][np.lexsort((counts.indices[span], counts.data[span]))[:-_MOST_IN_A_TEXT]] = 0
        counts.eliminate_zeros()
        return scale_rows(counts, row_lengths(counts) ** -_PIVOT / self._unit)


@dataclass(frozen=True)
class Phenotype(Learner):
    settings: PhenotypeSettings
    traits_at_once = sys.maxsize  # They correct one another.
    bytes_a_term = 300

    @property
    def uses_relatives(self) -> bool:  # type: ignore[override]
        return self.settings.taxonomy

    @property
    def pools_texts(self) -> bool:  # type: ignore[override]
        return self.uses_relatives

    def prepare(self, species: Species[list[str]]) -> Species[Vocabulary]:
        return read_terms(species)

    def fit(self, training: Training) -> tuple[Arrays, Array]:
        model, blocks = self._blocks(training)
        rows = (training.labels != UNKNOWN).any(axis=1)
        batches = [slice(at, at + _TRAITS_A_BATCH) for at in range(0, len(training.traits), _TRAITS_A_BATCH)]
        texts = [block for block in blocks if block.is_screened]
        # Species by traits by signals: each block's part, each text's likeness to the name, the relatives' labels.
        signals = np.zeros((rows.sum(), len(training.traits), len(blocks) + len(texts) + self.uses_relatives), "f4")
        parts, hints = signals[..., : len(blocks)], signals[..., len(blocks) :]
        for batch in batches:
            names = _name_weights(model, training.traits[batch])
            for i, block in enumerate(texts):
                hints[:, batch, i] = block.members @ (block.features @ names)
            for labels, tested in training.splits():
                here = np.searchsorted(np.flatnonzero(rows), tested[rows[tested]])
                parts[here, batch] = solve(blocks, labels[rows, batch]).parts()[here]
        if self.uses_relatives:
            hints[..., -1] = np.nan_to_num(taxonomy.held_out_relatives(training)[0][rows])

        tested_labels = only(training.labels, training.folds >= 0)[rows]
        trust = stack(parts, hints, tested_labels)
        signals *= trust
        mixing, scores = borrow(signals.sum(axis=2, dtype=np.float64), tested_labels)
        is_tested = tested_labels != UNKNOWN

        model["mixing"] = mixing
        for number, batch in enumerate(batches):
            names = _name_weights(model, training.traits[batch])
            weights = solve(blocks, training.labels[rows, batch]).weights()
            for i, (source, fitted) in enumerate(zip(["own", *_KIN, "lineage"], weights, strict=False)):
                found = fitted * trust[batch, i] + (names * trust[batch, len(blocks) + i] if i < len(texts) else 0)
                found = found.astype(np.float32)
                model[f"weights.{source}.{number}"] = spill(found) if len(batches) > 1 else found
        if self.uses_relatives:
            from_relatives = np.delete(signals, [0, len(blocks)], axis=2).sum(axis=2) @ mixing
            landmarks, scores = fit_landmarks(from_relatives, scores, tested_labels)
            from_relatives += near_landmarks(landmarks, from_relatives)
            typical = (from_relatives * is_tested).sum(axis=0) / is_tested.sum(axis=0).clip(min=1)
            model |= taxonomy.remember(training) | within("landmarks", landmarks)
            model |= {"label_weights": trust[:, -1:] * mixing, "typical": typical}
        held_out = training.no_scores()
        held_out[rows] = np.where(is_tested, scores, np.nan)
        return model, held_out

    def _blocks(self, training: Training) -> tuple[Arrays, list[Block]]:
        """The labelled species' features, and what it takes to make the same features for others."""
        species, rows = training.species, (training.labels != UNKNOWN).any(axis=1)
        model = fit_idf(replace(species, lexicon=species.lexicon.features()), fewest=2, most_features=_MOST_FEATURES)
        model |= {"unit": np.array(1.0), "piece_sizes": np.array(PIECE_SIZES)}
        model["idf"] *= _KIND_WEIGHTS[model["keys"] % 4]
        vectors = _Damped(model, species.lexicon).vectors(species)
        model["unit"] = np.array(np.median(row_lengths(vectors)[species.has_text]))
        vectors.data /= model["unit"]
        themselves = eye_array(rows.sum(), dtype=np.float32, format="csr")
        blocks = [Block(themselves, vectors[rows].tocsc(), 1.0)]
        if self.uses_relatives:
            for name, variance in _KIN.items():
                taxon_of = species.lineage[:, RANKS.index(name)]
                pools = Pools.of(taxon_of, vectors)
                model |= within(name, pools.arrays())
                members, profiles = pools.profiles(taxon_of[rows])
                blocks.append(Block(members, profiles.tocsc(), variance))
            model |= {"pooled": species.tax_ids[species.has_text], "taxa": np.setdiff1d(species.lineage[rows], [0])}
            blocks.append(Block(themselves, _ancestors(model, species.lineage[rows]).tocsc(), 1.0, is_screened=False))
        return model, blocks

    def pool(self, model: Arrays, others: Species[Vocabulary]) -> Arrays:
        if not self.pools_texts:
            return model
        new = others.take(others.has_text & ~np.isin(others.tax_ids, model["pooled"]))
        vectors = _Damped(model, new.lexicon).vectors(new)
        pooled = model | {"pooled": np.union1d(model["pooled"], new.tax_ids)}
        for name in _KIN:
            added = Pools.of(new.lineage[:, RANKS.index(name)], vectors)
            pooled |= within(name, (_pools(model, name) + added).arrays())
        return pooled

    def score(self, model: Arrays, species: Species[Vocabulary]) -> Scores:
        vectors = _Damped(model, species.lexicon).vectors(species)
        from_text = _weighed(vectors, model, "own") @ model["mixing"]
        if not self.uses_relatives:
            return Scores(from_text)
        found = _weighed(_ancestors(model, species.lineage), model, "lineage")
        joining = scale_rows(vectors, ~np.isin(species.tax_ids, model["pooled"]))
        for name in _KIN:
            members, profiles = _pools(model, name).profiles(species.lineage[:, RANKS.index(name)], joining)
            found += members @ _weighed(profiles, model, name)
        found = found @ model["mixing"] + taxonomy.recall(model, species).log_odds @ model["label_weights"]
        found += near_landmarks(section("landmarks", model), found)
        return Scores(from_text + found, found - model["typical"])

    def explain(self, model: Arrays, species: Species[Vocabulary], typical: Array) -> Array:
        return _Damped(model, species.lexicon).sentence_shares(species, _weights(model, "own")) @ model["mixing"]


def _pools(model: Arrays, rank: str) -> Pools:
    return Pools.from_arrays(section(rank, model), len(model["keys"]))


def _weights(model: Arrays, source: str) -> Iterator[Array]:
    """A block's features by traits, a batch of traits at a time. The traits have yet to correct one another."""
    batches = section(source, section("weights", model))
    return (np.asarray(batches[str(number)]) for number in range(len(batches)))


def _weighed(features: csr_array, model: Arrays, source: str) -> Array:
    return np.hstack([features @ weights for weights in _weights(model, source)])


def _ancestors(model: Arrays, lineage: Array) -> csr_array:
    """Species by the model's taxa, and a last column that serves as the intercept."""
    taxa = model["taxa"]
    ranks = zip(lineage.T, np.sqrt(_RANK_VARIANCES), strict=True)
    found = sum(membership(find(taxa, keys), len(taxa)) * scale for keys, scale in ranks)
    return hstack([found, csr_array(np.ones((len(lineage), 1), np.float32))], "csr")


def _name_weights(model: Arrays, traits: list[str]) -> Array:
    """Features by traits: for a text that spells out the trait's name, and against one that negates it."""
    weights = np.zeros((len(model["keys"]), len(traits)), np.float32)
    for trait, name in enumerate(traits):
        for keys, sign in zip(name_pieces(name), (1, -1), strict=True):
            found = np.setdiff1d(find(model["keys"], keys), [-1])
            weights[found, trait] = sign * model["idf"][found]
    return 10 * weights / np.linalg.norm(weights, axis=0).clip(min=1)
