"""Describe each wrong mention of an evaluation as a row of `mention_errors`."""

from bisect import bisect_right
from collections.abc import Container, Iterable, Iterator

import pyarrow as pa

from biowarehouse.formats.annotated import Annotated, Mention
from biowarehouse.models.tagging.arrays.iob import Tokens
from biowarehouse.models.tagging.arrays.scoring.spans import Pair
from biowarehouse.store.schema import arrow_schema


def error_table(
    annotation_set: str, documents: Iterable[tuple[tuple[Annotated, Tokens], list[Pair]]], seen: Container[str] | None
) -> pa.Table:
    """`seen` holds the concepts of the training annotations, if they are known."""
    errors = (error for document, pairs in documents for error in _errors(*document, pairs, seen))
    rows = [error | {"annotation_set": annotation_set} for error in errors]
    return pa.Table.from_pylist(rows, arrow_schema("mention_errors"))


def _errors(
    text: Annotated, tokens: Tokens, pairs: list[Pair], seen: Container[str] | None
) -> Iterator[dict[str, object]]:
    sentences = [(tokens.starts[first], tokens.ends[last - 1]) for first, last in tokens.sentences()]
    for gold, predicted, similarity in pairs:
        if gold != predicted and (mention := gold or predicted):
            sentence = max(bisect_right(sentences, mention.spans[0][0], key=lambda span: span[0]) - 1, 0)
            yield {
                "doc_id": text.doc_id,
                "sentence": sentence,
                "error": _kind(gold, predicted),
                **_mention_columns("gold", text, gold),
                **_mention_columns("predicted", text, predicted),
                "similarity": similarity,
                "seen_in_training": None if seen is None else mention.concept_id in seen,
                "context": text.covered(tuple(sentences[sentence : sentence + 1])),
            }


def _mention_columns(side: str, text: Annotated, mention: Mention | None) -> dict[str, object]:
    if mention is None:
        return {}
    concept_id, spans = mention
    return {f"{side}_concept_id": concept_id, f"{side}_text": text.covered(spans), f"{side}_spans": spans}


def _kind(gold: Mention | None, predicted: Mention | None) -> str:
    if gold is None or predicted is None:
        return "missed" if gold else "spurious"
    wrong = {"span": gold.spans != predicted.spans, "concept": gold.concept_id != predicted.concept_id}
    return f"wrong {' and '.join(what for what, differs in wrong.items() if differs)}"
