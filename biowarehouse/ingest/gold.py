"""One annotated document as rows: its text, its mentions, and their IOB tags."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from biowarehouse.formats import craft
from biowarehouse.formats.annotated import SPANS, Annotated
from biowarehouse.formats.documents import verbatim
from biowarehouse.ingest.tasks import Parsed
from biowarehouse.tagging import iob


def _fields(kind: pa.DataType, *names: str) -> list[tuple[str, pa.DataType]]:
    return [(name, kind) for name in names]


_KEY = _fields(pa.string(), "annotation_set", "doc_id")
_COUNTS = _fields(pa.int32(), "n_mentions", "iob_dropped", "iob_discontinuous", "iob_widened")
_ROWS = {
    "annotations": [*_KEY, *_fields(pa.string(), "concept_id", "text"), ("spans", SPANS)],
    "annotated_documents": [*_KEY, ("ontology", pa.string()), *_COUNTS],
    "inside_tags": [*_KEY, *_fields(pa.int32(), "sentence", "position"), ("tag", pa.string())],
    "pos_tags": [
        ("doc_id", pa.string()),
        *_fields(pa.int32(), "start_char", "end_char"),
        ("tag", pa.string()),
    ],
}


def parse_gold(
    doc_id: str, text: str, sets: Mapping[str, Annotated], ontologies: Mapping[str, str], conllu: str = ""
) -> Parsed:
    """Each line of the text is a passage. Mentions whose offsets do not match are reported, and left out."""
    record = verbatim(doc_id, text, breaks=r"\n+")
    (tokens,) = iob.tokenise([([passage[3] for passage in record.passages], record.starts)])
    places = [(number, i) for number, (first, last) in enumerate(tokens.sentences()) for i in range(last - first)]
    rows: dict[str, list[Any]] = defaultdict(list)
    problems = []
    for name, annotated in sets.items():
        mentions = sorted(set(annotated.mentions), key=lambda mention: (mention.spans, mention.concept_id))
        tags, lost = iob.encode(tokens, mentions)
        losses = (lost["overlapping"] + lost["no token"], lost["discontinuous"], lost["part of a token"])
        rows["annotations"] += [(name, doc_id, concept, annotated.covered(spans), spans) for concept, spans in mentions]
        rows["annotated_documents"].append((name, doc_id, ontologies.get(name), len(mentions), *losses))
        rows["inside_tags"] += [(name, doc_id, *places[i], tag) for i, tag in enumerate(tags) if tag != iob.OUTSIDE]
        if annotated.mismatches:
            problems.append(
                f"document {doc_id}: {len(annotated.mismatches)} of {name}'s annotations do not match the text and "
                f"are left out, such as {annotated.mismatches[0][:200]}; correct their offsets"
            )
    rows["pos_tags"] = [(doc_id, *token) for token in craft.read_pos_tags(conllu, text)]
    tables = {name: pa.Table.from_struct_array(pa.array(rows[name], pa.struct(kind))) for name, kind in _ROWS.items()}
    return Parsed([record], tables, problems)
