"""The authors of a JATS article, in each of the ways that their names are marked up."""

import re
from collections.abc import Iterator

from pygixml import XMLNode

from biowarehouse.formats.xml import nodes_at, text_at, tidy

_ROLE = "translate(concat(@contrib-type, self::*[not(@contrib-type)]/../@content-type), 'AUTHOR', 'author')"
# A group's members may be listed apart, as "author non-byline".
_IS_AUTHOR = f"{_ROLE} = '' or contains({_ROLE}, 'author') and not(contains({_ROLE}, 'non'))"
_authors = nodes_at(f"contrib-group/contrib[{_IS_AUTHOR}]")
_NAME = "self::name or self::string-name or self::collab or self::collab-name"
_WRAPPER = "self::name-alternatives or self::collab-alternatives or self::collab-name-alternatives or self::collab-wrap"
_names = nodes_at(f"(. | *[{_WRAPPER}] | *[{_WRAPPER}]/*[{_WRAPPER}])/*[{_NAME}]")
_person = text_at("concat(surname, ', ', given-names)")
_NOT_NAME = frozenset({"contrib-group", "xref", "aff", "fn", "address", "email", "author-comment", "bio", "role"})


def read_authors(meta: XMLNode) -> list[str]:
    """A person is "Surname, Given names". A group counts once, without its members."""
    return [name for name in map(_author, _authors(meta)) if name]


def _author(contrib: XMLNode) -> str:
    """Of a name's alternatives, the first in Latin letters."""
    names = [name for name in map(_formatted_name, _names(contrib)) if name]
    if not names:
        return "Anonymous" if contrib.child("anonymous") else ""
    return next((name for name in names if re.search("[A-Za-z]", name)), names[0])


def _formatted_name(name: XMLNode) -> str:
    if name.name == "name" or (name.child("surname") and name.child("given-names")):
        return _person(name).strip(", ") or tidy("".join(_pieces(name)))
    return tidy("".join(_pieces(name)))


def _pieces(node: XMLNode) -> Iterator[str]:
    child = node.first_child()
    while child:
        if child.name is None:
            yield child.value or ""
        elif child.name not in _NOT_NAME:
            yield from _pieces(child)
        child = child.next_sibling
