"""Look into a downloaded archive before ingest reads it."""

import re
import shutil
import zipfile
import zlib
from pathlib import Path

from biowarehouse.errors import FormatError
from biowarehouse.fetch.transfer import PREPARED, Transfer
from biowarehouse.formats.streams import members
from biowarehouse.formats.taxonomy import Taxdump

# CRAFT has each twice, with up to millions of terms. They would take many gigabytes of memory to read.
_HUGE_ONTOLOGY = re.compile(r"/(?:concept-annotation|ontology-concepts)/(NCBITaxon|PR|CHEBI)/.*\.obo(\.\w+)?$")


def without_huge_ontologies(transfer: Transfer, archive: Path) -> Path:
    """A copy of a CRAFT release. Making it checks every file's CRC before anything is replaced."""
    smaller = archive.parent / PREPARED / archive.name
    transfer.make_folder(smaller.parent)
    smaller.unlink(missing_ok=True)
    try:
        with (
            zipfile.ZipFile(archive) as whole,
            zipfile.ZipFile(smaller, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as output,
        ):
            files = [entry.filename for entry in whole.infolist() if not entry.is_dir()]
            huge = list(filter(_HUGE_ONTOLOGY.search, files))
            for name in (name for name in files if name not in huge):
                with whole.open(name) as content, output.open(name, "w") as target:
                    shutil.copyfileobj(content, target)
    except (zipfile.BadZipFile, zlib.error) as error:
        smaller.unlink(missing_ok=True)
        raise FormatError(f"it is not a whole zip archive ({error}); fetch it again") from error
    transfer.skip("Ontologies too large to read, whose annotations are loaded", [Path(name).name for name in huge])
    return smaller


def highest_tax_id(archive: Path) -> int:
    """The number by which ingest names and ranks a taxonomy dump."""
    with archive.open("rb") as file:
        for name, member in members(archive, file):
            if Path(name).name == "nodes.dmp" and not isinstance(member, FormatError):
                return Taxdump(member).release
    raise FormatError("it has no nodes.dmp; fetch it again")
