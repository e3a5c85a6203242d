"""PubMed abstracts about each species, as its text. They do not join `articles`, so no corpus changes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path

from biowarehouse.errors import SettingError, unknown
from biowarehouse.fetching import citations, datasets, ledger
from biowarehouse.fetching.options import Options
from biowarehouse.fetching.transfer import Transfer, chunks, counted
from biowarehouse.formats import pubmed, xml
from biowarehouse.formats.species_lists import read_species
from biowarehouse.formats.streams import Member
from biowarehouse.remote.eutils import IDS_A_REQUEST, MOST_HITS, THREADS, EUtilities
from biowarehouse.store.connection import column, rows

SOURCE = "pubmed_abstracts"
USUAL_LIMIT = 10
RECORDS_A_BATCH = 10_000

_MOST_NAMES = 8
# Its scientific name first; then the names that older papers use, unless another species has them too.
_NAMES = r"""
WITH wanted AS (SELECT unnest(?::BIGINT[]) AS tax_id),
named AS (
    SELECT tax_id, label, name_class <> 'scientific name' AS doubt
    FROM taxon_names SEMI JOIN wanted USING (tax_id)
    WHERE name_class IN ('scientific name', 'synonym', 'equivalent name', 'authority')
),
shared AS (
    SELECT label FROM taxon_names SEMI JOIN named USING (label) GROUP BY label HAVING min(tax_id) <> max(tax_id)
)
SELECT tax_id, list(label ORDER BY doubt, label)
FROM named
WHERE NOT doubt
    OR (regexp_full_match(label, '"?(Candidatus )?\[?[A-Z][a-z]+\]? [a-z]{3,}"?') AND label NOT IN (FROM shared))
GROUP BY tax_id"""
_DONE = """
SELECT tax_id
FROM species_searches
WHERE least($1, n_hits) <= n_asked
    AND (len(pmids) = 0 OR $2 || ':' || tax_id IN (SELECT doc_id FROM documents WHERE source = $2))"""


@dataclass(frozen=True)
class _Species:
    tax_id: int
    names: list[str]  # As `_words` gives them.


def fetch_species(transfer: Transfer, options: Options) -> None:
    eutils, limit = EUtilities(transfer.client), options.limit or USUAL_LIMIT
    if limit > MOST_HITS:
        raise SettingError(f"--limit is the abstracts for each species, and can be at most {MOST_HITS:,}.")
    with transfer.downloads("species") as downloads:
        listed = _listed(transfer, options)
        if not datasets.ensure(transfer, "taxonomy"):  # So no name can be looked up.
            if transfer.report.is_dry_run:
                _goes_ahead(transfer, eutils, len(listed), limit)
            return
        species = _not_searched(transfer, listed, limit, options.refresh)
        if not species or not _goes_ahead(transfer, eutils, len(species), limit):
            return
        size, without = max(1, RECORDS_A_BATCH // limit), []
        for number, batch in enumerate(chunks(species, size), 1):
            without += _fetch_batch(transfer, eutils, batch, limit, downloads)
            transfer.note_done(number * size, len(species), "species")
        # Ingest counts every document of the source again with each batch.
        transfer.report.loaded["species-texts"] = len(species) - len(without)
        if without:
            transfer.remark("Species that no title or abstract names", without)


def _goes_ahead(transfer: Transfer, eutils: EUtilities, count: int, limit: int) -> bool:
    seconds = count * (1 + limit / IDS_A_REQUEST) / eutils.rate
    if seconds > 600 and not eutils.has_key:
        transfer.reporter.note("With a key in NCBI_API_KEY, NCBI answers three times as many requests.")
    what = f"up to {counted(limit, 'abstract')} for each of {count:,} species"
    return transfer.goes_ahead(what, count * limit * citations.BYTES_A_RECORD, seconds=seconds)


def _listed(transfer: Transfer, options: Options) -> list[str]:
    """Names and tax ids."""
    if options.species is not None:
        given = options.species
        listed = read_species(Path(given).expanduser()) if isinstance(given, str | PathLike) else list(map(str, given))
        if not listed:
            raise SettingError("The list has no species.")
        return listed
    db = transfer.current().db
    sets = column(db, "SELECT DISTINCT label_set FROM stored.label_rows ORDER BY 1")
    if options.labels and options.labels not in sets:
        raise unknown("label set", options.labels, sets)
    if not sets:
        raise SettingError("No species has a label yet. Run fetch traits first, or give a list with --species.")
    labelled = "SELECT DISTINCT taxon FROM stored.label_rows WHERE label_set IN (SELECT unnest(?)) ORDER BY 1"
    return column(db, labelled, [options.labels] if options.labels else sets)


def _not_searched(transfer: Transfer, listed: list[str], limit: int, refresh: bool) -> list[_Species]:
    db = transfer.current().db
    resolved = rows(db, "SELECT query, tax_id, status FROM resolve_species(?) ORDER BY query", listed)
    names = dict(rows(db, _NAMES, sorted({tax_id for _, tax_id, _ in resolved if tax_id})))
    done = set() if refresh else set(column(db, _DONE, limit, SOURCE)) & names.keys()
    lost = [f"{query} is {status}" for query, tax_id, status in resolved if tax_id not in names]
    if not names:
        raise SettingError(f"None is a species of the loaded taxonomy: {', '.join(lost[:5])}. Check the names.")
    if lost:
        transfer.remark("Not species of the loaded taxonomy", lost)
    if done:
        transfer.remark(f"Already searched for: {len(done):,} species.")
    return [
        _Species(tax_id, list(dict.fromkeys(_words(name).removeprefix("candidatus ") for name in found))[:_MOST_NAMES])
        for tax_id, found in sorted(names.items())
        if tax_id not in done
    ]


def _words(text: str) -> str:
    """Nothing is left that could be read as a search's syntax, whose operators are in capitals."""
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def _fetch_batch(
    transfer: Transfer, eutils: EUtilities, batch: Sequence[_Species], limit: int, downloads: Path
) -> list[int]:
    """Returns the species that are left without a text."""

    def term(species: _Species) -> str:
        # A plain phrase is found only if PubMed's index of common phrases has it.
        return " OR ".join(f'"{name}"[tiab{":~0" if " " in name else ""}]' for name in species.names)

    search = partial(eutils.search, "pubmed", most=limit, sort="relevance")
    hits = transfer.each("Searching for species", search, list(map(term, batch)), THREADS)
    pmids = sorted({pmid for found in hits for pmid in found.ids})
    records, _ = citations.download(transfer, eutils, pmids, downloads)
    texts = {pmid: text for path in records for pmid, text in _read_texts(path).items()}
    files, searches = [], []
    for species, found in zip(batch, hits, strict=True):
        # PubMed also matches the words in reverse order, and in keywords.
        about = [pmid for pmid in sorted(found.ids) if _names_it(texts.get(pmid, ""), species)]
        searches.append({"tax_id": species.tax_id, "n_asked": limit, "n_hits": found.count, "pmids": about})
        if about:
            files.append(path := downloads / f"abstracts ({species.tax_id}).txt")
            path.write_text("\n\n".join(texts[pmid] for pmid in about), "utf-8")
    if transfer.load(files, "species-texts", name=SOURCE):
        ledger.append(transfer, "species", "species_searches", searches)
    transfer.put_away(records)
    return [species.tax_id for species, search in zip(batch, searches, strict=True) if not search["pmids"]]


def _names_it(text: str, species: _Species) -> bool:
    words = f" {_words(text)} "
    return any(f" {name} " in words for name in species.names)


def _read_texts(path: Path) -> dict[int, str]:
    """Title and abstract of each paper that has not been retracted."""
    read = partial(pubmed.read_records, sequence=0)
    with path.open("rb") as file:
        slices = xml.slices(Member(path, "", file), pubmed.TAGS["PubmedArticleSet"])
        records = [record for piece in slices for found in piece.read(read)[0] for record in found]
    return {
        record.pmid: "\n\n".join(filter(None, (record.title, record.abstract)))
        for record in records
        if record.pmid and not record.retracted
    }
