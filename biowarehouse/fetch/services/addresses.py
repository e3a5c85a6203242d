"""Where each service is, unless the environment names a mirror."""

import re
from dataclasses import dataclass
from os import environ
from urllib.parse import urlsplit

from biowarehouse.errors import SettingError

SERVICES: list["Service"] = []
"""Every service that has been declared."""


@dataclass
class Service:
    """A folder on the web, which an environment variable can replace with a mirror."""

    name: str
    default: str

    def __post_init__(self) -> None:
        SERVICES.append(self)

    @property
    def variable(self) -> str:
        return f"BIOWAREHOUSE_{self.name.upper()}_URL"

    def url(self, path: str = "") -> str:
        base = environ.get(self.variable, "").strip() or self.default
        if not re.fullmatch(r"https?://[^/\s?#]+(/[^\s?#]*)?", base):
            raise SettingError(f"{self.variable} is not the address of a folder. Start it with https:// or http://.")
        return f"{base.rstrip('/')}/{path}"


EUTILS = Service("eutils", "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/")
PMC = Service("pmc", "https://pmc-oa-opendata.s3.amazonaws.com/")
PUBMED = Service("pubmed", "https://ftp.ncbi.nlm.nih.gov/pubmed/")


def without_credentials(url: str) -> str:
    """An address without a mirror's user name and password, for messages and records."""
    return re.sub(r"(?<=://)[^/]*@", "", url, count=1)


def host(url: str) -> str:
    return urlsplit(without_credentials(url)).netloc
