"""What a column of labels means, where no recipe says: yes and no, a few classes, or neither."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass

from biowarehouse.errors import FormatError
from biowarehouse.formats.taxon_columns import UNKNOWN

CellParser = Callable[[str], bool | None]
"""Turns a cell, in lower case, into yes, no or unknown (None) for one trait."""

MAX_CLASSES = 30
DASHES = frozenset("-−–—")

_YES = frozenset({"1", "yes", "y", "true", "t", "+", "positive", "pos", "present", "✓", "✔"})
_NO = frozenset({"0", "no", "n", "false", "f", "negative", "neg", "absent", "✗", "✘"})
_VARIABLE = frozenset({"variable", "var", "varies", "v", "mixed", "both"})
_NUMBER = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)?")
# What lies in brackets is passed over, and so is the comma of "2,3-butanediol".
_LIST_MARK = re.compile(r"\([^()]*\)|(?P<mark>[;|\n]|(?<!\d),|,(?!\d))")
_CONJUNCTION = re.compile(r"\([^()]*\)|(?P<mark>\band/or\b|[/&]|(?<=\w) ?\+ ?(?=\w)|(?<![\w-])(?:and|or|to)(?![\w-]))")
_ENDING = re.compile(r"(?<=\w{3})(shaped|us|um|ic|es?|i|a|s)$")


def parser_for(yes: Iterable[str], no: Iterable[str]) -> CellParser:
    return (dict.fromkeys(map(str.lower, no), False) | dict.fromkeys(map(str.lower, yes), True)).get


def listed_classes(cell: str, known: Collection[str]) -> list[str]:
    """The classes that a cell lists. "A/B" or "A and B" may be one class, so it is cut only if A or B is `known`."""
    classes = []
    for item in _split(re.sub(r"^\[(.*)\]$|^\{(.*)\}$", r"\1\2", cell), _LIST_MARK):
        parts = _split(item, _CONJUNCTION)
        is_list = any(part in known or _class_key(part) in known for part in parts)
        classes += parts if is_list and item not in UNKNOWN else [item]
    return classes


def _split(text: str, marks: re.Pattern[str]) -> list[str]:
    parts = marks.sub(lambda match: "\0" if match["mark"] else match[0], text).split("\0")
    return [trimmed for part in parts if (trimmed := part.strip(" \t\r'\".").removeprefix("and "))]


def _class_key(name: str) -> str:
    """The same for "rod", "rods" and "rod-shaped", or "coccus" and "cocci"."""
    name = re.sub(r"(?<=gram)\W*?([-+])(ve)?$", lambda sign: "positive" if sign[1] == "+" else "negative", name)
    return _ENDING.sub("", re.sub(r"(?<=\w)[-_\s]+(?=\D)", "", name))


def _with_decimal_forms(words: set[str], cells: set[str]) -> set[str]:
    """Programs write 1 as 1.0, 1,00 or 1.0e+00."""
    return words | {cell for cell in cells if cell[:1] in words and re.fullmatch(r"\d([.,]0+)?(e[-+]?0+)?", cell)}


@dataclass(frozen=True)
class Vocabulary:
    """The words for yes, no and unknown."""

    yes: set[str]
    no: set[str]
    unknown: set[str]

    @classmethod
    def extended(cls, yes: Iterable[str], no: Iterable[str], unknown: Iterable[str]) -> "Vocabulary":
        """The default words with a user's own, which take priority."""
        yes, no, unknown = ({value.lower() for value in given} for given in (yes, no, unknown))
        return cls(yes | _YES - no - unknown, no | _NO - yes - unknown, unknown | UNKNOWN - yes - no)

    def parsers(self, name: str, lines: Mapping[str, int], notes: list[str]) -> dict[str, CellParser]:
        """The traits of a column, none if it holds numbers or free text. `lines` has the first line of each value."""
        stated = lines.keys() - self.unknown
        yes, no = (_with_decimal_forms(words, stated - self.yes - self.no) for words in (self.yes, self.no))
        others = stated - yes - no
        if not others:
            return {name: parser_for(yes, no)}
        words = stated - DASHES
        if words & others and all(map(_NUMBER.fullmatch, words)):
            return {}
        classes = self._classes(words)
        if len(classes) > MAX_CLASSES:
            return {}
        # Among "rod" and "coccus" a dash can only be a missing value. Beside "motile" or "w" it may be a no.
        has_ambiguous_dash = others & DASHES and sum(len(key) > 2 for key in classes) < 2
        if has_ambiguous_dash or words - others:
            odd = min(others, key=lambda value: (value not in DASHES, value))
            raise FormatError(
                f"line {lines[odd]}: {odd!r} under {name!r} could mean yes, no or unknown; "
                f"say which with --as labels and --set no={odd}, --set yes={odd} or --set unknown={odd}"
            )
        if classes:
            notes.append(f"{name!r} becomes a trait for each of {', '.join(classes)}")
        listed = {cell for cells in classes.values() for cell in cells}
        listed -= _VARIABLE  # Such a species may be of any class, so it is a negative for none.
        return {f"{name}={key}": parser_for(cells, listed) for key, cells in classes.items()}

    def _classes(self, cells: set[str]) -> dict[str, list[str]]:
        """Each class, in its first spelling by the alphabet, with the cells that list it."""
        cells = {cell for cell in cells if not cell.endswith("?")}  # "rod?" gives no label.
        known = {_class_key(part) for cell in cells for part in listed_classes(cell, ())}
        listing = sorted(
            (part, cell) for cell in cells for part in set(listed_classes(cell, known)) - self.unknown - DASHES
        )
        spellings: dict[str, str] = {}
        classes: dict[str, list[str]] = {}
        for part, cell in listing:
            classes.setdefault(spellings.setdefault(_class_key(part), part), []).append(cell)
        return classes
