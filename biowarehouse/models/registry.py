"""Every model by its name: the built-in ones, those that a program registers, and those of installed packages."""

import secrets
from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from typing import TYPE_CHECKING

from biowarehouse.errors import SettingError, WarehouseError, unknown
from biowarehouse.models import documents, embeddings, functions, phenotypes, tagging, taxa
from biowarehouse.runs.model import Model
from biowarehouse.settings import choices_of, default_of, require_supported, spelled

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINTS = "biowarehouse.models"

BUILT_IN = {
    model.name: model
    for family in (embeddings, phenotypes, taxa, tagging, documents, functions)
    for model in family.MODELS
}

_registered: dict[str, Model] = {}


def register_model(model: Model) -> None:
    """Let this process train, apply and evaluate a model of your own. One of the same name is replaced.

    Runs that were made before the call never serve an unnamed request after it.

    A package needs no such call: it names its `Model` in the entry point group `biowarehouse.models`, and the command
    line then has it too.

    Parameters
    ----------
    model
        Its declaration. Its name must not be that of a built-in model.

    Examples
    --------
    >>> from biowarehouse import Model, register_model
    >>> def train(job, settings):
    ...     job.write("titles", (batch.select("doc_id", "title") for batch in job.documents("title")))
    >>> register_model(Model("title-copier", train=train, tables={"titles": "doc_id VARCHAR, title VARCHAR"}))
    >>> warehouse.train("all_corpus", "title-copier", name="copied")
    'copied'
    """
    # Its functions may have been edited since an earlier registration, so that one's runs must not serve.
    _registered[model.name] = replace(_checked(model), revision=secrets.randbits(31))


def find_model(name: str) -> Model:
    """Another package's code is imported only here: when it is installed, and its model is asked to do something."""
    if model := BUILT_IN.get(name) or _registered.get(name):
        return model
    installed = _installed()
    if name not in installed:
        trainable = (known for known, model in (BUILT_IN | _registered).items() if model.train)
        error = unknown("model", name, [*trainable, *installed])
        raise SettingError(f"{error} For a model from another package, install that or call register_model.")
    return _load(installed[name])


def loaded_model(name: str) -> Model | None:
    """The model, if that needs no import."""
    return BUILT_IN.get(name) or _registered.get(name)


def trainable_models(note: Callable[[str], None]) -> list[Model]:
    """An installed package that cannot be imported costs only itself, with a note."""
    for name, entry_point in _installed().items():
        try:
            if not loaded_model(name):
                _load(entry_point)
        except WarehouseError as error:
            note(str(error))
    return [model for model in (BUILT_IN | _registered).values() if model.train]


def describe(model: Model) -> list[dict[str, str]]:
    """A row for each setting; or one with no setting, for a model that has none."""
    described = [
        {
            "model": model.name,
            "setting": setting.name,
            "default": spelled(default_of(setting)),
            "meaning": ": ".join(
                filter(None, [setting.metadata.get("meaning"), " | ".join(choices_of(model.settings, setting.name))])
            ),
        }
        for setting in fields(model.settings)
    ]
    return described or [{"model": model.name, "setting": "", "default": "", "meaning": ""}]


def _installed() -> "dict[str, EntryPoint]":
    from importlib.metadata import entry_points

    return {entry_point.name: entry_point for entry_point in entry_points(group=ENTRY_POINTS)}


def _load(entry_point: "EntryPoint") -> Model:
    try:
        model = entry_point.load()
    except Exception as error:
        raise WarehouseError(
            f"Cannot import the model {entry_point.name} from {entry_point.value}: {error!r}"
        ) from error
    if not isinstance(model, Model) or model.name != entry_point.name:
        raise WarehouseError(f"{entry_point.value} must be a biowarehouse.Model whose name is {entry_point.name!r}.")
    package = f"{entry_point.dist.name} {entry_point.dist.version}" if entry_point.dist else ""
    _registered[model.name] = replace(_checked(model), package=package)
    return _registered[model.name]


def _checked(model: Model) -> Model:
    if not isinstance(model, Model):
        raise SettingError(f"register_model takes a biowarehouse.Model, not {model!r}.")
    if model.name in BUILT_IN:
        raise SettingError(f"A built-in model is named {model.name!r}. Choose another name.")
    if not isinstance(model.summary, str):
        raise SettingError(f"The second argument of Model is a summary. Give {model.name} its function as train=.")
    for argument in ("needs", "by_document", "results"):
        if isinstance(given := getattr(model, argument), str):
            raise SettingError(f"{argument} of {model.name} must be a tuple, such as {(given,)!r}.")
    for settings in (model.settings, model.evaluation_settings):
        if not (isinstance(settings, type) and is_dataclass(settings)):
            raise SettingError(f"The settings of {model.name} must be a dataclass, not {settings!r}.")
        try:
            require_supported(settings)
        except SettingError as error:
            raise SettingError(f"The settings of {model.name} are not valid. {error}") from error
    if reserved := {"name", "where", "view", "model", "settings"} & {
        setting.name for setting in fields(model.settings)
    }:
        raise SettingError(f"A setting of {model.name} cannot be called {min(reserved)}, which train itself takes.")
    if "doc_id" not in model.needs:
        raise SettingError(f"{model.name} must need doc_id. For a function over any view, use Warehouse.apply.")
    return model
