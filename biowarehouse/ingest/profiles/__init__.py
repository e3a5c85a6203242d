"""Taxonomic profiles. A command's files are read together, since a table may need another file's taxonomy."""

import re

from biowarehouse.formats.profiles.recognition import format_of
from biowarehouse.ingest.load import Load

# A QIIME artifact is a zip file, with the records of its making beside its data.
_BESIDE_THE_DATA = re.compile(r"(?i)(^|/)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/(?!data/[^/]+\.(biom|[ct]sv)$)")


def is_profile(load: Load) -> bool:
    return format_of(load.member, load.first_rows) is not None


def root_of(load: Load) -> str:
    return "" if _BESIDE_THE_DATA.search(load.member.name) else "/"


def read_profiles(load: Load) -> None:
    from biowarehouse.ingest.profiles.storing import store_profiles  # It loads scipy, which other kinds do not need.

    store_profiles(load)
