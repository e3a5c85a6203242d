"""Taxonomic profiles. A command's files are read together, since a table may need another file's taxonomy."""

import re

from biowarehouse.formats.profiles.recognition import format_of, lists_reads
from biowarehouse.formats.workbooks import is_spreadsheet
from biowarehouse.ingest.load import Load

# A QIIME artifact is a zip file, with the records of its making beside its data.
_BESIDE_THE_DATA = re.compile(r"(?i)(^|/)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/(?!data/[^/]+\.(biom|[ct]sv)$)")


def is_profile(load: Load) -> bool:
    return format_of(load.member, load.first_rows) is not None


def root_of(load: Load) -> str:
    """Empty for what else a folder of results holds, such as sequences, which would be slow to copy."""
    top = load.first_rows
    is_text = b"\0\0" not in load.member.head or is_spreadsheet(load.member)
    is_table = is_text and any(len(cells) > 1 for cells in top) and not top[0][0].startswith(("@", ">"))
    may_be = is_profile(load) or (is_table and not lists_reads(top))
    return "/" if load.was_named or (may_be and not _BESIDE_THE_DATA.search(load.member.name)) else ""


def read_profiles(load: Load) -> None:
    from biowarehouse.ingest.profiles.storing import store_profiles  # It loads scipy, which other kinds do not need.

    store_profiles(load)
