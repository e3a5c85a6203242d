"""Pickle work for a cluster, whose workers cannot import the modules that lie beside a user's script."""

import inspect
import sysconfig
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

import cloudpickle


def pickle_with_modules(work: object, user_code: Iterable[object]) -> bytes:
    """`user_code` lists functions and classes. Those from modules that are not installed are pickled by value."""
    modules = {inspect.getmodule(getattr(code, "func", code)) for code in user_code}  # `func` is a partial's.
    carried = [module for module in modules if module and not _is_installed(module)]
    for module in carried:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(work)
    finally:
        for module in carried:
            cloudpickle.unregister_pickle_by_value(module)


def _is_installed(module: ModuleType) -> bool:
    file = getattr(module, "__file__", None)
    if not file or module.__name__.partition(".")[0] == "biowarehouse":
        return True
    return any(Path(file).is_relative_to(sysconfig.get_path(name)) for name in ("purelib", "platlib", "stdlib"))
