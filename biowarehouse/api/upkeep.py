"""Look after a warehouse."""

from typing import TYPE_CHECKING

from biowarehouse.api.base import OpenWarehouse

if TYPE_CHECKING:
    from biowarehouse.upkeep.status import Status


class Upkeep(OpenWarehouse):
    def status(self) -> "Status":
        """Summarise what the warehouse holds.

        Returns
        -------
        Its `sizes`, `mesh_coverage`, `corpora` and `runs`, and the files that an older reader loaded.

        Examples
        --------
        >>> warehouse.status().sizes["failed inputs"]
        0
        """
        from biowarehouse.upkeep.status import status

        with self._snapshot() as snapshot:
            return status(snapshot)

    def check(self, *, repair: bool = False) -> list[str]:
        """Verify the catalog and every stored file.

        Parameters
        ----------
        repair
            Bring back a lost catalog, and take damaged files out of use, with the runs and documents that need them,
            so that those can be made again. Nothing is deleted: the files are kept under damaged/.

        Returns
        -------
        A description of each problem, with what a repair removes and which files bring that back.

        Examples
        --------
        >>> warehouse.check()
        []
        """
        from biowarehouse.upkeep.checkup import checkup

        return checkup(self._folder, self._reporter, repair=repair)

    def compact(self) -> None:
        """Merge small parts, and free the space of replaced records, dropped runs and caches. No row changes.

        Examples
        --------
        >>> before = warehouse.sql("SELECT count(*) FROM passages").fetchall()
        >>> warehouse.compact()
        >>> warehouse.sql("SELECT count(*) FROM passages").fetchall() == before
        True
        """
        from biowarehouse.query.search.cache import prune_index
        from biowarehouse.store.compact import compact

        with self._session.released():
            compact(self._folder)
        with self._snapshot(with_functions=False) as snapshot:
            prune_index(snapshot)

    def drop(self, name: str) -> str:
        """Remove a run, view, table, set or profile. A run that another needs in order to predict is refused.

        Parameters
        ----------
        name
            Its name; where several things share that, with its kind, as in "run:micro".

        Returns
        -------
        Its kind and name.

        Examples
        --------
        >>> warehouse.sql("CREATE VIEW recent AS FROM articles WHERE year >= 2020")
        >>> warehouse.drop("recent")
        'view:recent'
        """
        from biowarehouse.runs.removal import drop

        with self._session.released(), self._snapshot() as snapshot:
            return drop(snapshot, name)
