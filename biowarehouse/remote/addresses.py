"""Where each service is, unless the environment names a mirror."""

import re
from os import environ
from urllib.parse import urlsplit

from biowarehouse.errors import SettingError

DEFAULTS = {
    "eutils": "https://eutils.ncbi.nlm.nih.gov/entrez/eutils/",
    "pmc": "https://pmc-oa-opendata.s3.amazonaws.com/",
    "pubmed": "https://ftp.ncbi.nlm.nih.gov/pubmed/",
    "mesh": "https://nlmpubs.nlm.nih.gov/projects/mesh/",
    "taxonomy": "https://ftp.ncbi.nlm.nih.gov/pub/taxonomy/",
    "obo": "https://purl.obolibrary.org/obo/",
    "craft": "https://github.com/UCDenver-ccp/CRAFT/archive/refs/tags/",
    "traits": "https://raw.githubusercontent.com/bacteria-archaea-traits/bacteria-archaea-traits/",
    "protraits": "http://protraits.irb.hr/data/",
}


def variable(service: str) -> str:
    return f"BIOWAREHOUSE_{service.upper()}_URL"


def address(service: str, path: str = "") -> str:
    base = environ.get(variable(service), "").strip() or DEFAULTS[service]
    if not re.fullmatch(r"https?://[^/\s?#]+(/[^\s?#]*)?", base):
        raise SettingError(f"{variable(service)} is not the address of a folder. Start it with https:// or http://.")
    return f"{base.rstrip('/')}/{path}"


def public(url: str) -> str:
    """An address without a mirror's user name and password, for messages and records."""
    return re.sub(r"(?<=://)[^/]*@", "", url, count=1)


def host(url: str) -> str:
    return urlsplit(public(url)).netloc
