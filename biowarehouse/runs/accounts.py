"""Tell the user how much of its input a job used, and why it left out the rest."""

from collections.abc import Iterable, Sequence

from biowarehouse.runs.job import Job


def account(job: Job, what: str, counts: Iterable[Sequence[object]], done: str = "used") -> None:
    """Note how many were used, from pairs of a reason for leaving out and a count. Those used have the reason None."""
    by_reason: dict[object, int] = {reason: int(str(count)) for reason, count in counts}
    used = by_reason.pop(None, 0)
    left_out = sorted((-count, str(reason)) for reason, count in by_reason.items() if count)
    reasons = "; ".join(f"{-count:,} {reason}" for count, reason in left_out)
    job.reporter.note(
        f"{what}: {used:,} {done}" + (f", {sum(by_reason.values()):,} not: {reasons}." if reasons else ".")
    )
