"""Fetch MeSH or the taxonomy on behalf of another source."""

from biowarehouse.errors import WarehouseError
from biowarehouse.fetch.services.client import ServiceError
from biowarehouse.fetch.sources.releases import RankedSource
from biowarehouse.fetch.transfer import Transfer


def ensure(transfer: Transfer, source: RankedSource, *, is_needed: bool) -> bool:
    """Fetch `source` unless some release of it is loaded. Returns whether one now is.

    A failure stops the whole fetch only if the source `is_needed` to choose what to download.
    """
    if not transfer.current().parts(source.table):
        try:
            transfer.run(source)
        except ServiceError as error:
            if is_needed:
                raise
            transfer.fail(source.key, error)
    is_loaded = bool(transfer.current().parts(source.table))
    if is_needed and not is_loaded and not transfer.report.is_dry_run:
        cause = transfer.report.failures[-1].reason if transfer.report.failures else "it is empty"
        raise WarehouseError(f"This needs {source.key}, whose download cannot be read: {cause}")
    return is_loaded
