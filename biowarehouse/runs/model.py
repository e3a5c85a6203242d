"""What a model declares about itself. Built-in models and those of other packages use the same declaration."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from pkgutil import resolve_name
from typing import Any

from biowarehouse.errors import SettingError
from biowarehouse.settings import NoSettings

Step = Callable[..., Any] | str
"""A function; or its place, as "package.module:function", to be imported only when it is needed."""


@dataclass(frozen=True)
class Model:
    """A kind of run: its settings, its functions and its tables. Pass it to `register_model`.

    Each function is given a `Job`, through which it reads and writes. It may also be named by a string, such as
    "my_package.topics:train", so that its libraries are imported only when it runs.

    Parameters
    ----------
    name
        As in `train --model NAME`.
    summary
        One line for `biowarehouse models`.
    settings
        A frozen dataclass. `setting` gives a field its meaning and limits.
    train
        `train(job, settings)` saves what it learns in `job.model_folder()`, and may write rows.
    predict
        `predict(job, trained, settings)` applies the run `trained`, whose settings it is given, to the job's view.
    evaluate
        `evaluate(job, run, settings)` stores figures about a run with `job.measure`. Its settings are those of the
        evaluation. A run is a dict of its columns in `runs`.
    tables
        Its own tables, each as a name and its columns in SQL. Each gains the column `run`, and becomes a view of
        that name. A model may also write the built-in tables of results, such as `mentions`.
    needs
        The columns that a view must have.
    evaluation_settings
        A frozen dataclass, for `evaluate`.
    by_document
        The tasks, of "train" and "predict", in which each document stands alone. A cluster divides those.
    results
        `export` writes the first of these tables in which a run has rows. By default, and when the model is not
        loaded, a workbook or database gets all of the run's tables.
    check_settings
        `check_settings(db, settings)` raises an error if the warehouse lacks something that they name. A study
        calls it before any work.
    training_seconds
        `training_seconds(workload, settings)` estimates the seconds on one core, for a study's plan. `workload` has
        `million_words`, `n_documents`, the query `selection`, and the connection `db`.
    prediction_seconds
        Likewise for prediction, and for each million words.
    revision
        Raise it when the same request would give other results, so that older runs no longer serve an unnamed one.
    package
        Filled in for a model from an entry point: its package's name and version. Each run records it, and a run of
        another version does not serve an unnamed request.

    Examples
    --------
    >>> from biowarehouse import Model, register_model
    >>> def count(job, settings):
    ...     for batch in job.documents():
    ...         job.write("characters", batch.select("doc_id", n=batch["text"].str.len_chars()))
    >>> register_model(Model("length", train=count, tables={"characters": "doc_id VARCHAR, n INTEGER"}))
    >>> run = warehouse.train("all_corpus", "length")
    >>> warehouse.sql("FROM characters").columns
    ['run', 'doc_id', 'n']
    """

    name: str
    summary: str = ""
    settings: type[Any] = NoSettings
    train: Step | None = None
    predict: Step | None = None
    evaluate: Step | None = None
    tables: Mapping[str, str] = field(default_factory=dict)
    needs: tuple[str, ...] = ("doc_id",)
    evaluation_settings: type[Any] = NoSettings
    by_document: tuple[str, ...] = ()
    results: tuple[str, ...] = ()
    check_settings: Step | None = None
    training_seconds: Step | None = None
    prediction_seconds: float = 2
    revision: int = 1
    package: str = ""


def function_of(step: Step) -> Callable[..., Any]:
    return resolve_name(step) if isinstance(step, str) else step


def require_task(model: Model, task: str) -> Step:
    if (step := getattr(model, task)) is None:
        raise SettingError(f"A run of {model.name} ({model.summary.lower() or 'no summary'}) cannot {task}.")
    return step


def runs_named(settings: Any) -> list[str]:
    """The values of the settings that may name other runs."""
    values = (getattr(settings, setting.name) for setting in fields(settings) if setting.metadata.get("names_run"))
    return list(filter(None, values))
