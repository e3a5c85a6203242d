"""Make runs, and measure them."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from biowarehouse.api.base import OpenWarehouse, StrPath
from biowarehouse.progress import Reporter
from biowarehouse.query.statements import Relation
from biowarehouse.store.folder import Folder
from biowarehouse.store.snapshot import Snapshot

if TYPE_CHECKING:
    import polars as pl

    from biowarehouse.runs.requests import Queue
    from biowarehouse.studies.plan import Plan

_OVERALL_FIGURES = "SELECT run, subject, metric, value FROM metrics WHERE run = ? AND fold IS NULL AND epoch IS NULL"


class RunName(str):
    """A run's name. A notebook shows the run's settings and figures in its place."""

    folder: Folder

    def _repr_html_(self) -> str:
        from biowarehouse.report.notebook import run_html

        with Snapshot(self.folder) as snapshot:
            return run_html(snapshot, str(self))


class Modelling(OpenWarehouse):
    def train(
        self,
        view: str,
        model: str = "word2vec",
        settings: Mapping[str, object] | None = None,
        *,
        where: str | None = None,
        name: str | None = None,
        **more: object,
    ) -> str:
        """Train a model on a view.

        Parameters
        ----------
        view
            A view or table with a `doc_id` column.
        model
            One that `models` lists.
        settings, **more
            The model's settings, as values or as they are spelled on the command line.
        where
            A SQL condition on the view's rows.
        name
            The run's name. Without one, it is named after the request, and one that is done and not stale serves again.

        Returns
        -------
        The run's name.

        Examples
        --------
        >>> warehouse.train("specific_corpus", "word2vec", dim=8, name="small_vectors")
        'small_vectors'
        """
        return self._job(lambda queue, _: queue.train(view, model, where, name, {**(settings or {}), **more}))

    def predict(
        self,
        run: str,
        view: str | None = None,
        *,
        where: str | None = None,
        species: StrPath | Iterable[str | int] | None = None,
        name: str | None = None,
    ) -> str:
        """Apply a trained run to a view, or to a list of species.

        Parameters
        ----------
        run
            The trained run.
        view
            A view or table with the columns that its model needs.
        where
            A SQL condition on the view's rows.
        species
            For a phenotype model: names or tax ids, or a file of them. Each gets an answer, with or without text.
        name
            The new run's name, as for `train`.

        Returns
        -------
        The new run's name.

        Examples
        --------
        >>> run = warehouse.predict("traits", species=["Bacillus subtilis"])
        >>> warehouse.sql("SELECT DISTINCT tax_id FROM phenotype_predictions WHERE run = ?", [run]).fetchall()
        [(1423,)]
        """
        listed = None
        if species is not None:
            from biowarehouse.formats.species_lists import given_species

            listed = tuple(given_species(species, self._reporter.note))
        return self._job(lambda queue, _: queue.predict(run, view, where, name, {}, listed))

    def apply(
        self,
        function: "Callable[[pl.DataFrame], Any]",
        view: str,
        *,
        where: str | None = None,
        name: str | None = None,
        batch_size: int = 0,
        workers: int = 0,
    ) -> str:
        """Stream a view through a function of yours. What it returns becomes a run, and a view of the same name.

        If the function raises, the error names the batch's documents and nothing is stored.

        Parameters
        ----------
        function
            It takes a Polars frame of the view's rows, and returns a Polars, pandas or Arrow table of any length.
        view
            Any view or table.
        where
            A SQL condition on the view's rows.
        name
            The name of the run and of its view. By default, the function's and the view's, joined.
        batch_size
            The most rows in a batch. Consecutive rows with one `doc_id` stay together even if they are more.
            By default, from 100 to 100,000, by the size of the view.
        workers
            Processes to use; by default, one a core. With 1, the function runs in this process.

        Returns
        -------
        The run's name.

        Examples
        --------
        >>> import polars as pl
        >>> def title_lengths(articles):
        ...     return articles.select("doc_id", length=pl.col("title").str.len_chars())
        >>> warehouse.apply(title_lengths, "articles", where="pmid = 900000001", name="lengths")
        'lengths'
        >>> warehouse.sql("SELECT doc_id, length > 0 FROM lengths").fetchall()
        [('pmc:PMC900000001', True)]
        """
        from biowarehouse.models.functions.job import request_apply

        given: dict[str, object] = {"batch_size": batch_size, "workers": workers}
        return self._job(lambda queue, snapshot: request_apply(queue, snapshot, function, view, where, name, given))

    def evaluate(self, run: str, settings: Mapping[str, object] | None = None, **more: object) -> Relation:
        """Measure a run, and store the figures in `metrics` in place of its last evaluation's.

        Parameters
        ----------
        run
            The run.
        settings, **more
            Settings of the evaluation, such as `annotations` or `labels`.

        Returns
        -------
        Its overall figures: `run`, `subject`, `metric` and `value`.

        Examples
        --------
        >>> warehouse.evaluate("bp").filter("metric = 'craft_f1'").columns
        ['run', 'subject', 'metric', 'value']
        """
        name = self._job(lambda queue, _: queue.evaluate(run, {**(settings or {}), **more}))
        with self._snapshot() as snapshot:
            figures = snapshot.db.sql(f"{_OVERALL_FIGURES} ORDER BY ALL", params=[name]).to_arrow_table()
        return self._session.relation(figures)

    def compare(self, baseline: str, *runs: str, metric: str | None = None) -> Relation:
        """Test each run against a baseline, paired by trait, word group or document.

        Parameters
        ----------
        baseline, *runs
            Runs that were measured on the same data.
        metric
            Only this metric. By default, each that they share.

        Returns
        -------
        A row for each run and metric, with both means, their difference, its interval and a p-value.

        Examples
        --------
        >>> simple = warehouse.train("species_texts", "taxonomy", where="source = 'demo'", name="relatives")
        >>> warehouse.compare(simple, "traits", metric="auc").select("run, metric").fetchall()
        [('traits', 'auc')]
        """
        from biowarehouse.studies.comparison import compare

        with self._snapshot() as snapshot:
            return self._session.relation(compare(snapshot, baseline, runs, metric))

    def study(
        self, name: StrPath, values: Mapping[str, object] | None = None, *, quick: bool = False, **more: object
    ) -> list[str]:
        """Run a grid of runs, reusing those that exist, and store each table of its results as a view.

        Parameters
        ----------
        name
            A study that comes with biowarehouse, or a TOML file.
        values, **more
            Values that replace those of its grid.
        quick
            Run the small grid, not the paper's.

        Returns
        -------
        The names of the views.

        Examples
        --------
        >>> from pathlib import Path
        >>> _ = Path("sizes.toml").write_text('''
        ... question = "How does the loss depend on the size of a vector?"
        ... values.dim = [4, 8]
        ... cells.vectors = { model = "word2vec", view = "specific_corpus", settings.dim = "${dim}" }
        ... tables.runs.sql = "SELECT dim, run FROM cells"
        ... ''')
        >>> warehouse.study("sizes.toml")
        ['study_sizes_runs']
        """
        from biowarehouse.studies.study import run_study

        return run_study(self._context, str(name), quick, {**(values or {}), **more})

    def plan(
        self, name: StrPath, values: Mapping[str, object] | None = None, *, quick: bool = False, **more: object
    ) -> "Plan":
        """Say what `study` would run, and check its settings. Nothing is written.

        Parameters
        ----------
        name, values, quick, **more
            As for `study`.

        Returns
        -------
        The plan. Print it for a summary; `seconds` is its estimated time.

        Examples
        --------
        >>> warehouse.plan("phenotype-models", quick=True).seconds > 0
        True
        """
        from biowarehouse.studies.plan import make_plan

        with self._snapshot() as snapshot:
            return make_plan(self._context, snapshot, str(name), quick, {**(values or {}), **more})

    @staticmethod
    def models() -> list[dict[str, str]]:
        """List the models that can be trained, those of installed packages included.

        Returns
        -------
        A dict for each setting of each model: `model`, `setting`, `default` and `meaning`.

        Examples
        --------
        >>> [row["default"] for row in Warehouse.models() if (row["model"], row["setting"]) == ("glove", "dim")]
        ['100']
        """
        from biowarehouse.models.registry import describe, trainable_models

        return [row for model in trainable_models(Reporter(True).note) for row in describe(model)]

    def _job(self, ask: "Callable[[Queue, Snapshot], str]") -> str:
        from biowarehouse.runs.requests import Queue
        from biowarehouse.runs.runner import run_all

        with self._snapshot() as snapshot:
            name = RunName(ask(queue := Queue(self._context, snapshot), snapshot))
        if queue.reused:
            self._reporter.note(f"Run {name} is the same and up to date. Give a name to make another.")
        run_all(self._context, queue.requests)
        name.folder = self._folder
        return name
