"""The workers' part of reading gold annotations: a document's text, mentions, relations and IOB tags as rows."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from biowarehouse.formats import craft, obo, tables
from biowarehouse.formats.annotated import Annotated, Argument
from biowarehouse.formats.arrow_rows import table_from_tuples
from biowarehouse.formats.documents import verbatim
from biowarehouse.ingest.bundles import SpooledFile
from biowarehouse.ingest.tasks import Parsed
from biowarehouse.models.tagging.arrays import iob

GOLD_TABLES = ("annotations", "annotated_relations", "annotated_documents", "inside_tags", "pos_tags")

EVERY_LINE = r"\n+"
UNWRAPPED_LINES = r"""(?x) \n (?: [ \r]*+ \n )+  # A blank line,
    | (?: (?<=[.!?:]) | (?<=[.!?:][ \r]) ) \n  # a line that ends a sentence,
    | (?<![ ]) \n (?! [ ] | [a-z]+ [\s,.;)] )"""  # or one with no space beside its break and no lower-case word after.
"""Where passages end in text whose lines may be wrapped in mid-sentence."""


def parse_gold(
    schemas: Mapping[str, pa.Schema],
    doc_id: str,
    text: str,
    sets: Mapping[str, Annotated],
    ontologies: Mapping[str, str],
    conllu: SpooledFile | None = None,
    breaks: str = EVERY_LINE,
) -> Parsed:
    """The document's record, and its rows of each of `GOLD_TABLES`, whose `schemas` the driver gives.

    `sets` holds its annotations by their set's name, and `ontologies` names each set's ontology. `conllu` is its file
    of parts of speech, and `breaks` the pattern that ends a passage.
    """
    record = verbatim(doc_id, text, breaks=breaks)
    (tokens,) = iob.tokenise([([passage[3] for passage in record.passages], record.starts)])
    places = [(number, i) for number, (first, last) in enumerate(tokens.sentences()) for i in range(last - first)]
    rows: dict[str, list[Any]] = defaultdict(list)
    for name, annotated in sets.items():
        tags, lost = iob.encode(tokens, annotated.mentions)
        losses = (lost["overlapping"] + lost["no token"], lost["discontinuous"], lost["part of a token"])
        rows["annotations"] += [
            (name, doc_id, concept, annotated.covered(spans), spans, mention_type)
            for (concept,), mention_type, spans in sorted(
                annotated.typed_mentions(), key=lambda mention: (mention.spans, mention.concept_ids)
            )
        ]
        for number, relation in annotated.relations.items():
            arguments = [_argument_row(annotated, argument) for argument in relation.arguments]
            rows["annotated_relations"].append(
                (name, doc_id, number, relation.type, relation.kind, arguments, relation.attributes)
            )
        rows["annotated_documents"].append((name, doc_id, ontologies.get(name), len(annotated.mentions), *losses))
        rows["inside_tags"] += [(name, doc_id, *places[i], tag) for i, tag in enumerate(tags) if tag != iob.OUTSIDE]
    if conllu:
        rows["pos_tags"] = [(doc_id, *token) for token in craft.read_pos_tags(tables.decode(conllu.read()), text)]
    return Parsed([record], {name: table_from_tuples(values, schemas[name]) for name, values in rows.items() if values})


def parse_ontology(file: SpooledFile, name: str, schema: pa.Schema) -> Parsed:
    """One of the ontologies that come with a CRAFT release."""
    ontology = obo.read_terms(tables.lines(file.member()), name, schema)
    problems = [f"{file.place.name}, {problem}" for problem in ontology.problems]
    return Parsed(tables={"ontology_terms": ontology.terms}, problems=problems)


def _argument_row(annotated: Annotated, argument: Argument) -> tuple[Any, ...]:
    role, target = argument
    if isinstance(target, int):
        return role, None, None, None, None, target
    return role, target.concept_ids, target.type, annotated.covered(target.spans) or None, target.spans or None, None
