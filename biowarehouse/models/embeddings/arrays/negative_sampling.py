"""The word2vec kernel: skip-gram and CBOW with negative sampling, over one chunk of a corpus.

The unit of work is a small matrix product: a few input rows against a *group* of six output rows, which
is what sixteen SIMD registers hold. A position's first group starts with its target term; the other
places hold negative samples, and any left over are given a step size of zero.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from biowarehouse.models.embeddings.arrays import simd
from biowarehouse.models.embeddings.arrays.corpus import SENTENCE_END
from biowarehouse.models.embeddings.arrays.sampling import draw, draw_below, draw_weighted
from biowarehouse.models.embeddings.arrays.simd import FLOAT_BYTES, LANES, VECTOR_BYTES, inlined, kernel

GROUP = 6
_LANE_OFFSETS = tuple(range(0, GROUP * FLOAT_BYTES, FLOAT_BYTES))
_ZEROS = (0.0,) * GROUP

# How many inputs' gradients are summed before the outputs are updated. Many more would overshoot in wide windows.
_BATCH = 10
# Ends a list of row addresses. LLVM would unroll a counted loop over one, and run out of registers.
_END = 0


class Model(NamedTuple):
    """The weights, which threads update without locks (Hogwild), and the settings that the kernel reads."""

    inputs: NDArray[np.float32]
    outputs: NDArray[np.float32]
    row_bytes: int
    keep_below: NDArray[np.int64]  # An occurrence survives subsampling if a random draw is below this.
    noise: NDArray[np.uint32]  # The alias table of negative samples.
    window: int
    negative: int
    cbow: bool
    positions_per_draw: int  # How many positions in a row share their negative samples.
    measure_every: int  # The loss is measured at one position in this many.


@inlined
def _subsample(ids: Any, first: int, last: int, keep_below: Any, state: Any) -> Any:
    """Drop frequent terms at random, in place. Return the rest, where `first:last` went, and the state."""
    kept = kept_first = kept_last = 0
    for place in range(len(ids)):
        term = ids[place]
        state, bits = draw(state)
        ids[kept] = term
        kept += term == SENTENCE_END or bits < keep_below[term]
        if place < first:
            kept_first = kept
        if place < last:
            kept_last = kept
    return ids[:kept], kept_first, kept_last, state


@inlined
def _draw_negatives(model: Any, draws: int, places: int, state: Any) -> Any:
    """Rows of negative samples, with column 0 left for the target. Drawing ahead lets the kernel prefetch them."""
    terms = np.empty((draws, places), np.int32)
    for row in range(draws):
        for place in range(1, model.negative + 1):
            state, terms[row, place] = draw_weighted(state, model.noise)
        for place in range(model.negative + 1, places):
            terms[row, place] = terms[row, model.negative]
    return terms, state


@inlined
def _group_rows(outputs: Any, terms: Any, row: int, start: int, target: int) -> Any:
    """The addresses of the group of output rows from `terms[row, start]` on."""
    return (
        simd.row_address(outputs, target if start == 0 else terms[row, start]),
        simd.row_address(outputs, terms[row, start + 1]),
        simd.row_address(outputs, terms[row, start + 2]),
        simd.row_address(outputs, terms[row, start + 3]),
        simd.row_address(outputs, terms[row, start + 4]),
        simd.row_address(outputs, terms[row, start + 5]),
    )


@inlined
def _sigmoid(x: Any) -> Any:
    """The logistic function to within 0.001, from the [5/4] Padé approximant of tanh(x / 2)."""
    square = simd.multiply(x, x)
    numerator = simd.multiply_add(simd.add(square, 420.0), square, 15120.0)
    denominator = simd.multiply_add(simd.multiply_add(square, 60.0, 6720.0), square, 60480.0)
    return simd.clip(simd.add(simd.divide(simd.multiply(x, numerator), denominator), 0.5), 0.0, 1.0)


@inlined
def _scores(source: int, group: Any, row_bytes: int) -> Any:
    """The dot products of one row with a group's rows."""
    sums = simd.splat(_ZEROS)
    for offset in range(0, row_bytes, VECTOR_BYTES):
        sums = simd.multiply_add(simd.load(group, offset), simd.load(source, offset), sums)
    return simd.totals(sums)


@inlined
def _loss(scores: Any, labels: Any, rates: Any) -> float:
    total = 0.0
    for place in range(GROUP):
        if simd.lane(rates, place) != 0:
            signed_score = simd.lane(scores, place) * (1.0 - 2.0 * simd.lane(labels, place))
            total += max(signed_score, 0.0) + math.log1p(math.exp(-abs(signed_score)))
    return total


@inlined
def _update_rows(sources: Any, shift: int, steps: int, group: Any, upcoming: Any, row_bytes: int) -> None:
    """Take one gradient step for a group's output rows, and one for the input rows at `sources`.

    An input's update is added `shift` bytes past its row. `steps` is the address of a vector for each source, which has
    the error times the learning rate for each row of the group.
    """
    for offset in range(0, row_bytes, VECTOR_BYTES):
        # Spread through the arithmetic, these cost little; in one burst they would stall it.
        simd.prefetch(upcoming, offset)
        outputs = simd.load(group, offset)
        changes = simd.splat(_ZEROS)
        index = 0
        while sources[index] != _END:
            source = sources[index]
            step = simd.load_splat(steps + index * VECTOR_BYTES, _LANE_OFFSETS)
            changes = simd.multiply_add(step, simd.load(source, offset), changes)
            simd.store(source + shift, offset, simd.combine(step, outputs, simd.load(source + shift, offset)))
            index += 1
        simd.add_to(group, offset, changes)


@inlined
def _average(rows: Any, count: int, mean: int, error: int, row_bytes: int) -> None:
    """Write the mean of the `count` rows at `mean`, and zeros at `error`."""
    for offset in range(0, row_bytes, VECTOR_BYTES):
        total = simd.splat(0.0)
        index = 0
        while rows[index] != _END:
            total = simd.add(total, simd.load(rows[index], offset))
            index += 1
        simd.store(mean, offset, simd.multiply(total, 1.0 / count))
        simd.store(error, offset, 0.0)


@inlined
def _add_to_each(rows: Any, error: int, row_bytes: int) -> None:
    """Add the row at `error` to each of the rows."""
    for offset in range(0, row_bytes, VECTOR_BYTES):
        change = simd.load(error, offset)
        index = 0
        while rows[index] != _END:
            simd.add_to(rows[index], offset, change)
            index += 1


@kernel
def train_chunk(
    model: Model,
    ids: NDArray[np.int32],
    first: int,
    last: int,
    first_rate: float,
    last_rate: float,
    state: np.uint64,
    scratch: NDArray[np.float32],
) -> tuple[float, int]:
    """Train on `ids[first:last]`. The ids around those are only context, and all are overwritten.

    `scratch` is from `new_scratch`. Return the summed loss of the predictions measured, and their number.
    """
    inputs, outputs, row_bytes, window = model.inputs, model.outputs, model.row_bytes, model.window
    ids, first, last, state = _subsample(ids, first, last, model.keep_below, state)
    places = (model.negative // GROUP + 1) * GROUP
    terms, state = _draw_negatives(model, (last - first) // model.positions_per_draw + 2, places, state)
    mean, error, steps = (
        simd.row_address(scratch, 0),
        simd.row_address(scratch, 1),
        simd.row_address(scratch, 2),
    )
    context, sources = np.empty(2 * window + 1, np.intp), np.empty(_BATCH + 1, np.intp)
    # Skip-gram predicts from each context row and updates it. CBOW predicts from the mean, and sums updates in `error`.
    shift = error - mean if model.cbow else 0
    place_rates = np.zeros(LANES, np.float32)
    slope = (last_rate - first_rate) / max(last - first, 1)
    loss, measured, until_measured = 0.0, 0, 0
    current, uses = 0, 0
    sentence_start = sentence_stop = 0

    for position in range(last):
        target = ids[position]
        if target == SENTENCE_END:
            continue
        if position >= sentence_stop:
            sentence_start = sentence_stop = position
            while sentence_stop < len(ids) and ids[sentence_stop] != SENTENCE_END:
                sentence_stop += 1
        if position < first or sentence_stop - sentence_start == 1:
            continue

        next_input = simd.row_address(inputs, ids[min(position + window + 1, len(ids) - 1)])
        state, reach = draw_below(state, window)
        left = max(position - reach - 1, sentence_start)
        count = min(position + reach + 2, sentence_stop) - left - 1
        for index in range(count):
            context[index] = simd.row_address(inputs, ids[left + index + (left + index >= position)])
        context[count] = _END
        if model.cbow:
            _average(context, count, mean, error, row_bytes)
        predictions = 1 if model.cbow else count

        rate = first_rate + slope * (position - first)
        next_target = ids[min(position + 1, len(ids) - 1)]
        for batch in range(0, predictions, _BATCH):
            in_batch = min(predictions - batch, _BATCH)
            sources[in_batch] = _END
            for group_start in range(0, places, GROUP):
                group = _group_rows(outputs, terms, current, group_start, target)
                upcoming = (*_group_rows(outputs, terms, current + 1, group_start, next_target), next_input)
                for lane in range(GROUP):
                    place = group_start + lane
                    is_trained = (place == 0) | ((place <= model.negative) & (terms[current, place] != target))
                    place_rates[lane] = rate * is_trained
                rates = simd.load(np.intp(place_rates.ctypes.data), 0)
                labels = simd.pack((1.0 if group_start == 0 else 0.0,))
                for index in range(in_batch):
                    sources[index] = source = mean if model.cbow else context[batch + index]
                    scores = _scores(source, group, row_bytes)
                    errors = simd.multiply_add(_sigmoid(scores), -1.0, labels)
                    simd.store(steps, index * VECTOR_BYTES, simd.multiply(errors, rates))
                    if until_measured == 0:
                        loss += _loss(scores, labels, rates)
                _update_rows(sources, shift, steps, group, upcoming, row_bytes)
        if model.cbow:
            _add_to_each(context, error, row_bytes)

        if until_measured == 0:
            measured += predictions
            until_measured = model.measure_every
        until_measured -= 1
        uses += 1
        if uses == model.positions_per_draw:
            current, uses = current + 1, 0
    return loss, measured


def new_scratch(model: Model) -> NDArray[np.float32]:
    """Working memory for one call of `train_chunk`."""
    return simd.aligned_rows(3, max(model.row_bytes, _BATCH * VECTOR_BYTES))
