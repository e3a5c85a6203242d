"""Publication dates, which often lack a day or a month."""

import re

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_NUMBERS = {spelling: i for i, name in enumerate(_MONTHS, 1) for spelling in (name, str(i), f"{i:02}")}
_YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")


def publication_date(year: str, month: str = "", day: str = "") -> tuple[int | None, str | None]:
    """The year, and the date as far as it is known: 2016, 2016-03 or 2016-03-09. Free text stays as it is."""
    match = _YEAR.search(year)
    if not match:
        return None, year or None
    if number := _NUMBERS.get(month[:3].lower()):
        year += f"-{number:02}-{day:0>2}" if day.isdigit() else f"-{number:02}"
    return int(match[0]), year
