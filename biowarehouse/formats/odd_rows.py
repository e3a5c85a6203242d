"""Recognise the wording of rows that are not data: totals, units and footnotes."""

import re

_STATISTICS = {
    "sum": r"(grand |sub[- ]?|column )?totals?|totale|sum|summe|somme|suma|gesamt\w*|insgesamt|totaal|Σ|overall|all"
    r"|合计|总计|合計|итого",
    "mean": r"mean|average|avg|mittelwert|moyenne|percent|percentage|%|frequency|prevalence|proportion",
    "median": "median",
    "minimum": "min|minimum",
    "maximum": "max|maximum",
    "count": "count|n",
    "spread": r"s\.?d|s\.?e\.?m?|std|st(d|andard)?\.? ?(dev|deviation|err|error)",
}
_STATISTIC = "|".join(_STATISTICS.values())
SUMMARY = rf"(?i)[*_\[( ]*({_STATISTIC})([ .:=(*_\])].*)?|.+[ -](sub)?total:?"
"""Matches a whole cell that may label a total, in Python or SQL. "Total coliforms" matches too, so check further."""

_UNIT = (
    r"[pnµμumcdkg]?(g|m|l|s|mol|molar|bp|b|da|pa|v|hz|j|w|eq|u)|[°ºo] ?[cf]|c|k|°|%|‰|ph|ppm|ppb|ppt|psu|pfu|cfu"
    r"|h|hrs?|hours?|min|minutes?|sec|seconds?|d|days?|wk|weeks?|months?|yrs?|years?|n|no|counts?|reads|cells"
    r"|copies|od|au|a\.u|rpm|bar|atm|log|ln|deg|degc|degrees?|celsius|percent|ratio|fraction|units?|unitless|per"
    r"|[wv]/[wv]|dw|fw|grams?|met(er|re)s?|lit(er|re)s?|y{2,4}|dd|hh"
    r"|numeric|number|integer|int|float|double|bool|boolean|binary|categorical|text|string|date"
)
_UNITS = re.compile(rf"(?i)(in )?(x? ?10\^?\d+ )?(({_UNIT})([\^⁻-]?[\d¹²³]+)?([ ./·*:-]+|$)){{1,6}}")
_CODING = re.compile(r"(?i)[(\[].*[\w/%°].*[)\]]|yes ?/ ?no|y ?/ ?n|true ?/ ?false|[01] ?/ ?[01]|[01] ?= ?\w.*")
# These may be units, but also results: weak, variable, not determined, not significant, a number in brackets.
_UNIT_OR_RESULT = re.compile(r"(?i)\W*([a-z]|n\W?[dmos]|[\d.,]+)\W*")
_UNITS_LABEL = re.compile(r"(?i)\W*(units?|einheit(en)?|unités?|q2:types)\W*")
_VALUE = re.compile(r"(?i)[-+−]?[.,]?\d[\d.,/:\s-]*(e[-+]?\d+)?|true|false|yes|no|[yn+−-]")
_FOOTNOTE = re.compile(r"(?i)[*†‡#]+ ?\w+ .*|(notes?|sources?|legend|key|abbreviations) ?:.*|(exported|generated) .*")


def may_be_summary(cell: str) -> bool:
    return bool(re.fullmatch(SUMMARY, cell))


def statistic_named(cell: str) -> str | None:
    """The statistic that a cell names, if it says "Total" or "Mean", say, and nothing else."""
    words = _STATISTICS.items() if len(cell) < 100 else ()
    return next((name for name, word in words if re.fullmatch(rf"(?i)\W*({word})( ?\(.*\))?\W*", cell)), None)


def is_value(cell: str) -> bool:
    """Whether it is a number, a date, or yes or no."""
    return bool(_VALUE.fullmatch(cell))


def is_footnote(cell: str) -> bool:
    return bool(_FOOTNOTE.fullmatch(cell))


def is_units(cells: list[str], holds_values: list[bool]) -> bool:
    """Whether a row gives units. `holds_values` says which columns have numbers, dates, or yes and no below it."""
    over_values = [cell for cell, holds in zip(cells, holds_values, strict=True) if holds and cell.strip("-–—")]
    units = [cell for cell in over_values if len(cell) < 60 and (_UNITS.fullmatch(cell) or _CODING.fullmatch(cell))]
    if any(is_value(cell) for cell in over_values if cell not in units):
        return False
    if _UNITS_LABEL.fullmatch(cells[0]):
        return any(holds_values)
    names = [cells[0], *(cell for cell, holds in zip(cells, holds_values, strict=True) if not holds)]
    is_unnamed = not "".join(names).strip("-–—")
    is_sure = any(is_unnamed or "°" in cell or not _UNIT_OR_RESULT.fullmatch(cell) for cell in units)
    return is_sure and 2 * len(units) >= len(over_values)
