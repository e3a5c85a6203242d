"""Labels as people write them: which are blank, and which mean the same."""

import re
from collections.abc import Iterable

YES, NO = "yes", "no"

_YES = "yes y true t 1 + include included inclusion incl in relevant keep accept accepted positive pos eligible"
_NO = "no n false f 0 -1 exclude excluded exclusion excl out irrelevant discard reject rejected negative neg ineligible"
_ANSWERS = dict.fromkeys(_YES.split(), YES) | dict.fromkeys([*_NO.split(), "not relevant", "not included"], NO)
_BLANK = ("", "nan", "null", "n/a", "#n/a", "?")
_UNANSWERED = ("na", "none", "-")  # Beside yes and no, these are blanks. Elsewhere they may be classes.


def folded(label: str) -> str:
    """Without letter case, stray spaces, or the zeros with which a spreadsheet writes a whole number."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", " ".join(label.split()).casefold())


def meanings(labels: Iterable[str]) -> dict[str, str | None]:
    """For each label, a key that its other spellings share, or None if it is blank.

    Words such as "include" and "Y" become `YES` and `NO` where the column has both answers and at most one other
    label, such as "maybe". Among more, "T" or "0" is a class like any other.
    """
    keys = {label: folded(label) for label in labels}
    distinct = set(keys.values()) - {*_BLANK}
    if "+" in distinct and distinct <= {"+", "-"}:
        return {label: {"+": YES, "-": NO}.get(key) for label, key in keys.items()}
    answers, others = {_ANSWERS[key] for key in distinct & _ANSWERS.keys()}, distinct - {*_ANSWERS, *_UNANSWERED}
    is_scale = {"-1", "0"} <= distinct
    if len(answers) > len(others) and not is_scale:
        return {label: key if key in others else _ANSWERS.get(key) for label, key in keys.items()}
    return {label: None if key in _BLANK else key for label, key in keys.items()}
