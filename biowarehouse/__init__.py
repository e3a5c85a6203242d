"""An embedded DuckDB and Parquet warehouse for mining the biomedical literature."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from biowarehouse.errors import WarehouseError
    from biowarehouse.ingest.report import IngestError
    from biowarehouse.warehouse import Warehouse

__version__ = "0.3.0"
__all__ = ["IngestError", "Warehouse", "WarehouseError"]

_MODULES = {"IngestError": "ingest.report", "Warehouse": "warehouse", "WarehouseError": "errors"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the array packages and `--help` never load DuckDB."""
    if name not in _MODULES:
        raise AttributeError(f"module 'biowarehouse' has no attribute {name!r}")
    return getattr(import_module(f"biowarehouse.{_MODULES[name]}"), name)
