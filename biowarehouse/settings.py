"""A model's settings are a frozen dataclass; `parse` builds one from what a user gave."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from biowarehouse.errors import SettingError, unknown

T = TypeVar("T")

_TRUE, _FALSE = ("true", "yes", "on", "1"), ("false", "no", "off", "0")


@dataclasses.dataclass(frozen=True)
class NoSettings:
    pass


@dataclasses.dataclass(frozen=True)
class _SettingType:
    """What a field's annotation allows."""

    scalar: type  # bool, int, float or str: of the value, or of each entry of a list.
    container: type | None  # list or tuple.
    is_optional: bool
    choices: tuple[str, ...]


def setting(
    default: T,
    meaning: str,
    *,
    least: float = 0,
    most: float = 2**31 - 1,
    choices: Sequence[str] = (),
    names_run: bool = False,
) -> T:
    """Declare a field of a model's settings, with its meaning and its valid values.

    The field's annotation gives its type: `bool`, `int`, `float`, `str` or a `Literal` of strings; a tuple or list of
    one of those; or any of these `| None`. As text, a list has commas between its entries, and None is empty.

    Parameters
    ----------
    default
        The value when none is given.
    meaning
        What `biowarehouse models` says about it.
    least, most
        The limits of a number.
    choices
        The values that a string may have. Empty allows any.
    names_run
        Whether the value may be the name of another run. An unnamed run is made again once that one has been replaced.

    Returns
    -------
    A dataclass field.

    Examples
    --------
    >>> from dataclasses import dataclass
    >>> from biowarehouse import setting
    >>> @dataclass(frozen=True)
    ... class Settings:
    ...     threshold: float = setting(0.5, "Least probability of a call", most=1)
    >>> Settings().threshold
    0.5
    """
    declared = {"meaning": meaning, "least": least, "most": most, "choices": tuple(choices), "names_run": names_run}
    return dataclasses.field(default=default, metadata=declared)


def parse(kind: type[T], given: Mapping[str, object]) -> T:
    """Build settings of `kind` from values or their spellings as text, or refuse with the valid ones."""
    fields = {field.name: field for field in dataclasses.fields(kind)}  # type: ignore[arg-type]
    for name in given:
        if name not in fields:
            raise unknown("setting", name, fields)
    for name, field in fields.items():
        if name not in given and not _has_default(field):
            raise SettingError(f"The setting {name} has no default. Give it a value, as in --set {name}=VALUE.")
    values = {name: default_of(field) for name, field in fields.items()} | dict(given)
    types = _types(kind)  # type: ignore[arg-type]
    return kind(**{name: _checked(fields[name], types[name], value) for name, value in values.items()})


def require_supported(kind: type) -> None:
    """Refuse settings that could not be stored and read back: an unsupported type, or an invalid default."""
    for field in dataclasses.fields(kind):
        declared = _types(kind)[field.name]
        if _has_default(field):
            _checked(field, declared, default_of(field))


def choices_of(kind: type, name: str) -> tuple[str, ...]:
    """The values that a string setting may have. Empty allows any."""
    return _types(kind)[name].choices


def default_of(field: dataclasses.Field[Any]) -> object:
    """None for a setting that has no default."""
    if field.default_factory is not dataclasses.MISSING:
        return field.default_factory()
    return None if field.default is dataclasses.MISSING else field.default


def spelled(value: object) -> str:
    """A setting's value as one would type it on the command line."""
    if isinstance(value, bool):
        return str(value).lower()
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else "" if value is None else str(value)


def listed(value: object) -> list[str]:
    """The entries of a list, or of text that has commas between them."""
    entries = value if isinstance(value, list | tuple | set) else str(value).split(",")
    return [str(entry).strip() for entry in entries if str(entry).strip()]


def _has_default(field: dataclasses.Field[Any]) -> bool:
    return not (field.default is field.default_factory is dataclasses.MISSING)


@cache
def _types(kind: type) -> dict[str, _SettingType]:
    try:
        annotations = get_type_hints(kind)
    except NameError as error:
        raise SettingError(f"Cannot read the annotations of {kind.__name__}: {error}.") from error
    return {field.name: _type_of(field, annotations[field.name]) for field in dataclasses.fields(kind)}


def _type_of(field: dataclasses.Field[Any], annotation: Any) -> _SettingType:
    alternatives = set(get_args(annotation)) if get_origin(annotation) in (Union, UnionType) else {annotation}
    scalar, container = _only(alternatives - {NoneType}), None
    if (outer := get_origin(scalar) or scalar) in (list, tuple):
        scalar, container = _only(set(get_args(scalar) or [str]) - {...}), outer
    choices = field.metadata.get("choices", ())
    if get_origin(scalar) is Literal and all(isinstance(choice, str) for choice in get_args(scalar)):
        scalar, choices = str, get_args(scalar)
    if scalar not in (bool, int, float, str):
        raise SettingError(
            f"Setting {field.name} cannot have the type {annotation}. "
            "Use bool, int, float or str, or a tuple of one of those."
        )
    return _SettingType(scalar, container, NoneType in alternatives, choices)


def _only(types: set[Any]) -> Any:
    """None if there are several."""
    return next(iter(types)) if len(types) == 1 else None


def _checked(field: dataclasses.Field[Any], declared: _SettingType, value: object) -> object:
    if declared.is_optional and not spelled(value):
        return None
    if value is None:
        raise SettingError(f"Setting {field.name} cannot be None. Leave it out to have its default.")
    if declared.container:
        return declared.container(_scalar(field, declared, entry) for entry in listed(value))
    if isinstance(value, list | tuple | set | dict):
        raise SettingError(f"Setting {field.name} takes one value, not {value!r}.")
    return _scalar(field, declared, str(value))


def _scalar(field: dataclasses.Field[Any], declared: _SettingType, text: str) -> object:
    if declared.scalar is bool:
        if text.lower() not in _TRUE + _FALSE:
            raise SettingError(f"Setting {field.name} must be true or false, not {text!r}.")
        return text.lower() in _TRUE
    if declared.scalar is not str:
        return _number(field, text, is_whole=declared.scalar is int)
    if declared.choices and text not in declared.choices:
        raise unknown(field.name, text, declared.choices)
    return text


def _number(field: dataclasses.Field[Any], text: str, *, is_whole: bool) -> float:
    least, most = field.metadata.get("least", -math.inf), field.metadata.get("most", math.inf)
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not least <= number <= most or (is_whole and not number.is_integer()):
        limits = f" from {least:,} to {most:,}" if field.metadata else ""
        raise SettingError(f"Setting {field.name} must be a {'whole ' * is_whole}number{limits}, not {text!r}.")
    return int(Decimal(text)) if is_whole else number  # A float would round a large seed.
