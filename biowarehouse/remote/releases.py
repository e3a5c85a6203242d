"""Where the releases of each single-file source lie."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from email.utils import parsedate

from biowarehouse.errors import SettingError
from biowarehouse.remote.addresses import address
from biowarehouse.remote.client import Client, MissingError
from biowarehouse.remote.files import RemoteFile, probe, published_md5

_DAY = r"\d{4}-\d\d-\d\d"


@dataclass(frozen=True)
class Place:
    """An address to try."""

    url: str
    filename: str
    release: str | None  # None for whatever is current.
    has_md5: bool = False
    is_fixed: bool = True  # Whether the release's name always means the same content.


def _checked(release: str, pattern: str, form: str) -> str:
    if not re.fullmatch(pattern, release, re.ASCII):
        raise SettingError(f"Cannot use {release!r} as the release. Give {form}.")
    return release


def mesh(release: str | None) -> Iterator[Place]:
    """Next year's file appears in December, and this year's then moves to a folder of its own."""
    now = date.today().year
    years = [_checked(release, r"20\d\d", "a year, such as 2024")] if release else map(str, (now + 1, now, now - 1))
    for year in years:
        paths = [f"MESH_FILES/xmlmesh/desc{year}.gz", f"{year}/xmlmesh/desc{year}.gz", f"{year}/xmlmesh/desc{year}.xml"]
        for path in paths if release else paths[:1]:
            yield Place(address("mesh", path), path.rpartition("/")[2], year)


def taxonomy(release: str | None) -> Iterator[Place]:
    if release:
        name = f"taxdmp_{_checked(release, _DAY, 'the first day of a month, such as 2025-01-01')}.zip"
        yield Place(address("taxonomy", f"taxdump_archive/{name}"), name, release)
    else:
        yield Place(address("taxonomy", "taxdump.tar.gz"), "taxdump.tar.gz", None, has_md5=True)


def ontology(name: str, release: str | None) -> Iterator[Place]:
    """For GO this is the full edition: go-basic lacks the logical definitions that the tagger uses."""
    folder = f"{name}/releases/{_checked(release, _DAY, 'its date, such as 2019-07-01')}/" if release else ""
    yield Place(address("obo", f"{folder}{name}.obo"), f"{name}.obo", release)


def craft(release: str | None) -> Iterator[Place]:
    number = _checked(release or "5.0.2", r"v?\d+(\.\d+){1,2}", "its number, such as 5.0.2").removeprefix("v")
    for tag in (f"v{number}", number):  # The tag of 3.0 has no v.
        yield Place(address("craft", f"{tag}.zip"), f"CRAFT-{number}.zip", number)


def traits(release: str | None) -> Iterator[Place]:
    name = "condensed_species_NCBI.csv"
    revision = _checked(release or "master", r"\w[\w.-]{0,60}", "a tag or commit of its repository")
    yield Place(address("traits", f"{revision}/output/{name}"), name, revision, is_fixed=revision != "master")


def protraits(release: str | None) -> Iterator[Place]:
    precision = _checked(release or "0.95", r"0\.9[05]?", "the precision, 0.95 or 0.90").ljust(4, "0")
    yield Place(address("protraits", f"ProTraits_binaryIntegratedPr{precision}.txt"), "protraits.txt", precision)


def locate(client: Client, places: list[Place], is_loaded: Callable[[Place], bool]) -> tuple[Place, RemoteFile] | None:
    """The first place that has the file; or None, without asking further, on reaching one that is loaded."""
    absences = []
    for place in places:
        if place.release and place.is_fixed and is_loaded(place):
            return None
        try:
            file = probe(client, place.url)
        except MissingError as error:
            absences.append(str(error))
        else:
            return place, replace(file, md5=published_md5(client, place.url)) if place.has_md5 else file
    raise MissingError(f"{' '.join(absences)} Check the name and the release.")


def day_modified(file: RemoteFile) -> str | None:
    parts = parsedate(file.modified)
    return f"{parts[0]:04}-{parts[1]:02}-{parts[2]:02}" if parts else None
