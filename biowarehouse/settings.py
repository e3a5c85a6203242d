"""A model's settings are a frozen dataclass; `parse` builds one from what a user gave."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from biowarehouse.errors import SettingError, unknown

T = TypeVar("T")

_TRUE, _FALSE = ("true", "yes", "on", "1"), ("false", "no", "off", "0")


@dataclasses.dataclass(frozen=True)
class NoSettings:
    pass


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

    Parameters
    ----------
    default
        Its type is the setting's: bool, int, float, str, or a tuple for a list of strings.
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
        if name not in given and field.default is field.default_factory is dataclasses.MISSING:
            raise SettingError(f"The setting {name} has no default. Give it a value, as in --set {name}=VALUE.")
    return kind(**{name: _checked(fields[name], value) for name, value in given.items()})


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


def _checked(field: dataclasses.Field[Any], value: object) -> object:
    default = default_of(field)
    if default is None:  # Then only its annotation can give the type.
        if value is None:
            return None
        annotated = getattr(field.type, "__name__", str(field.type)).partition("[")[0].partition(" ")[0]
        default = {"bool": False, "int": 0, "float": 0.0, "tuple": (), "list": ()}.get(annotated, "")
    if isinstance(default, list | tuple):
        return tuple(listed(value))
    if isinstance(value, list | tuple | set | dict):
        raise SettingError(f"Setting {field.name} takes one value, not {value!r}.")
    if isinstance(default, bool):
        if str(value).lower() not in _TRUE + _FALSE:
            raise SettingError(f"Setting {field.name} must be true or false, not {value!r}.")
        return str(value).lower() in _TRUE
    if isinstance(default, int | float):
        return _number(field, str(value), is_whole=isinstance(default, int))
    if (choices := field.metadata.get("choices")) and str(value) not in choices:
        raise unknown(field.name, str(value), choices)
    return str(value)


def _number(field: dataclasses.Field[Any], text: str, *, is_whole: bool) -> float:
    least, most = field.metadata.get("least", -math.inf), field.metadata.get("most", math.inf)
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not least <= number <= most or (is_whole and not number.is_integer()):
        limits = f" from {least:,} to {most:,}" if field.metadata else ""
        raise SettingError(f"Setting {field.name} must be a {'whole ' * is_whole}number{limits}, not {text!r}.")
    return int(number) if is_whole else number
