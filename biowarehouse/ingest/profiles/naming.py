"""The names of samples and profiles, where the files and the user give none."""

import os
import re
from collections import defaultdict
from pathlib import PurePath

from biowarehouse.formats.profiles.matrix import UNNAMED
from biowarehouse.ingest.profiles.files import ProfileFile
from biowarehouse.store import names

# What tools and pipelines add to a sample's name, or call any sample's file.
_TOOL_WORDS = (
    r"txt|[ct]sv|tab|xlsx?|ods|gz|xz|bz2|json|biom|qz[av]|out|output|k?report2?|k2report|krak(en(2|uniq)?)?|b?report"
    r"|bracken(_species|_genuses)?|mpa|metaphlan\d?|profiled?(_metagenome)?|summary|bac120|ar53|ar122|cons|tax(onomy)?"
    r"|shared|(feature|otu|asv)?[-_]?table|level-\d+"
)
_ENDING = re.compile(rf"(?i)((^|[._-])({_TOOL_WORDS}))+$")


def stem(path: PurePath) -> str:
    """A file's name without its tool's endings; or if nothing is left, its folder's."""
    return next(filter(None, (_ENDING.sub("", part) for part in reversed(path.parts[1:]))), path.stem)


def sample_names(file: ProfileFile) -> list[str]:
    return [file.sheet or stem(file.path) if name == UNNAMED else name for name in file.matrix.samples]


def by_profile(files: list[ProfileFile], given: str | None) -> dict[str, list[ProfileFile]]:
    """Without a name, a table of several samples is a profile, and so are one tool's files of a sample each."""
    if given:
        return {given: files}
    profiles, singles = defaultdict(list), defaultdict(list)
    for file in files:
        if len(file.matrix.samples) > 1 or file.matrix.format in ("gtdb-tk", "mothur"):
            profiles[names.from_text(stem(file.path))].append(file)
        else:
            singles[file.matrix.format].append(file)
    for format, alike in singles.items():
        if len(alike) == 1 and (alike[0].file.was_named or len(files) > 1):
            name = stem(alike[0].path)
        else:
            name = (folder_of(alike).name or "profile") + f"_{format}" * (len(singles) > 1)
        profiles[names.from_text(name)] += alike
    return profiles


def folder_of(files: list[ProfileFile]) -> PurePath:
    return PurePath(os.path.commonpath([file.path.parent for file in files]))
