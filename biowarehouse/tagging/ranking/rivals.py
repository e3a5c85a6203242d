"""A candidate among the others: what the second ranker knows, and which candidates become mentions."""

import numpy as np

from biowarehouse.tagging.matching.found import MOST_PIECES
from biowarehouse.tagging.matching.hashes import Array, Ints, Table, kernel, mixed
from biowarehouse.tagging.matching.morphology import CONTENT
from biowarehouse.tagging.ranking.candidates import Candidates
from biowarehouse.tagging.ranking.lexicon import Lexicon

_SAME, _INSIDE, _AROUND, _ACROSS, _APART = range(5)


def among_rivals(c: Candidates, chance: Array, lexicon: Lexicon) -> Array:
    """Features from the first ranker's chances for overlapping candidates, and from the rest of the document."""
    # Documents are moved apart, so that no score depends on which come together in a batch.
    rivals = _best_rivals(c["first"] + MOST_PIECES * c["document"], c["words"], c["concept"], chance)
    columns = [chance, *rivals, *(chance - best for best in rivals[:_APART])]
    document, concept = c["document"], c["concept"]
    for keys in (mixed(document, concept), mixed(document, concept, c["surface"]), mixed(document, c["bag"])):
        group = Table.of(keys).find(keys)
        size = np.bincount(group)[group]
        columns += [size, _best_of_others(group, np.arange(len(c)), chance), np.bincount(group, chance)[group] / size]
    for place in (document, c.pieces.sentence[c["first"]]):
        group = Table.of(keys := mixed(place, concept)).find(keys)
        columns.append(_best_of_others(group, c["bag"], chance))

    for place in (document, c.pieces.sentence[c["first"]]):
        group = Table.of(keys := mixed(place)).find(keys)
        columns.append((np.bincount(group, chance)[group] - chance) / np.bincount(group)[group])

    # Whether the words of the concept's name are around, though the candidate may lack them.
    words = lexicon["concept_words"][concept]
    content = np.flatnonzero(c.of_pieces["role"] == CONTENT)
    for place in (c.pieces.document, c.pieces.sentence):
        wanted = mixed(np.repeat(place[c["first"]], words.shape[1]), words.ravel())
        table = Table.of(wanted)
        counts = np.bincount(
            table.find(mixed(place[content], c.of_pieces["root"][content])) + 1, minlength=len(wanted) + 1
        )
        found = np.where(words != 0, counts[1:][table.find(wanted)].reshape(words.shape), 1000)
        columns += [found.min(axis=1), (found == 0).sum(axis=1)]
    return np.array(columns, np.float32).T


def choose(c: Candidates, chance: Array, threshold: float) -> Ints:
    """The likeliest first, each unless it is part of one already chosen or holds one. Returned in order."""
    likely = np.flatnonzero(chance >= threshold)
    order = np.argsort(-chance[likely], kind="stable")
    return likely[_unopposed(c["first"][likely], c["words"][likely], c["gap"][likely], order)]


@kernel
def _relation(first: int, words: int, other_first: int, other_words: int) -> int:
    """Where the other candidate lies."""
    shared = (
        other_words & words >> other_first - first
        if other_first >= first
        else words & other_words >> first - other_first
    )
    if not shared:
        return _APART
    if first == other_first and words == other_words:
        return _SAME
    if other_first >= first and shared == other_words:
        return _INSIDE
    return _AROUND if other_first <= first and shared == words else _ACROSS


@kernel
def _neighbours(first: Ints, i: int) -> tuple[int, int]:
    """The range of candidates that start near enough to overlap this one."""
    low = high = i
    while low and first[i] - first[low - 1] < MOST_PIECES:
        low -= 1
    while high < len(first) and first[high] - first[i] < MOST_PIECES:
        high += 1
    return low, high


@kernel
def _best_rivals(first: Ints, words: Ints, concept: Ints, chance: Array) -> Array:
    """A row for each relation, and again for rivals of the same concept: the best chance among them."""
    best = np.zeros((2 * (_APART + 1), len(first)), np.float32)
    for i in range(len(first)):
        low, high = _neighbours(first, i)
        for j in range(low, high):
            if j != i:
                relation = _relation(first[i], words[i], first[j], words[j])
                best[relation, i] = max(best[relation, i], chance[j])
                if concept[i] == concept[j]:
                    best[_APART + 1 + relation, i] = max(best[_APART + 1 + relation, i], chance[j])
    return best


@kernel
def _best_of_others(group: Ints, kind: Ints, chance: Array) -> Array:
    """The best chance in each candidate's group among those of another kind."""
    best, second, found = np.zeros((3, len(group)), np.float32)
    best_kind = np.full(len(group), -1, np.int64)
    for i, g in enumerate(group):
        if chance[i] > best[g]:
            best[g], best_kind[g] = chance[i], kind[i]
    for i, g in enumerate(group):
        if kind[i] != best_kind[g]:
            second[g] = max(second[g], chance[i])
    for i, g in enumerate(group):
        found[i] = second[g] if kind[i] == best_kind[g] else best[g]
    return found


@kernel
def _unopposed(first: Ints, words: Ints, gap: Ints, order: Ints) -> Array:
    is_chosen = np.zeros(len(first), np.bool_)
    for i in order:
        low, high = _neighbours(first, i)
        is_free = True
        for j in range(low, high):
            if is_chosen[j]:
                relation = _relation(first[i], words[i], first[j], words[j])
                # Coordinated mentions share words: "cell growth and division".
                is_free &= relation == _APART or (relation == _ACROSS and gap[i] + gap[j] > 0)
        is_chosen[i] = is_free
    return is_chosen
