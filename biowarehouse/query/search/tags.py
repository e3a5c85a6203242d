"""PubMed's field tags."""

import re

from biowarehouse.errors import SettingError

TITLE, ABSTRACT, BODY = FIELDS = range(3)
"""The fields of a document's text."""

TEXT_TAGS = {"ti": (TITLE,), "ab": (ABSTRACT,), "tiab": (TITLE, ABSTRACT), "tw": tuple(FIELDS)}

_LONG_NAMES = {
    "ti": ("title",),
    "ab": ("abstract",),
    "tiab": ("title/abstract",),
    "tw": ("text word", "all", "all fields"),
    "au": ("author", "fau", "full author name"),
    "ta": ("journal", "jour"),
    "mh": ("mesh", "mesh terms"),
    "majr": ("mesh major topic",),
    "mh:noexp": ("mesh:noexp", "mesh terms:noexp"),
    "majr:noexp": ("mesh major topic:noexp",),
    "pt": ("publication type", "ptyp"),
    "dp": ("pdat", "publication date", "date - publication"),
}
_TAGS = {name: tag for tag, names in _LONG_NAMES.items() for name in (tag, *names)}
# PubMed has these too. Wherever they stand, they must be refused and not searched for as words.
_UNSUPPORTED = "ad aid auid cn cois crdt dcom ed edat filter gr ip ir isbn jid la language lastau lid lr mhda nm ot pa"
_UNSUPPORTED += " pg pl pmid ps pubn rn sb sh si tt uid vi affiliation 1au"
_UNSUPPORTED_LONG_NAMES = re.compile(
    "(author|date) - .*|(mesh )?subheading|supplementary concept|substance name|pharmacological action|other term"
    "|ec/rn number|grants? (number|and funding)|transliterated title|place of publication|secondary source id"
)


def is_pubmed_tag(written: str) -> bool:
    """Also with a modifier, as in [pt:noexp] and [tiab:~2], or in a list, as in [ti,ab]."""
    name = _normalised(re.split("[:~,]", written)[0])
    return name in _TAGS or name in _UNSUPPORTED.split() or bool(_UNSUPPORTED_LONG_NAMES.fullmatch(name))


def tag_named(written: str) -> str:
    if tag := _TAGS.get(_normalised(written)):
        return tag
    raise SettingError(
        f"Unknown tag [{written}]. The tags are {', '.join(f'[{tag}]' for tag in _LONG_NAMES)}. "
        "To search for the words, leave out the square brackets."
    )


def _normalised(written: str) -> str:
    return re.sub(" ?: ?", ":", " ".join(written.lower().split()))
