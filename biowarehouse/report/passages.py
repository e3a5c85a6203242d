"""Passages with their mentions and errors marked."""

from itertools import pairwise

from biowarehouse.report.figures import Drawing, Row
from biowarehouse.report.plot import tooltip

_MARKS = {"mention": "mention", "missed": "missed", "spurious": "spurious"}  # Any other error is "wrong".
_PRECEDENCE = ("spurious", "wrong", "missed", "mention")


def marked_passages(rows: list[Row]) -> Drawing:
    """From the columns doc_id, title, text and marks, a list of {start, stop, verdict, detail} within the text."""
    passages = [row | {"pieces": _pieces(row["text"], row["marks"])} for row in rows]
    used = {piece["kind"] for passage in passages for piece in passage["pieces"]}
    return Drawing("passages", {"passages": passages, "kinds": [kind for kind in _PRECEDENCE[::-1] if kind in used]})


def _pieces(text: str, marks: list[Row]) -> list[Row]:
    """The text, cut wherever a mark starts or stops, since marks may overlap."""
    cuts = {0, len(text)} | {min(mark[end], len(text)) for mark in marks for end in ("start", "stop")}
    pieces = []
    for start, stop in pairwise(sorted(cuts)):
        over = [mark for mark in marks if mark["start"] <= start < mark["stop"]]
        kind = min((_MARKS.get(mark["verdict"], "wrong") for mark in over), key=_PRECEDENCE.index, default=None)
        details = dict.fromkeys(tooltip({mark["verdict"]: mark["detail"]}) for mark in over)
        pieces.append({"text": text[start:stop], "kind": kind, "detail": "\n".join(details)})
    return pieces
