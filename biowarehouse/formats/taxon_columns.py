"""The columns by which a table names its species."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from biowarehouse.formats.tables import column_key

ID_COLUMNS = ("taxid", "ncbitaxid", "ncbiid", "taxonid", "taxonomyid", "speciestaxid", "ncbitaxonid", "ncbitaxonomyid")
GENUS_COLUMNS = ("genus", "genusname", "genericname")
_SPECIES_COLUMNS = ("species", "speciesname")
_EPITHET_COLUMNS = ("epithet", "speciesepithet", "specificepithet")
TAXON_COLUMNS = (
    *ID_COLUMNS,
    *_SPECIES_COLUMNS,
    *("scientificname", "organism", "organismname", "orgname", "taxon", "taxonname", "binomial", "latinname"),
    *("bacterialspecies", "bacterium", "microorganism", "microbe"),
    *_EPITHET_COLUMNS,
    *("name", "bacteria"),
)
"""As keys. Where a row fills several, the first counts."""

UNKNOWN = frozenset(
    {"", "?", "na", "n/a", "n.a", "#n/a", "nan", "nd", "n.d", "n/d", "nt", "nr", "null", "unk", "unknown", "missing"}
    | {f"not {done}" for done in ("indicated", "determined", "tested", "reported", "known", "available")}
    | {"not stated", "not specified", "not recorded", "not applicable"}
    | {"undetermined", "untested", "no data", "#div/0!", "#value!", "#ref!", "#name?", "#num!"}
)
"""What people write where they have no value, in lower case and without a final full stop."""

_MARKUP = re.compile(r"(?i)</?(i|b|em|strong)>|\*|(?<=[a-z]{6})\.$")
_RANK_PREFIX = re.compile(r"^[gs]__")
_GENUS = re.compile(r"(?i)((candidatus|ca\.) )?\S+")
# One word, perhaps before a strain or a rank. "gamma proteobacterium HdN1" is a whole name.
_EPITHET = re.compile(r"[^\W\d]\D\S*(?<!\d)|[a-z][a-z.-]+ ([^a-z]|(subsp|ssp|sp|str|strain|\w*var|[pbs]v|f)\b).*")
_INITIAL = re.compile(r"([A-Z][a-z]?)\. ?(?=[a-z])")


def is_stated(cell: str | None) -> bool:
    return (cell or "").lower().rstrip(".") not in UNKNOWN and cell != "-"


def plain_name(cell: str) -> str:
    """Without italics, a footnote's star, a final full stop or odd spaces."""
    return " ".join(_MARKUP.sub("", unicodedata.normalize("NFKC", cell)).replace("&nbsp;", " ").split())


class TaxonColumns:
    """Reads each row's tax id or name. `positions` are the columns that it needs, and is empty if there are none."""

    def __init__(self, header: Sequence[str], chosen: Sequence[int] = ()) -> None:
        """`chosen` are columns to join by a space, in place of those that the header's names suggest."""
        keys = list(map(column_key, header))
        self._is_joined = len(chosen) > 1
        self._own = [*chosen] or [keys.index(key) for key in TAXON_COLUMNS if key in keys]
        genus = [keys.index(key) for key in GENUS_COLUMNS if key in keys and keys.index(key) not in self._own]
        self._genus = genus[0] if genus and self._own and not self._is_joined else None
        self._epithets = {i for i in self._own if chosen or keys[i] in (*_SPECIES_COLUMNS, *_EPITHET_COLUMNS)}
        self.positions = self._own + ([] if self._genus is None else [self._genus])

    def taxon(self, cells: Iterable[str | None]) -> str | None:
        """`cells` are a row's, at `positions`."""
        names = (plain_name(cell or "") for cell in cells)
        stated = {i: name for i, name in zip(self.positions, names, strict=True) if is_stated(name)}
        if self._is_joined:
            first, *others = [stated.get(i, "") for i in self._own]
            return _full_name(first, " ".join(filter(None, others)), is_epithet=True) or None
        genus = "" if self._genus is None else stated.get(self._genus, "")
        for i in filter(stated.__contains__, self._own):
            return _full_name(genus, stated[i]) if i in self._epithets else stated[i]
        return genus or None


def _full_name(genus: str, species: str, *, is_epithet: bool = False) -> str:
    """Beside a genus, a column of species may hold "subtilis", "B. subtilis" or "Bacillus subtilis"."""
    if not genus or not species:
        return genus or species
    genus, species = (_RANK_PREFIX.sub("", name).replace("_", " ") for name in (genus, species))
    if (initial := _INITIAL.match(species)) and genus.lower().startswith(initial[1].lower()):
        return f"{genus} {species[initial.end() :]}"
    words = re.findall(r"[^\W_]+", species.lower())
    if len(words) > 1 and set(genus.lower().split()[-1:]) & set(words[:2]):
        return species
    is_epithet = is_epithet or bool(_GENUS.fullmatch(genus) and _EPITHET.fullmatch(species))
    return f"{genus} {species}" if is_epithet else species
