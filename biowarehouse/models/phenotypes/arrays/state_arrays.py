"""A model's typed state as plain arrays under dotted names, such as "text.idf", and back.

A state is built from dataclasses, dicts, lists, sparse matrices, arrays and numbers. Its fields' annotations say how to
restore it, so a saved model holds no types and loading one runs no code. To rename a field needs a migration.
"""

from dataclasses import fields, is_dataclass
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

from scipy.sparse import csr_array

from biowarehouse.models.phenotypes.arrays.species import Arrays


def flatten(state: Any) -> Arrays:
    """None gives no array. An array or a number gives itself, under an empty name."""
    members: dict[Any, Any]
    if state is None:
        members = {}
    elif isinstance(state, csr_array):
        members = {"data": state.data, "indices": state.indices, "indptr": state.indptr, "shape": state.shape}
    elif isinstance(state, dict):
        members = state
    elif isinstance(state, list):
        members = dict(enumerate(state))
    elif is_dataclass(state):
        members = {field.name: getattr(state, field.name) for field in fields(state)}
    else:
        return {"": state}
    return {
        f"{name}.{inner}" if inner else str(name): array
        for name, member in members.items()
        for inner, array in flatten(member).items()
    }


def restore(annotation: Any, arrays: Arrays, **field_types: Any) -> Any:
    """The inverse of `flatten`. `field_types` stand in for the annotations of a dataclass's generic fields."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if annotation == Arrays:
        return arrays
    if annotation is csr_array:
        matrix = csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), tuple(arrays["shape"]))
        matrix.check_format()  # scipy's kernels check no bounds, and the file may be someone else's.
        return matrix
    if origin is UnionType:
        return restore(arguments[0], arrays) if arrays else None
    if origin is dict:
        return {name: restore(arguments[1], member) for name, member in _members(arrays).items()}
    if origin is list:
        return [restore(arguments[0], _members(arrays)[str(i)]) for i in range(len(_members(arrays)))]
    if isinstance(annotation, type) and is_dataclass(annotation):
        types, members = get_type_hints(annotation) | field_types, _members(arrays)
        return annotation(**{name: restore(kind, members.get(name, {})) for name, kind in types.items()})
    return annotation(arrays[""]) if annotation in (int, float) else arrays[""]


def _members(arrays: Arrays) -> dict[str, Arrays]:
    """The arrays, grouped by the first part of their names."""
    members: dict[str, Arrays] = {}
    for name, array in arrays.items():
        first, _, rest = name.partition(".")
        members.setdefault(first, {})[rest] = array
    return members
