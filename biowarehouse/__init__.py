"""An embedded DuckDB and Parquet warehouse for mining the biomedical literature."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from biowarehouse.errors import WarehouseError
    from biowarehouse.ingest.report import IngestError
    from biowarehouse.models.registry import register_model
    from biowarehouse.runs.job import Job
    from biowarehouse.runs.model import Model
    from biowarehouse.settings import setting
    from biowarehouse.warehouse import Warehouse

__version__ = "0.3.0"
__all__ = ["IngestError", "Job", "Model", "Warehouse", "WarehouseError", "register_model", "setting"]

_MODULES = {
    "IngestError": "ingest.report",
    "Job": "runs.job",
    "Model": "runs.model",
    "Warehouse": "warehouse",
    "WarehouseError": "errors",
    "register_model": "models.registry",
    "setting": "settings",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the array packages and `--help` never load DuckDB."""
    if name not in _MODULES:
        raise AttributeError(f"module 'biowarehouse' has no attribute {name!r}")
    return getattr(import_module(f"biowarehouse.{_MODULES[name]}"), name)
