"""Where divisible work is done: in this machine's processes, or on a cluster."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from biowarehouse.parallel.cluster import Cluster
    from biowarehouse.parallel.workers import Workers


@dataclass(frozen=True)
class Executor:
    cluster: "Cluster | None" = None

    def workers(self, count: int, preload: str | None = None, *, is_apart: bool = False) -> "Workers":
        """The cluster, if there is one. Otherwise `count` processes, or one per core if that is 0. See `Workers`."""
        from biowarehouse.parallel.workers import Workers

        return Workers(self.cluster, count, preload, is_apart=is_apart)

    def cores(self) -> int:
        """How many tasks can run at once, now."""
        from biowarehouse.parallel.threads import cores

        return max(self.cluster.size(), 1) if self.cluster else cores()
