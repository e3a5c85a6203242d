"""Run SQL, and make corpora."""

from collections.abc import Callable, Sequence
from typing import Any

from biowarehouse.api.base import OpenWarehouse
from biowarehouse.query import subsets
from biowarehouse.query.statements import Parameters, Relation
from biowarehouse.runs.context import SqlFunction


class Querying(OpenWarehouse):
    def sql(self, query: str, parameters: Parameters = None) -> Relation:
        """Run SQL, which means what it means in DuckDB. Statements that write are committed.

        Parameters
        ----------
        query
            One statement or several. Any `train`, `predict` or `evaluate` in them has run when this returns.
        parameters
            Values for the last statement: a list for `?`, or a dict for `$name`.

        Returns
        -------
        The rows, as a DuckDB relation; None if no statement gave any.

        Examples
        --------
        >>> warehouse.sql("SELECT pmid FROM articles WHERE pmid < ? ORDER BY pmid", [900000003]).pl()["pmid"].to_list()
        [900000001, 900000002]
        """
        return self._session.sql(query, parameters)  # type: ignore[return-value]

    def register(self, name: str, frame: object) -> None:
        """Let this object's queries select from a table in memory. Nothing is stored.

        Parameters
        ----------
        name
            Its name in SQL.
        frame
            A Polars, pandas or Arrow table.

        Examples
        --------
        >>> import polars as pl
        >>> warehouse.register("isolates", pl.DataFrame({"tax_id": [1423]}))
        >>> warehouse.sql("SELECT species FROM isolates JOIN lineage USING (tax_id)").fetchall()
        [('Bacillus subtilis',)]
        """
        self._session.register(name, frame)

    def create_function(
        self,
        name: str,
        function: Callable[..., Any],
        parameters: Sequence[Any] | None = None,
        return_type: Any = None,
        **options: Any,
    ) -> None:
        """Make a Python function callable in SQL, for as long as this object lasts. One of that name is replaced.

        The views and conditions of this object's jobs may call it too. Nothing is stored, so other processes cannot.

        Parameters
        ----------
        name
            Its name in SQL, which no macro or built-in function may have.
        function
            It takes one value for each argument; or, with `type="arrow"`, an Arrow array of them.
        parameters, return_type
            SQL types, such as "VARCHAR". By default they come from the function's annotations.
        **options
            Those of DuckDB's `create_function`: `type`, `null_handling`, `exception_handling` and `side_effects`.

        Examples
        --------
        >>> def gc_content(sequence: str) -> float:
        ...     return sum(map(sequence.count, "GC")) / len(sequence)
        >>> warehouse.create_function("gc_content", gc_content)
        >>> warehouse.sql("SELECT gc_content('GATTACCG')").fetchall()
        [(0.5,)]
        """
        defined = SqlFunction(name, function, {"parameters": parameters, "return_type": return_type, **options})
        self._session.define(defined, self._context.functions.get(name.lower()))
        self._context.functions[name.lower()] = defined

    def search(self, query: str, k: int | None = 10, *, within: str | None = None) -> Relation:
        """Find documents by plain words, or by PubMed's operators, phrases and tags.

        Parameters
        ----------
        query
            A sentence, or a query such as `"quorum sensing" AND vibrio* NOT review[pt]`.
        k
            How many documents to give, or None for all that match.
        within
            The name of a corpus to search. By default, `all_corpus` and your own documents.

        Returns
        -------
        The rows of the SQL function `search_documents`, best first.

        Examples
        --------
        >>> warehouse.search("nitrogenase AND nodule", 3).columns
        ['doc_id', 'score', 'pmid', 'year', 'title', 'snippet']
        """
        return self.sql("FROM warehouse.main.search_documents(?, ?, ?)", [query, k, within])

    def subset(
        self,
        name: str,
        *,
        mesh: str | Sequence[str] = (),
        query: str | None = None,
        sql: str | None = None,
        major: bool = False,
        sample: int | None = None,
        seed: int = 1,
    ) -> int:
        """Create a corpus as a view, which follows later ingests.

        Parameters
        ----------
        name
            The view's name.
        mesh
            MeSH names, entry terms, identifiers or tree numbers. Their descendants are included.
        query
            In place of `mesh`, a search. A document must have all of its plain words, as in PubMed.
        sql
            In place of those, a SQL query with a `doc_id` column.
        major
            Only papers in which a term of `mesh` is a major topic.
        sample
            Keep this many documents, chosen at random.
        seed
            The seed of the sample.

        Returns
        -------
        How many documents it has now.

        Examples
        --------
        >>> warehouse.subset("ten_on_spores", mesh="Spores, Bacterial", sample=10)
        10
        """
        terms = [mesh] if isinstance(mesh, str) else mesh
        if sql:
            self._session.require_stored(sql)
        with self._snapshot(with_functions=False) as snapshot:
            self._context.supply_built_ins(snapshot, self._reporter)
            return subsets.create(snapshot, name, terms, query, sql, major, sample, seed, self._reporter)
