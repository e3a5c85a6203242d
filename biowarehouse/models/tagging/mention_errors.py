"""Rows of `mention_errors`."""

from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator

import pyarrow as pa

from biowarehouse.formats.annotated import SPANS, Annotated, Mention
from biowarehouse.models.tagging.arrays.iob import Tokens
from biowarehouse.models.tagging.arrays.span_scores import Pair

_SIDE = {"concept_id": pa.string(), "text": pa.string(), "spans": SPANS}
_ERRORS = pa.struct(
    dict.fromkeys(("run", "annotation_set", "doc_id"), pa.string())
    | {"sentence": pa.int32(), "error": pa.string()}
    | {f"{side}_{name}": kind for side in ("gold", "predicted") for name, kind in _SIDE.items()}
    | {"similarity": pa.float64(), "seen_in_training": pa.bool_(), "context": pa.string()}
)


def error_table(
    run: str,
    subject: str,
    documents: Iterable[tuple[tuple[Annotated, Tokens], list[Pair]]],
    seen: Container[str] | None,
) -> pa.Table:
    rows = [(run, subject, *row) for document, pairs in documents for row in _errors(*document, pairs, seen)]
    return pa.Table.from_struct_array(pa.array(rows, _ERRORS))


def _errors(
    text: Annotated, tokens: Tokens, pairs: list[Pair], seen: Container[str] | None
) -> Iterator[tuple[object, ...]]:
    def described(mention: Mention | None) -> tuple[object, ...]:
        return (mention.concept_id, text.covered(mention.spans), mention.spans) if mention else (None,) * 3

    sentences = [(tokens.starts[first], tokens.ends[last - 1]) for first, last in tokens.sentences()]
    for gold, predicted, similarity in pairs:
        if gold != predicted and (mention := gold or predicted):
            sentence = max(bisect_right(sentences, mention.spans[0][0], key=lambda span: span[0]) - 1, 0)
            yield (
                text.doc_id,
                sentence,
                _kind(gold, predicted),
                *described(gold),
                *described(predicted),
                similarity,
                None if seen is None else mention.concept_id in seen,
                text.covered(tuple(sentences[sentence : sentence + 1])),
            )


def _kind(gold: Mention | None, predicted: Mention | None) -> str:
    if gold is None or predicted is None:
        return "missed" if gold else "spurious"
    wrong = {"span": gold.spans != predicted.spans, "concept": gold.concept_id != predicted.concept_id}
    return f"wrong {' and '.join(what for what, differs in wrong.items() if differs)}"
