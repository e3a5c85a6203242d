"""How many of a file's rows were used, and why the others were not."""

from collections import Counter


class Account:
    """Counts the used and the unused rows, cells or other `unit`. As a string, it is a note for the user."""

    def __init__(self, unit: str) -> None:
        self._unit, self.n_used = unit, 0
        self._unused = Counter[str]()
        self._examples: dict[str, str] = {}

    def leave_out(self, reason: str, count: int = 1, example: str = "") -> None:
        """`reason` follows a number, as in "3 without a text". The first example of each reason is kept."""
        if count:
            self._unused[reason] += count
            self._examples.setdefault(reason, example)

    def mark_unused(self, reason: str, count: int, example: str = "") -> None:
        """Move some that were counted as used to the unused."""
        self.n_used -= count
        self.leave_out(reason, count, example)

    @property
    def n_unused(self) -> int:
        return self._unused.total()

    def __str__(self) -> str:
        summary = f"{self._unit}: {self.n_used:,} of {self.n_used + self.n_unused:,} used"
        reasons = [self._worded(reason, count) for reason, count in self._unused.items()]
        return f"{summary}, leaving out {', '.join(reasons)}" if reasons else summary

    def _worded(self, reason: str, count: int) -> str:
        example = self._examples[reason]
        return f"{count:,} {reason}" + (f" ({'such as ' * (count > 1)}{example})" if example else "")


def quote_row(line: int, cells: list[str]) -> str:
    """A row's place and its start, by which a user can find it."""
    shown = ", ".join(filter(None, cells[:20]))
    return f"line {line}: {shown[:60] + '…' * (len(shown) > 60)!r}"
