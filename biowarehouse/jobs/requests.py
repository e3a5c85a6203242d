"""A request for a job, checked and named before any work starts."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from itertools import count
from typing import Any

import duckdb
from xxhash import xxh3_64_hexdigest

from biowarehouse import settings as settings_module
from biowarehouse.errors import SettingError, unknown
from biowarehouse.jobs import registry, runs
from biowarehouse.store import names
from biowarehouse.store.connection import column, relation_names
from biowarehouse.store.inputs import view_query
from biowarehouse.store.snapshot import Snapshot

RESOLVE_LIST = "SELECT query, tax_id, status FROM resolve_species(?)"


@dataclass(frozen=True)
class Request:
    task: str  # train, predict or evaluate
    name: str  # Of the run that it makes, or that it evaluates.
    model: str
    settings: Any
    view: str | None = None
    where: str | None = None
    trained_run: str | None = None
    species: tuple[str, ...] | None = None
    salt: str = ""  # Tells a trained run from an earlier one of the same name.

    def runs_read(self) -> list[str]:
        """The names, as given, of any runs that it builds on."""
        named = (getattr(self.settings, setting, None) for setting in ("embedding", "encoding"))
        return list(filter(None, [self.trained_run, *named]))

    def row(self) -> runs.Run:
        """Its columns of `runs`."""
        return {
            "model": self.model,
            "trained_run": self.trained_run,
            "view_name": self.view,
            "view_filter": self.where,
            "settings": json.dumps(asdict(self.settings)),
        }


class Queue:
    """Requests in the order in which they were made. Each method returns the name of the run."""

    def __init__(self, snapshot: Snapshot, *, any_name: bool = False) -> None:
        """With `any_name`, an unnamed request is served even by a run to which a user gave a name."""
        self._snapshot, self._any_name = snapshot, any_name
        self.requests: list[Request] = []
        self.reused: list[str] = []

    def train(self, view: str, model: str, where: str | None, name: str | None, given: Mapping[str, object]) -> str:
        settings = settings_module.parse(registry.trainable(model).settings, given)
        return self._add(Request("train", "", model, settings, self.checked_view(view, where, model), where), name)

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
        settings = settings_module.parse(settings_module.NoSettings, given)
        if species is not None:
            if "tax_id" not in registry.of_run(trained["model"]).needs:
                raise SettingError(f"Run {run!r} does not predict for species. Give it a view.")
            if not species:
                raise SettingError("The list of species is empty.")
            ids = column(self._snapshot.db, f"SELECT DISTINCT tax_id FROM ({RESOLVE_LIST}) ORDER BY 1", list(species))
            listed = f"tax_id IN ({', '.join(str(found or 'NULL') for found in ids)})"
            view, where = view or "species_texts", f"({where}) AND {listed}" if where else listed
        if view is None:
            raise SettingError("Say what to predict for: a view, or a list of species.")
        view = self.checked_view(view, where, trained["model"])
        salt = str(trained.get("started", ""))
        return self._add(
            Request("predict", "", trained["model"], settings, view, where, trained["run"], species, salt),
            name,
        )

    def evaluate(self, run: str, given: Mapping[str, object]) -> str:
        row = self._run(run)
        settings = settings_module.parse(registry.of_run(row["model"]).evaluation_settings, given)
        request = Request("evaluate", row["run"], row["model"], settings)
        if request not in self.requests:
            self.requests.append(request)
        return request.name

    def _run(self, name: str) -> runs.Run:
        queued = (request for request in self.requests if request.name == name and request.task != "evaluate")
        request = next(queued, None)
        return request.row() | {"run": name} if request else runs.finished(self._snapshot, name)

    def checked_view(self, view: str, where: str | None, model: str) -> str:
        """The view's name as it is stored, if the model can read it."""
        known = {name.lower(): name for name in relation_names(self._snapshot.db)}
        if view.lower() not in known:
            raise unknown("view", view, known.values())
        try:
            columns = self._snapshot.db.sql("FROM query(?)", params=[view_query(view, where)]).columns
        except duckdb.Error as error:
            raise SettingError(f"Cannot select from {view!r}{f' where {where}' if where else ''}: {error}") from error
        for needed in registry.of_run(model).needs:
            if needed not in map(str.lower, columns):
                raise SettingError(
                    f"{view!r} has no {needed} column, which {model} needs. It has {', '.join(columns)}."
                )
        return known[view.lower()]

    def _add(self, request: Request, name: str | None) -> str:
        """Without a name, a request is known by what it asks for, so a fresh run of the same serves again."""
        if name is None:
            name, is_done = self._default_name(request)
            if is_done:
                self.reused.append(name)
                return name
        request = replace(request, name=name)
        if request not in self.requests:
            runs.require_free(self._snapshot, name)
            if any(other.name.lower() == name.lower() for other in self.requests):
                raise SettingError(f"Two different jobs are both named {name!r}. Give each its own name, or none.")
            self.requests.append(request)
        return name

    def _default_name(self, request: Request) -> tuple[str, bool]:
        asked = request.row()
        label = names.from_text(f"{request.trained_run or request.model}_{request.view}")
        base = f"{label}_{xxh3_64_hexdigest(json.dumps([asked, request.species, request.salt]).encode())[:6]}"
        existing = runs.all_runs(self._snapshot)
        read = [existing[name.lower()] for name in request.runs_read() if name.lower() in existing]

        def serves(run: runs.Run) -> bool:
            is_same = run["status"] == "done" and not run["stale"] and asked.items() <= run.items()
            return is_same and all(source["started"] < run["started"] for source in read)

        if self._any_name and (twin := next(filter(serves, existing.values()), None)):
            return twin["run"], True
        for name in (base if number == 1 else f"{base}_{number}" for number in count(1)):
            run = existing.get(name.lower())
            if not run or run["status"] != "done":
                return name, False
            if serves(run):
                return name, True
        raise AssertionError
