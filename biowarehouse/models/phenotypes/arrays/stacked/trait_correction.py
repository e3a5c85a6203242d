"""Stage 5: correct each trait's log odds by those of all traits. A marine species is unlikely to be from soil."""

import numpy as np

from biowarehouse.models.phenotypes.arrays.folds import Labels, has_label
from biowarehouse.models.phenotypes.arrays.species import Array
from biowarehouse.models.phenotypes.arrays.stacked.constants import StackedConstants
from biowarehouse.models.phenotypes.arrays.stacked.correction import fit_correction, mean_and_spread


def fit_trait_correction(scores: Array, labels: Labels, constants: StackedConstants) -> tuple[Array, Array]:
    """The matrix to multiply scores by, and these scores corrected as if each label had been left out."""
    mean, spread = mean_and_spread(scores, labels)
    standardised = ((scores - mean) / spread)[has_label(labels)].astype(np.float64)
    # If all principal components are kept, they only rotate the scores, and an L2 penalty ignores rotation.
    _, directions = np.linalg.eigh(standardised.T @ standardised)
    components = directions[:, -constants.max_components :] / spread[:, None]
    coefficients, corrected = fit_correction(scores, scores @ components, labels, constants.correction_penalty)
    return np.eye(labels.shape[1]) + components @ coefficients, corrected
