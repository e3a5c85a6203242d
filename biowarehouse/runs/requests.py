"""A request for a job, checked and named before any work starts."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import count
from typing import Any

import duckdb
from xxhash import xxh3_64_hexdigest

from biowarehouse import settings as settings_module
from biowarehouse import sql_files
from biowarehouse.errors import SettingError, unknown
from biowarehouse.runs import run_table, tables
from biowarehouse.runs.context import Context
from biowarehouse.runs.model import Model, require_task, runs_named
from biowarehouse.runs.staleness import view_query
from biowarehouse.store import names
from biowarehouse.store.connection import relation_names, rows
from biowarehouse.store.quoting import literal
from biowarehouse.store.snapshot import Snapshot

RESOLVE_LIST = sql_files.load(__file__, "listed_taxa")


@dataclass(frozen=True)
class Request:
    task: str  # train, predict or evaluate
    name: str  # Of the run that it makes, or that it evaluates.
    model: Model
    settings: Any
    view: str | None = None
    where: str | None = None
    trained_run: str | None = None
    species: tuple[str, ...] | None = None
    trained_at: str = ""  # Tells a trained run from an earlier one of the same name.
    reads_rows: bool = False  # Whether its input is the view's rows, rather than the documents that they name.

    @property
    def selection(self) -> str:
        """The query for its rows. Empty for an evaluation."""
        return view_query(self.view, self.where) if self.view else ""

    def runs_read(self) -> list[str]:
        """The names, as given, of any runs that it builds on."""
        return [*filter(None, [self.trained_run]), *runs_named(self.settings)]

    def row(self) -> run_table.Run:
        """Its columns of `runs`."""
        return {
            "model": self.model.name,
            "trained_run": self.trained_run,
            "view_name": self.view,
            "view_filter": self.where,
            "settings": json.dumps(asdict(self.settings)),
        }

    def model_versions(self) -> dict[str, Any]:
        """Its model's entries in `runs.versions`."""
        package = {"model_package": self.model.package} if self.model.package else {}
        return {"model_revision": self.model.revision, **package}

    def asks_for(self, run: run_table.Run) -> bool:
        """Whether a run was made by the same request and revision of the model, however its settings were spelled."""
        if any(run[key] != value for key, value in self.row().items() if key != "settings"):
            return False
        recorded = {"model_revision": 1} | json.loads(run["versions"] or "{}")
        if not self.model_versions().items() <= recorded.items():
            return False
        stored = run_table.settings_of(run)
        try:
            return stored.keys() == asdict(self.settings).keys() and (
                settings_module.parse(type(self.settings), stored) == self.settings
            )
        except SettingError:  # The model has changed its limits since.
            return False


class Queue:
    """Requests in the order in which they were made. Each method returns the name of the run."""

    def __init__(self, context: Context, snapshot: Snapshot, *, any_name: bool = False) -> None:
        """With `any_name`, an unnamed request may reuse even a run to which a user gave a name."""
        self._context, self._snapshot, self._any_name = context, snapshot, any_name
        self.requests: list[Request] = []
        self.reused: list[str] = []

    def train(self, view: str, model: str, where: str | None, name: str | None, given: Mapping[str, object]) -> str:
        require_task(declared := self._context.find_model(model), "train")
        settings = settings_module.parse(declared.settings, given)
        return self.add(Request("train", "", declared, settings, self.checked_view(view, where, declared), where), name)

    def predict(
        self,
        run: str,
        view: str | None,
        where: str | None,
        name: str | None,
        given: Mapping[str, object],
        species: tuple[str, ...] | None = None,
    ) -> str:
        trained = self._run(run)
        if trained["trained_run"]:
            raise SettingError(f"Run {run!r} holds predictions. Predict with {trained['trained_run']!r} instead.")
        require_task(model := self._context.find_model(trained["model"]), "predict")
        settings = settings_module.parse(settings_module.NoSettings, given)
        if species is not None:
            if "tax_id" not in model.needs:
                raise SettingError(f"Run {run!r} does not predict for species. Give it a view.")
            if not species:
                raise SettingError("The list of species is empty.")
            listed = self._listed_condition(species)
            view, where = view or "species_texts", f"({where}) AND {listed}" if where else listed
        if view is None:
            raise SettingError("Say what to predict for: a view, or a list of species.")
        view, trained_at = self.checked_view(view, where, model), str(trained.get("started", ""))
        return self.add(Request("predict", "", model, settings, view, where, trained["run"], species, trained_at), name)

    def _listed_condition(self, species: Sequence[str]) -> str:
        """The condition on a view's rows for a list: its species, and all those that answer for a genus or family."""
        taxa = rows(self._snapshot.db, f"SELECT DISTINCT tax_id, kin FROM ({RESOLVE_LIST}) ORDER BY ALL", list(species))
        listed = f"tax_id IN ({', '.join(dict.fromkeys(str(tax_id or 'NULL') for tax_id, _ in taxa))})"
        if families := ", ".join(literal(kin) for _, kin in taxa if kin):
            members = f"SELECT tax_id FROM lineage WHERE domain || '/' || coalesce(family, genus) IN ({families})"
            return f"({listed} OR tax_id IN ({members}))"
        return listed

    def evaluate(self, run: str, given: Mapping[str, object]) -> str:
        row = self._run(run)
        require_task(model := self._context.find_model(row["model"]), "evaluate")
        request = Request("evaluate", row["run"], model, settings_module.parse(model.evaluation_settings, given))
        if request not in self.requests:
            self.requests.append(request)
        return request.name

    def checked_view(self, view: str, where: str | None, model: Model) -> str:
        """The view's name as it is stored, if the model can read it."""
        known = {name.lower(): name for name in relation_names(self._snapshot.db)}
        if view.lower() not in known:
            raise unknown("view", view, known.values())
        try:
            columns = self._snapshot.db.sql("FROM query(?)", params=[view_query(view, where)]).columns
        except duckdb.Error as error:
            raise SettingError(f"Cannot select from {view!r}{f' where {where}' if where else ''}: {error}") from error
        for needed in model.needs:
            if needed not in map(str.lower, columns):
                raise SettingError(
                    f"{view!r} has no {needed} column, which {model.name} needs. It has {', '.join(columns)}."
                )
        return known[view.lower()]

    def add(self, request: Request, name: str | None) -> str:
        """Queue a request. One without a name reuses a finished run of the same request, unless that is stale."""
        if name is None:
            name, is_done = self._default_name(request)
            if is_done:
                self.reused.append(name)
                return name
        request = replace(request, name=name)
        if request not in self.requests:
            run_table.require_free(self._snapshot, name)
            tables.require_usable(self._snapshot, request.model)
            if any(other.name.lower() == name.lower() for other in self.requests):
                raise SettingError(f"Two different jobs are both named {name!r}. Give each its own name, or none.")
            self.requests.append(request)
        return name

    def _run(self, name: str) -> run_table.Run:
        queued = (request for request in self.requests if request.name == name and request.task != "evaluate")
        request = next(queued, None)
        return request.row() | {"run": name} if request else run_table.finished(self._snapshot, name)

    def _default_name(self, request: Request) -> tuple[str, bool]:
        """The name, and whether it is that of a finished run which can be reused."""
        label = names.from_text(f"{request.trained_run or request.model.name}_{request.view}")
        digest = xxh3_64_hexdigest(json.dumps([request.row(), request.species, request.trained_at]).encode())
        existing = run_table.all_runs(self._snapshot)
        read = [existing[name.lower()] for name in request.runs_read() if name.lower() in existing]
        # A Python function of the same name may do something else by now.
        can_reuse = not self._context.needs_functions(request.selection)

        def is_reusable(run: run_table.Run) -> bool:
            is_same = can_reuse and run["status"] == "done" and not run["stale"] and request.asks_for(run)
            return is_same and all(source["started"] < run["started"] for source in read)

        if request.species is None:  # Only the digest tells two lists of species apart.
            unnamed = re.compile(rf"{re.escape(label)}_[0-9a-f]{{6}}(_\d+)?")
            for run in existing.values():
                if (self._any_name or unnamed.fullmatch(run["run"])) and is_reusable(run):
                    return run["run"], True
        for name in (f"{label}_{digest[:6]}" + f"_{number}" * (number > 1) for number in count(1)):
            taken = existing.get(name.lower())
            if not taken or taken["status"] != "done":
                return name, False
            if is_reusable(taken):
                return name, True
        raise AssertionError
