"""The kernel that evaluates every model's trees. The forest's and the tagger's tests compare it with their peers."""

import numpy as np
import pytest

from biowarehouse.models.trees import Trees

# A stump on feature 1, then a tree that is a single leaf.
TREES = Trees(
    roots=np.array([0, 3]),
    left=np.array([1, 1, 2, 3], np.uint32),
    feature=np.array([1, 0, 0, 0], np.uint32),
    threshold=np.array([0.5, np.inf, np.inf, np.inf]),
    value=np.array([0.0, 1, 2, 10]),
)
ROWS = np.tile(np.array([[9, 0.5], [np.inf, 0.6], [np.nan, np.nan]], np.float32), (50, 1))


def test_a_row_goes_right_only_above_the_threshold():
    assert TREES.sum_leaves(ROWS).tolist() == [11, 12, 11] * 50


@pytest.mark.parametrize(
    "damage",
    [
        {"roots": np.array([0, 4])},
        {"left": np.array([3, 1, 2, 3], np.uint32)},
        {"left": np.array([1, 0, 2, 3], np.uint32)},
        {"feature": np.array([2, 0, 0, 0], np.uint32)},
        {"threshold": np.zeros(4)},
        {"value": np.zeros(3)},
    ],
)
def test_trees_that_would_read_outside_their_arrays_are_refused(damage):
    with pytest.raises(ValueError, match="tree"):
        TREES._replace(**damage).sum_leaves(ROWS)
