"""What a model's functions are given: a state of the warehouse to read, and somewhere to write."""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from biowarehouse.errors import WarehouseError, unknown
from biowarehouse.parallel.executor import Executor
from biowarehouse.progress import Reporter
from biowarehouse.runs import run_table, tables
from biowarehouse.runs.context import Context
from biowarehouse.runs.requests import Request
from biowarehouse.runs.staleness import readers_query, rows_fingerprint
from biowarehouse.store.changes import Change, run_key
from biowarehouse.store.connection import Connection
from biowarehouse.store.declarations import stored_tables
from biowarehouse.store.parts import USER_PREFIX, Part, write_empty_part, write_part
from biowarehouse.store.schema import arrow_schema
from biowarehouse.store.snapshot import Snapshot

if TYPE_CHECKING:
    import polars as pl

SELECTED = "temp.selected"
"""The rows of the job's view: the columns that its model needs."""
DOCUMENTS = "temp.selected_documents"
"""The documents among them: doc_id, record, digest and n_words."""
REQUESTED = "temp.requested"
"""With a list of species, a row for each: query, tax_id (null if it matched none) and status."""


@dataclass
class Results:
    """What a job has made so far, and from what."""

    change: Change = field(default_factory=Change)
    n_documents: int = 0
    fingerprint: str = ""  # Of those documents.
    dependencies: dict[str, str | None] = field(default_factory=dict)  # No digest if it calls a Python function.
    required_runs: list[str] = field(default_factory=list)
    constants: dict[str, Any] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)

    def note_versions(self) -> None:
        self.versions |= run_table.versions()

    def include(self, other: "Results") -> None:
        self.change.extend(other.change)
        self.n_documents = self.n_documents or other.n_documents
        self.fingerprint = self.fingerprint or other.fingerprint
        self.dependencies |= other.dependencies
        self.required_runs += other.required_runs
        self.constants |= other.constants
        self.versions |= other.versions


@dataclass
class Job:
    """What a model's `train`, `predict` and `evaluate` work with. The runner makes it.

    Whatever the function writes appears in one commit once it has returned; if it raises, nothing does.

    Attributes
    ----------
    name
        The name of the run.
    db
        A DuckDB connection that reads the warehouse as it was when the job began.
    reporter
        `reporter.note(text)` tells the user something.
    executor
        `executor.workers(count)` gives worker processes, or the cluster if one is in use.

    Examples
    --------
    >>> def train(job, settings):
    ...     job.measure([{"metric": "documents", "value": sum(len(batch) for batch in job.documents())}])
    >>> register_model(Model("counter", train=train))
    >>> run = warehouse.train("all_corpus", "counter", where="pmid <= 900000003")
    >>> warehouse.sql("SELECT metric, value FROM metrics WHERE run = ?", [run]).fetchall()
    [('documents', 3.0)]
    """

    request: Request
    context: Context
    snapshot: Snapshot
    workspace: Path
    tags: dict[str, str] = field(default_factory=dict)
    results: Results = field(default_factory=Results)

    @property
    def name(self) -> str:
        return self.request.name

    @property
    def db(self) -> Connection:
        return self.snapshot.db

    @property
    def reporter(self) -> Reporter:
        return self.context.reporter

    @property
    def executor(self) -> Executor:
        return self.context.executor

    @property
    def has_species_list(self) -> bool:
        return self.request.species is not None

    def documents(self, *columns: str) -> "Iterator[pl.DataFrame]":
        """Stream the documents of the job's view, a few hundred thousand words at a time.

        Parameters
        ----------
        *columns
            Columns of the view to add, such as a label. The run turns stale when their values change.

        Returns
        -------
        Polars frames with `doc_id`, `text` and those columns. A document without any text has no row.

        Examples
        --------
        >>> def train(job, settings):
        ...     print(next(job.documents("year")).columns)
        >>> register_model(Model("reader", train=train))
        >>> run = warehouse.train("all_corpus", "reader")
        ['doc_id', 'text', 'year']
        """
        from biowarehouse.runs.documents import document_frames

        return document_frames(self, columns)

    def write(self, table: str, batches: Any) -> None:
        """Store rows of results. The column `run` is filled in, and any other that is left out is null.

        Parameters
        ----------
        table
            One of the model's own tables, or a built-in table of results such as `mentions`.
        batches
            A Polars, pandas or Arrow table, or an iterable of them, which is read one at a time.

        Examples
        --------
        >>> import polars as pl
        >>> def train(job, settings):
        ...     job.write("greetings", pl.DataFrame({"word": ["hello"]}))
        >>> register_model(Model("greeter", train=train, tables={"greetings": "word VARCHAR"}))
        >>> run = warehouse.train("all_corpus", "greeter", name="hi")
        >>> warehouse.sql("FROM greetings").fetchall()
        [('hi', 'hello')]
        """
        model = self.request.model
        if table in model.tables:
            stored, schema = USER_PREFIX + table, tables.declared_schema(self.db, model, table)
        elif table in stored_tables() and "run" in arrow_schema(table).names:
            stored, schema = table, arrow_schema(table)
        else:
            of_results = (name for name in stored_tables() if "run" in arrow_schema(name).names)
            raise unknown("table of results", table, [*model.tables, *of_results])
        if "sentence" in schema.names and self.request.selection:
            self.depends_on(readers_query(self.request.selection))
        frames = [batches] if hasattr(type(batches), "columns") else batches
        parts = write_part(
            self.workspace, stored, (tables.conformed(rows, schema, table, self.name) for rows in frames)
        )
        self.add(parts if parts or stored == table else [write_empty_part(self.workspace, stored, schema)])

    def measure(self, metrics: Iterable[dict[str, Any]]) -> None:
        """Store figures about the run.

        Parameters
        ----------
        metrics
            Each has a `metric` and a `value`, and may have other columns of `metrics`. One with a `unit`, such as a
            trait or a document, goes to `unit_metrics`, where `compare` pairs runs by it. NaN is stored as null.

        Examples
        --------
        >>> register_model(Model("fixed", train=lambda job, _: job.measure([{"metric": "size", "value": 2}])))
        >>> run = warehouse.train("all_corpus", "fixed")
        >>> warehouse.sql("SELECT value FROM metrics WHERE run = ?", [run]).fetchall()
        [(2.0,)]
        """
        figures = list(map(_checked_metric, metrics))
        for table, has_unit in (("metrics", False), ("unit_metrics", True)):
            if chosen := [row for row in figures if ("unit" in row) == has_unit]:
                self.write(table, pa.Table.from_pylist(chosen, arrow_schema(table)))

    def model_folder(self) -> Path:
        """The folder in which to save the model. Save arrays and JSON: a pickle could run code on whoever loads it.

        Returns
        -------
        An empty folder, which is committed with the run.

        Examples
        --------
        >>> def train(job, settings):
        ...     (job.model_folder() / "word.txt").write_text("spore")
        >>> def predict(job, trained, settings):
        ...     print((job.folder_of(trained) / "word.txt").read_text())
        >>> register_model(Model("keeper", train=train, predict=predict))
        >>> run = warehouse.predict(warehouse.train("all_corpus", "keeper"), "all_corpus")
        spore
        """
        (folder := self.workspace / "model").mkdir(exist_ok=True)
        return folder

    def folder_of(self, run: run_table.Run) -> Path:
        """Where a trained run saved its model. Its files are verified first.

        Parameters
        ----------
        run
            The run, as `predict` and `evaluate` are given it.

        Returns
        -------
        A folder to read, and not to change.

        Examples
        --------
        >>> def predict(job, trained, settings):
        ...     print([file.name for file in job.folder_of(trained).iterdir()])
        >>> register_model(Model("lister", train=lambda job, _: (job.model_folder() / "a").touch(), predict=predict))
        >>> run = warehouse.predict(warehouse.train("all_corpus", "lister"), "all_corpus")
        ['a']
        """
        return self.snapshot.model_folder(run["run"])

    def depends_on(self, query: str) -> None:
        """Make the run turn stale when a query's rows change, as it does when its documents do.

        Parameters
        ----------
        query
            A SELECT of anything else that the model reads, such as its labels.

        Examples
        --------
        >>> warehouse.sql("CREATE TABLE seeds AS SELECT 'spore' AS word")
        >>> register_model(Model("seeded", train=lambda job, _: job.depends_on("FROM seeds")))
        >>> run = warehouse.train("all_corpus", "seeded")
        >>> warehouse.sql("INSERT INTO seeds VALUES ('cyst'); SELECT stale FROM runs WHERE run = ?", [run]).fetchall()
        [(True,)]
        """
        can_repeat = not self.context.needs_functions(query)
        self.results.dependencies[query] = rows_fingerprint(self.db, query) if can_repeat else None

    def requires(self, run: str) -> None:
        """Keep another run from being dropped while this one exists, because prediction needs it.

        Parameters
        ----------
        run
            Its name.

        Examples
        --------
        >>> register_model(Model("borrower", train=lambda job, _: job.requires("micro")))
        >>> run = warehouse.train("all_corpus", "borrower", name="borrowing")
        >>> warehouse.drop("micro")
        Traceback (most recent call last):
        biowarehouse.errors.SettingError: Cannot drop 'micro': run 'borrowing' cannot predict without it...
        """
        self.results.required_runs.append(run_table.finished(self.snapshot, run)["run"])

    def record_constants(self, constants: Any) -> None:
        """Record, in `runs.constants`, the tuned values that are not settings.

        Parameters
        ----------
        constants
            A dataclass or a dict, of NumPy values or any that JSON can hold.

        Examples
        --------
        >>> register_model(Model("tuned", train=lambda job, _: job.record_constants({"smoothing": 0.5})))
        >>> run = warehouse.train("all_corpus", "tuned")
        >>> warehouse.sql("SELECT constants FROM runs WHERE run = ?", [run]).fetchall()
        [('{"smoothing": 0.5}',)]
        """
        given = constants if isinstance(constants, dict) else asdict(constants)
        self.results.constants |= json.loads(json.dumps(given, default=_from_numpy))

    def record_losses(self, losses: Iterable[float], split: str = "train") -> None:
        """Store a loss for each epoch, which the report draws as a curve.

        Parameters
        ----------
        losses
            In the order of the epochs.
        split
            Which data they were measured on.

        Examples
        --------
        >>> register_model(Model("learner", train=lambda job, _: job.record_losses([0.9, 0.4])))
        >>> run = warehouse.train("all_corpus", "learner")
        >>> warehouse.sql("SELECT epoch, value FROM metrics WHERE run = ? ORDER BY epoch", [run]).fetchall()
        [(1, 0.9), (2, 0.4)]
        """
        self.measure({"metric": "loss", "split": split, "epoch": i, "value": loss} for i, loss in enumerate(losses, 1))

    def add(self, parts: Iterable[Part]) -> None:
        # For the built-in models that write parts by themselves. It is not part of the documented interface.
        tags: dict[str, Any] = {"owner": run_key(self.name), **self.tags}
        self.results.change.parts += [replace(part, **tags) for part in parts]


def _checked_metric(row: dict[str, Any]) -> dict[str, Any]:
    if not (isinstance(row, dict) and {"metric", "value"} <= row.keys()):
        raise WarehouseError(f"measure takes dicts such as [{{'metric': 'auc', 'value': 0.9}}], not {row!r}.")
    columns = [*arrow_schema("metrics").names, "unit"]
    if extra := [key for key in row if key not in columns]:
        raise unknown("column of metrics", extra[0], columns)
    value = None if row["value"] is None or math.isnan(row["value"]) else float(row["value"])
    return row | {"value": value} | ({"unit": str(row["unit"])} if row.get("unit") is not None else {})


def _from_numpy(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise WarehouseError(f"Cannot record {value!r} as a constant. Give a number, a string, a list or a dict.")
    return value.tolist()
