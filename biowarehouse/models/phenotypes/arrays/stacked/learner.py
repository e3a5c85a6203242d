"""Fit the stages of the `phenotype` model in order, and score species with them."""

import sys
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.sparse import csr_array, eye_array

from biowarehouse.models.phenotypes.arrays.bags import scale_rows
from biowarehouse.models.phenotypes.arrays.deferred import BatchedWeights, spill
from biowarehouse.models.phenotypes.arrays.folds import UNKNOWN, has_label, only
from biowarehouse.models.phenotypes.arrays.learner import Learner, Scores, Training
from biowarehouse.models.phenotypes.arrays.species import Array, Species
from biowarehouse.models.phenotypes.arrays.stacked.constants import StackedConstants
from biowarehouse.models.phenotypes.arrays.stacked.landmarks import fit_landmarks
from biowarehouse.models.phenotypes.arrays.stacked.lineage import LineageFeatures
from biowarehouse.models.phenotypes.arrays.stacked.linear import LINEAGE, OWN_TEXT, Block, solve
from biowarehouse.models.phenotypes.arrays.stacked.name_similarity import name_weights
from biowarehouse.models.phenotypes.arrays.stacked.pools import Pools
from biowarehouse.models.phenotypes.arrays.stacked.stacking import Signals, fit_stacking
from biowarehouse.models.phenotypes.arrays.stacked.state import RelativesState, StackedState
from biowarehouse.models.phenotypes.arrays.stacked.terms import Vocabulary, read_terms
from biowarehouse.models.phenotypes.arrays.stacked.text_features import TextFeatures, fit_text_features
from biowarehouse.models.phenotypes.settings import PhenotypeSettings


@dataclass(frozen=True)
class _Features:
    """The result of stages 1 and 2. The blocks have a row for each labelled species."""

    blocks: dict[str, Block]
    text: TextFeatures
    pools: dict[str, Pools] = field(default_factory=dict)
    lineage: LineageFeatures | None = None


@dataclass(frozen=True)
class Stacked(Learner[StackedState]):
    settings: PhenotypeSettings
    constants: StackedConstants = field(default_factory=StackedConstants)
    state_type = StackedState
    traits_per_part = sys.maxsize  # Stacking and the landmarks learn from all of them together.
    bytes_per_term = 300

    @property
    def uses_relatives(self) -> bool:  # type: ignore[override]
        return self.settings.taxonomy

    @property
    def pools_texts(self) -> bool:  # type: ignore[override]
        return self.uses_relatives

    def prepare(self, species: Species[list[str]]) -> Species[Vocabulary]:
        return read_terms(species, self.constants)

    def fit(self, training: Training) -> tuple[StackedState, Array]:
        is_labelled = has_label(training.labels)
        features = self._fit_features(training.species, is_labelled)

        # Stages 4 and 5 learn from the inner folds, so only the labels that were held out in one of them count.
        signals = self._held_out_signals(training, features)
        labels = only(training.labels, training.folds >= 0)[is_labelled]
        is_held_out = labels != UNKNOWN
        coefficients = fit_stacking(signals, labels, self.constants)
        signals.multiply(coefficients)
        scores = sum(signals.arrays(), np.zeros(labels.shape))

        weights = self._final_weights(training, features, coefficients)
        relatives = None
        if features.lineage:
            profiles = scores - signals.linear[OWN_TEXT] - signals.name_similarity[OWN_TEXT]
            landmarks, scores = fit_landmarks(profiles, scores, labels, self.constants)
            from_relatives = profiles + landmarks.correction(profiles)
            relatives = RelativesState(
                pooled_species=training.species.tax_ids[training.species.has_text],
                pools=features.pools,
                pool_weights={rank: weights[rank] for rank in features.pools},
                lineage=features.lineage,
                lineage_weights=weights[LINEAGE],
                landmarks=landmarks,
                typical=(from_relatives * is_held_out).sum(axis=0) / is_held_out.sum(axis=0).clip(min=1),
            )
        held_out = training.no_scores()
        held_out[is_labelled] = np.where(is_held_out, scores, np.nan)
        return StackedState(features.text, weights[OWN_TEXT], relatives), held_out

    def _fit_features(self, species: Species[Vocabulary], is_labelled: Array) -> _Features:
        text, vectors = fit_text_features(species, self.constants)
        identity = eye_array(is_labelled.sum(), dtype=np.float32, format="csr")
        blocks = {OWN_TEXT: Block(identity, vectors[is_labelled].tocsc())}
        if not self.uses_relatives:
            return _Features(blocks, text)
        pools = {}
        for rank, variance in self.constants.pool_variances.items():
            pools[rank] = Pools.of(species.taxon_at(rank), vectors)
            members, pooled_vectors = pools[rank].vectors(species.taxon_at(rank)[is_labelled])
            blocks[rank] = Block(members, pooled_vectors.tocsc(), variance)
        lineage = LineageFeatures.fit(species.lineage[is_labelled], self.constants)
        blocks[LINEAGE] = Block(identity, lineage.vectors(species.lineage[is_labelled]).tocsc(), is_text=False)
        return _Features(blocks, text, pools, lineage)

    def _held_out_signals(self, training: Training, features: _Features) -> Signals:
        """Each labelled species' signals, from models that did not see the labels of its inner fold."""
        blocks, is_labelled = features.blocks, has_label(training.labels)
        shape = (is_labelled.sum(), len(training.traits))
        linear = {name: np.zeros(shape, np.float32) for name in blocks}
        similarity = {name: np.zeros(shape, np.float32) for name, block in blocks.items() if block.is_text}
        for batch in self._trait_batches(training):
            of_names = name_weights(features.text, training.traits[batch], self.constants)
            for name, values in similarity.items():
                values[:, batch] = blocks[name].members @ (blocks[name].features @ of_names)
            for labels, in_fold in training.splits():
                rows = in_fold[is_labelled]
                for name, part in solve(blocks, labels[is_labelled, batch], self.constants).parts().items():
                    linear[name][rows, batch] = part[rows]
        return Signals(linear, similarity)

    def _final_weights(self, training: Training, features: _Features, stacking: Signals) -> dict[str, BatchedWeights]:
        """Each block's weights, from a linear model of all the labels, combined by stacking's coefficients."""
        labels, batches = training.labels[has_label(training.labels)], self._trait_batches(training)
        by_block = {name: BatchedWeights([]) for name in features.blocks}
        for batch in batches:
            of_names = name_weights(features.text, training.traits[batch], self.constants)
            for name, linear in solve(features.blocks, labels[:, batch], self.constants).weights():
                weights = linear * stacking.linear[name][batch]
                if name in stacking.name_similarity:
                    weights += of_names * stacking.name_similarity[name][batch]
                weights = weights.astype(np.float32)
                by_block[name].batches.append(spill(weights) if len(batches) > 1 else weights)
        return by_block

    def _trait_batches(self, training: Training) -> list[slice]:
        size = self.constants.traits_per_batch
        return [slice(first, first + size) for first in range(0, len(training.traits), size)]

    def pooled_species(self, state: StackedState) -> Array:
        return state.relatives.pooled_species if state.relatives else super().pooled_species(state)

    def pool(self, state: StackedState, others: Species[Vocabulary]) -> StackedState:
        if not (relatives := state.relatives):
            return state
        new = others.take(others.has_text & ~np.isin(others.tax_ids, relatives.pooled_species))
        vectors = state.text.vectors(new)
        pools = {rank: known + Pools.of(new.taxon_at(rank), vectors) for rank, known in relatives.pools.items()}
        pooled_species = np.union1d(relatives.pooled_species, new.tax_ids)
        return replace(state, relatives=replace(relatives, pooled_species=pooled_species, pools=pools))

    def score(self, state: StackedState, species: Species[Vocabulary]) -> Scores:
        vectors = state.text.vectors(species)
        from_text = state.text_weights.score(vectors)
        if not state.relatives:
            return Scores(from_text)
        from_relatives = _score_relatives(state.relatives, species, vectors)
        return Scores(from_text + from_relatives, from_relatives - state.relatives.typical)

    def explain(self, state: StackedState, species: Species[Vocabulary], typical: Array) -> Array:
        return state.text.vectoriser(species.lexicon).sentence_shares(species, state.text_weights)


def _score_relatives(relatives: RelativesState, species: Species[Vocabulary], vectors: csr_array) -> Array:
    profiles = relatives.lineage_weights.score(relatives.lineage.vectors(species.lineage))
    not_yet_pooled = scale_rows(vectors, ~np.isin(species.tax_ids, relatives.pooled_species))
    for rank, pools in relatives.pools.items():
        members, pooled_vectors = pools.vectors(species.taxon_at(rank), not_yet_pooled)
        profiles += members @ relatives.pool_weights[rank].score(pooled_vectors)
    return profiles + relatives.landmarks.correction(profiles)
