"""The `phenotype` model: a species' text, its relatives' texts and its lineage, in one linear model.

Stacking then weighs those parts, the relatives' labels, and how much each text resembles the trait's name, and lets
traits correct each other. Only the relatives' part is not linear, so the text's divides exactly among the sentences.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, eye_array, hstack

from biowarehouse.phenotypes import taxonomy
from biowarehouse.phenotypes.bags import Weighting, fit_idf, row_lengths, scale_rows
from biowarehouse.phenotypes.folds import UNKNOWN, only
from biowarehouse.phenotypes.joint import Block, solve
from biowarehouse.phenotypes.learner import Learner, Scores, Training, section, within
from biowarehouse.phenotypes.settings import PhenotypeSettings
from biowarehouse.phenotypes.species import RANKS, Array, Arrays, Species, find, membership
from biowarehouse.phenotypes.stacking import borrow, fit_landmarks, near_landmarks, stack
from biowarehouse.phenotypes.terms import Vocabulary, name_pieces, read_terms

_KIND_WEIGHTS = np.array([1.3, 1.0, 1.0], np.float32)  # Of words, pairs and pieces.
_MOST_FEATURES, _MOST_IN_A_TEXT = 1 << 18, 4000
_PIVOT = 0.7  # 1 would give every text the same length, though a long one says more.
_VERSION = 2  # A model without one has other pieces, and neither orders nor landmarks.
_KIN = {"genus": 0.5, "family": 0.2, "order": 0.15}  # Whose texts are pooled, and the pool's variance.
_RANK_VARIANCES = np.array([0.033, 0.033, 0.067, 0.067, 0.1], np.float32)


class _Damped(Weighting):
    """A repeated feature counts by its logarithm, and a long text keeps only its heaviest features."""

    def __init__(self, model: Arrays, lexicon: Vocabulary) -> None:
        super().__init__(model, lexicon.features if "version" in model else lexicon.former_features)
        self._unit = model["unit"]

    def weigh(self, counts: csr_array) -> csr_array:
        counts.data = np.log(counts.data).clip(min=1) * self._idf[counts.indices]
        for row in np.flatnonzero(np.diff(counts.indptr) > _MOST_IN_A_TEXT):
            values = counts.data[counts.indptr[row] : counts.indptr[row + 1]]
            values[np.argpartition(values, -_MOST_IN_A_TEXT)[:-_MOST_IN_A_TEXT]] = 0
        counts.eliminate_zeros()
        return scale_rows(counts, row_lengths(counts) ** -_PIVOT / self._unit)


@dataclass(frozen=True)
class Phenotype(Learner):
    settings: PhenotypeSettings
    traits_at_once = 64
    bytes_a_term = 300

    @property
    def uses_relatives(self) -> bool:  # type: ignore[override]
        return self.settings.taxonomy == "yes"

    def prepare(self, species: Species[list[str]]) -> Species[Vocabulary]:
        return read_terms(species)

    def fit(self, training: Training) -> tuple[Arrays, Array]:
        model, blocks = self._blocks(training)
        rows = (training.labels != UNKNOWN).any(axis=1)
        names = _name_weights(model, training.traits)
        texts = [block for block in blocks if block.is_screened]
        hints = [block.members @ (block.features @ names) for block in texts]
        if self.uses_relatives:
            hints.append(np.nan_to_num(taxonomy.held_out_relatives(training)[0][rows]))

        parts = np.zeros((rows.sum(), len(training.traits), len(blocks)), np.float32)
        for labels, tested in training.splits():
            here = np.searchsorted(np.flatnonzero(rows), tested[rows[tested]])
            parts[here] = solve(blocks, labels[rows]).parts()[here]
        tested_labels = only(training.labels, training.folds >= 0)[rows]
        signals = np.dstack([parts, *hints])
        trust = stack(parts, signals[..., len(blocks) :], tested_labels)
        signals *= trust
        mixing, scores = borrow(signals.sum(axis=2), tested_labels)
        is_tested = tested_labels != UNKNOWN

        weights = solve(blocks, training.labels[rows]).weights()
        for i, (source, fitted) in enumerate(zip(["own", *_KIN, "lineage"], weights, strict=False)):
            found = fitted * trust[:, i] + (names * trust[:, len(blocks) + i] if i < len(texts) else 0)
            model[f"weights.{source}"] = (found @ mixing).astype(np.float32)
        if self.uses_relatives:
            from_relatives = np.delete(signals, [0, len(blocks)], axis=2).sum(axis=2) @ mixing
            landmarks, scores = fit_landmarks(from_relatives, scores, tested_labels)
            from_relatives += near_landmarks(landmarks, from_relatives)
            typical = (from_relatives * is_tested).sum(axis=0) / is_tested.sum(axis=0).clip(min=1)
            model |= taxonomy.remember(training) | within("landmarks", landmarks)
            model |= {"weights.labels": trust[:, -1:] * mixing, "typical": typical}
        held_out = training.no_scores()
        held_out[rows] = np.where(is_tested, scores, np.nan)
        return model, held_out

    def _blocks(self, training: Training) -> tuple[Arrays, list[Block]]:
        """The labelled species' features, and what it takes to make the same features for others."""
        species, rows = training.species, (training.labels != UNKNOWN).any(axis=1)
        model = fit_idf(replace(species, lexicon=species.lexicon.features), fewest=2, most_features=_MOST_FEATURES)
        model |= {"unit": np.array(1.0), "version": np.array(_VERSION)}
        model["idf"] *= _KIND_WEIGHTS[model["keys"] % 4]
        vectors = _Damped(model, species.lexicon).vectors(species)
        model["unit"] = np.array(np.median(row_lengths(vectors)[species.has_text]))
        vectors.data /= model["unit"]
        themselves = eye_array(rows.sum(), dtype=np.float32, format="csr")
        blocks = [Block(themselves, vectors[rows].tocsc(), 1.0)]
        if self.uses_relatives:
            for name, variance in _KIN.items():
                rank = RANKS.index(name)
                taxa, sums = _sum_by_taxon(species.lineage[:, rank], vectors)
                model |= within(name, {"taxa": taxa, "data": sums.data, "indices": sums.indices, "starts": sums.indptr})
                labelled = np.setdiff1d(species.lineage[rows, rank], [0])
                members = membership(find(labelled, species.lineage[rows, rank]), len(labelled))
                blocks.append(Block(members, _profiles(sums[find(taxa, labelled)]).tocsc(), variance))
            model |= {"pooled": species.tax_ids[species.has_text], "taxa": np.setdiff1d(species.lineage[rows], [0])}
            blocks.append(Block(themselves, _ancestors(model, species.lineage[rows]).tocsc(), 1.0, is_screened=False))
        return model, blocks

    def score(self, model: Arrays, species: Species[Vocabulary]) -> Scores:
        vectors, weights = _Damped(model, species.lexicon).vectors(species), section("weights", model)
        from_text = vectors @ weights["own"]
        if not self.uses_relatives:
            return Scores(from_text)
        found = taxonomy.recall(model, species).log_odds @ weights["labels"]
        found += _ancestors(model, species.lineage) @ weights["lineage"]
        is_new = ~np.isin(species.tax_ids, model["pooled"])
        for name in filter(weights.__contains__, _KIN):
            pool, own_taxa = section(name, model), species.lineage[:, RANKS.index(name)]
            taxa, sums = _sum_by_taxon(own_taxa, scale_rows(vectors, is_new))
            known = csr_array((pool["data"], pool["indices"], pool["starts"]), (len(pool["taxa"]), sums.shape[1]))
            known.check_format()
            sums += membership(find(pool["taxa"], taxa), known.shape[0]) @ known
            found += membership(find(taxa, own_taxa), len(taxa)) @ (_profiles(sums) @ weights[name])
        if landmarks := section("landmarks", model):
            found += near_landmarks(landmarks, found)
        return Scores(from_text + found, found - model["typical"])

    def explain(self, model: Arrays, species: Species[Vocabulary], typical: Array) -> Array:
        return _Damped(model, species.lexicon).sentence_shares(species, model["weights.own"])


def _sum_by_taxon(taxon_of: Array, vectors: csr_array) -> tuple[Array, csr_array]:
    """The taxa, and for each the sum of its species' texts, scaled to unit length."""
    taxa = np.setdiff1d(taxon_of, [0])
    members = scale_rows(membership(find(taxa, taxon_of), len(taxa)), 1 / row_lengths(vectors))
    return taxa, members.T.tocsr() @ vectors


def _profiles(sums: csr_array) -> csr_array:
    """The root keeps what every text repeats, such as the genus's name, from hiding what only one says."""
    roots = sums.sqrt()
    return scale_rows(roots, 1 / row_lengths(roots))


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
