"""Which documents or passages meet a query's condition, and which of its words count towards their scores."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from biowarehouse.query.search.index import Index, Occurrences
from biowarehouse.query.search.segments import Array
from biowarehouse.query.search.syntax import Chain, Field, Node, Words, plain_words

FieldLookup = Callable[[Field], tuple[list[str], Array]]
"""Gives any leading words that are not part of the field's value, and the sorted records that have that value."""


@dataclass(frozen=True)
class Matcher:
    """With `by_passage`, untagged words must be in the passage itself. Any other condition is on its document."""

    index: Index
    find: Callable[[Words], Occurrences]
    look_up: FieldLookup
    by_passage: bool

    def matches(self, node: Node) -> Array:
        """A boolean for each document, or for each passage."""
        if isinstance(node, Words):
            if self.by_passage and node.tag == "tw":
                return _flags(self.index.passages_of(self.find(node)), len(self.index.document_of))
            return self._spread(_flags(self.find(node).documents, len(self.index.records)))
        if isinstance(node, Field):
            words, records = self.look_up(node)
            result, steps = self._spread(self.index.has_record(records)), [("AND", each) for each in plain_words(words)]
        else:
            result, steps = self._spread(np.ones(len(self.index.records), bool)), list(node.steps)  # type: ignore[arg-type]
        for operator, operand in steps:
            if operator == "OR":
                result |= self.matches(operand)
            else:
                result &= self.matches(operand) if operator == "AND" else ~self.matches(operand)
        return result

    def wanted_words(self, node: Node, *, is_negated: bool = False) -> Iterator[Words]:
        """Those that are not under NOT, in the order of the query."""
        if isinstance(node, Chain):
            for operator, operand in node.steps:
                yield from self.wanted_words(operand, is_negated=is_negated != (operator == "NOT"))
        elif not is_negated:
            yield from [node] if isinstance(node, Words) else plain_words(self.look_up(node)[0])

    def _spread(self, of_documents: Array) -> Array:
        return of_documents[self.index.document_of] if self.by_passage else of_documents


def _flags(numbers: Array, count: int) -> Array:
    flags = np.zeros(count, bool)
    flags[numbers] = True
    return flags
