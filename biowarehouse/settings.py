"""A model's settings are a frozen dataclass of `setting` fields; `parse` checks what a user gave."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from biowarehouse.errors import SettingError, unknown

T = TypeVar("T")


@dataclasses.dataclass(frozen=True)
class NoSettings:
    pass


def setting(default: T, meaning: str, *, least: float = 0, most: float = 2**31 - 1, choices: Sequence[str] = ()) -> T:
    """Declare a setting. Its type is its default's; numbers must lie in [least, most]."""
    limits = {"meaning": meaning, "least": least, "most": most, "choices": tuple(choices)}
    return dataclasses.field(default=default, metadata=limits)


def parse(kind: type[T], given: Mapping[str, object]) -> T:
    """Build settings of `kind` from values or their spellings as text, or refuse with the valid ones."""
    fields = {field.name: field for field in dataclasses.fields(kind)}  # type: ignore[arg-type]
    for name in given:
        if name not in fields:
            raise unknown("setting", name, fields)
    return kind(**{name: _checked(fields[name], str(value)) for name, value in given.items()})


def listed(text: str) -> list[str]:
    """The entries of a setting that has commas between them."""
    return [entry.strip() for entry in text.split(",") if entry.strip()]


def _checked(field: dataclasses.Field[Any], text: str) -> object:
    limits = field.metadata
    if isinstance(field.default, str):
        if limits["choices"] and text not in limits["choices"]:
            raise unknown(field.name, text, limits["choices"])
        return text
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    whole = isinstance(field.default, int)
    if not limits["least"] <= number <= limits["most"] or (whole and not number.is_integer()):
        raise SettingError(
            f"Setting {field.name} must be {'a whole number' if whole else 'a number'} "
            f"from {limits['least']:,} to {limits['most']:,}, not {text!r}."
        )
    return int(number) if whole else number
