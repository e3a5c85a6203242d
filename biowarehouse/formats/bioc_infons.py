"""What BioC's infons mean. The format leaves their keys open, so each corpus has its own for concepts and arguments."""

import re
from collections.abc import Mapping
from typing import Any

from biowarehouse.formats.annotated import Entity, Relation
from biowarehouse.formats.concept_ids import concept_ids
from biowarehouse.formats.standoff import Key, StatedRelation

# The most reliable keys come first: PubTator gives a gene's homology group and species beside its own identifier.
_CONCEPT_KEYS = (
    re.compile(r"(?i)identifier|concept(_?id)?"),
    re.compile(r"(?i)cui|mesh|omim|ncbi[ _]?gene(_?id)?|gene_?id|goterm"),
    re.compile(r"(?i)ncbi(?!.*homolo).*|.*_id|.*[a-z](?-i:ID)|id"),
)
_NUMBERED_ARGUMENT = re.compile(r"(?i)(role|entity|arg|gene|protein|chemical|disease)_?\d+")
_NAMED_ARGUMENT = re.compile(r"(?i)subject|object|gene|protein|chemical|drug|disease|species|variant")
_TYPE_KEYS = ("type", "relation", "relation type", "relation_type")


def read_concepts(infons: Mapping[str, Any]) -> tuple[tuple[str, ...], str | None]:
    """An annotation's concepts, and its type."""
    mention_type = next((_text(value) for key, value in infons.items() if key.lower() == "type"), "") or None
    for pattern in _CONCEPT_KEYS:
        for key, value in infons.items():
            if value and pattern.fullmatch(key):
                database = key if re.match("(?i)ncbi.|omim|.*(gene|organism|tax|taxon|species)_?id", key) else None
                return concept_ids(_text(value), database, mention_type), mention_type
    return (), mention_type


def _text(value: Any) -> str:
    if isinstance(value, list):
        return ";".join(map(_text, value))
    if isinstance(value, dict):  # An argument in PubTator's JSON.
        return "|".join(_text(value[key]) for key in ("type", "identifier") if value.get(key))
    return "" if value is None else str(value).strip()


def read_relation(key: Key, relation: Mapping[str, Any]) -> StatedRelation:
    """Nodes join annotations, and infons join concepts. PubTator writes both, but its nodes refer to no annotation."""
    infons = {name: text for name, value in (relation.get("infons") or {}).items() if (text := _text(value))}
    type_key = next((name for wanted in _TYPE_KEYS for name in infons if name.lower() == wanted), "")
    relation_type = infons.pop(type_key, "Relation")
    nodes = [] if "role1" in infons else relation.get("nodes") or []
    arguments: list[tuple[str, Key | str]] = [
        (str(node.get("role") or f"Arg{number}"), Key(key.scope, str(node["refid"])))
        for number, node in enumerate(nodes, 1)
    ]
    if not arguments:
        roles = sorted(filter(_NUMBERED_ARGUMENT.fullmatch, infons), key=lambda role: role[-1])
        roles = roles or list(filter(_NAMED_ARGUMENT.fullmatch, infons))
        arguments = [(role, infons.pop(role)) for role in roles]
    return StatedRelation(key, relation_type, arguments, list(infons.items()), f"relation {key.id}")


def write_relation(number: int, relation: Relation, annotations: Mapping[Entity, int]) -> dict[str, Any]:
    infons, nodes = {"type": relation.type}, []
    for role, target in relation.arguments:
        if isinstance(target, int):
            nodes.append({"refid": f"R{target}", "role": role})
        elif target.spans:
            nodes.append({"refid": str(annotations[target]), "role": role})
        else:
            has_type = target.type and re.fullmatch(r"role\d+", role)
            infons[role] = (f"{target.type}|" if has_type else "") + ";".join(target.concept_ids)
    return {"id": f"R{number}", "infons": dict(relation.attributes) | infons, "nodes": nodes}
