"""What a catalog says about the files in its folder."""

from dataclasses import dataclass

from biowarehouse.store.connection import Connection, column, format_version, rows


@dataclass(frozen=True)
class Inventory:
    listed: frozenset[str] = frozenset()
    retired: frozenset[str] = frozenset()  # No longer listed, and to be deleted.
    warehouse_id: str | None = None
    n_commits: int = 0

    @classmethod
    def of(cls, db: Connection, catalog: str = "warehouse") -> "Inventory":
        """Read it from an attached catalog, which may still be in an older format."""
        listed = frozenset(column(db, f"SELECT path FROM {catalog}.meta.parts"))
        if format_version(db, catalog) == 1:
            return cls(listed)
        retired = frozenset(column(db, f"SELECT path FROM {catalog}.meta.retired"))
        return cls(listed, retired, *rows(db, f"SELECT warehouse_id, n_commits FROM {catalog}.meta.format")[0])

    def follows(self, other: "Inventory") -> bool:
        """Whether this is a later catalog of the same warehouse."""
        return self.warehouse_id == other.warehouse_id and self.n_commits > other.n_commits
