"""PubMed abstracts about each species, as its text. They do not join `articles`, so no corpus changes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

from biowarehouse import sql_files
from biowarehouse.errors import FormatError, SettingError, unknown
from biowarehouse.fetch import citations, ledger, prerequisites
from biowarehouse.fetch.services.client import ServiceError
from biowarehouse.fetch.services.eutils import IDS_PER_REQUEST, MAX_HITS, THREADS, EUtilities, Hits
from biowarehouse.fetch.source import Step
from biowarehouse.fetch.sources.literature import SpeciesAbstracts
from biowarehouse.fetch.sources.releases import Taxonomy
from biowarehouse.fetch.transfer import Transfer, chunks, counted
from biowarehouse.formats import pubmed, xml
from biowarehouse.formats.documents import Record
from biowarehouse.formats.species_lists import given_species
from biowarehouse.formats.streams import Member
from biowarehouse.ingest.readings import is_outdated
from biowarehouse.store.connection import column, rows, value

SOURCE = "pubmed_abstracts"
DEFAULT_LIMIT = 10
RECORDS_PER_BATCH = 10_000

_MAX_NAMES = 8
_sql = partial(sql_files.load, __file__)


@dataclass(frozen=True)
class _Earlier:
    """What a species' loaded text was made from. A refresh adds to it, and never makes it from fewer hits."""

    n_asked: int = 0
    pmids: Sequence[int] = ()
    unrecorded_text: str | None = None  # A text that no search is recorded for.


@dataclass(frozen=True)
class _Species:
    tax_id: int
    names: list[str]  # As `_words` gives them.
    earlier: _Earlier


def plan(source: SpeciesAbstracts, transfer: Transfer, downloads: Path) -> Iterator[Step]:
    eutils, limit = EUtilities(transfer.client), source.limit or DEFAULT_LIMIT
    if limit > MAX_HITS:
        raise SettingError(f"--limit is the abstracts for each species, and can be at most {MAX_HITS:,}.")
    listed = _listed(transfer, source)
    _require_own_source(transfer)
    has_taxonomy = prerequisites.ensure(transfer, Taxonomy(), is_needed=True)  # Only a dry run goes on without one.
    species = _not_searched(transfer, listed, limit, source.refresh) if has_taxonomy else []

    def fetch_species() -> None:
        size, n_texts = max(1, RECORDS_PER_BATCH // limit), 0
        for number, batch in enumerate(chunks(species, size), 1):
            n_texts += _fetch_batch(transfer, eutils, batch, limit, downloads)
            transfer.note_done(number * size, len(species), "species")
        # Ingest counts every document of the source again with each batch.
        transfer.report.loaded["species-texts"] = n_texts

    if count := len(species if has_taxonomy else listed):
        seconds = count * (1 + limit / IDS_PER_REQUEST) / eutils.rate
        if seconds > 600 and not eutils.has_key:
            transfer.reporter.note("With a key in NCBI_API_KEY, NCBI answers three times as many requests.")
        description = f"up to {counted(limit, 'abstract')} for each of {count:,} species"
        yield Step(description, count * limit * citations.BYTES_PER_RECORD, fetch_species, seconds)


def _listed(transfer: Transfer, source: SpeciesAbstracts) -> list[str]:
    """The names and tax ids that were asked for."""
    if source.species is not None:
        listed = given_species(source.species, transfer.reporter.note)
        if not listed:
            raise SettingError("The list has no species.")
        return listed
    db = transfer.current().db
    sets = column(db, "SELECT DISTINCT label_set FROM stored.label_rows ORDER BY 1")
    if source.labels and source.labels not in sets:
        raise unknown("label set", source.labels, sets)
    if not sets:
        raise SettingError("No species has a label yet. Run fetch traits first, or give a list with --species.")
    labelled = "SELECT DISTINCT taxon FROM stored.label_rows WHERE label_set IN (SELECT unnest(?)) ORDER BY 1"
    return column(db, labelled, [source.labels] if source.labels else sets)


def _require_own_source(transfer: Transfer) -> None:
    """Fetched abstracts must not replace, or become part of, texts that the user has ingested."""
    if foreign := value(transfer.current().db, _sql("users_species_file"), source=SOURCE):
        raise SettingError(
            f"The source {SOURCE!r} holds {foreign}, which you ingested yourself. "
            f"Ingest your texts under another --name, and drop {SOURCE}."
        )


def _not_searched(transfer: Transfer, listed: list[str], limit: int, refresh: bool) -> list[_Species]:
    db = transfer.current().db
    resolved = rows(db, "SELECT query, tax_id, status FROM resolve_species(?) ORDER BY query", listed)
    names = dict(rows(db, _sql("species_names"), tax_ids=sorted({tax_id for _, tax_id, _ in resolved if tax_id})))
    refresh = refresh or is_outdated(db, f"texts:{SOURCE}")
    history = rows(db, _sql("species_history"), source=SOURCE, n_wanted=limit)
    done = {tax_id for tax_id, is_done, *_ in history if is_done and not refresh} & names.keys()
    earlier = {tax_id: _Earlier(*row) for tax_id, _, *row in history}
    lost = [f"{query} is {status}" for query, tax_id, status in resolved if tax_id not in names]
    if not names:
        raise SettingError(f"None is a species of the loaded taxonomy: {', '.join(lost[:5])}. Check the names.")
    transfer.skip("Not species of the loaded taxonomy", lost)
    if n_repeats := len(listed) - len(lost) - len(names):
        transfer.remark(f"Repeats, or strains and synonyms of another listed species: {n_repeats:,}.")
    if done:
        n_empty = sum(not earlier[tax_id].pmids for tax_id in done)
        transfer.remark(f"Already searched for: {len(done):,} species{f', {n_empty:,} in vain' if n_empty else ''}.")
    return [
        _Species(tax_id, _search_names(labels), earlier.get(tax_id, _Earlier()))
        for tax_id, labels in sorted(names.items())
        if tax_id not in done
    ]


def _search_names(labels: list[str]) -> list[str]:
    return list(dict.fromkeys(_words(label).removeprefix("candidatus ") for label in labels))[:_MAX_NAMES]


def _words(text: str) -> str:
    """Lower-case words alone, so that nothing can be read as a search's syntax, whose operators are in capitals."""
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def _fetch_batch(transfer: Transfer, eutils: EUtilities, batch: Sequence[_Species], limit: int, downloads: Path) -> int:
    """Returns how many species were given a text."""

    def search(species: _Species) -> Hits | ServiceError:
        # A plain phrase is found only if PubMed's index of common phrases has it.
        term = " OR ".join(f'"{name}"[tiab{":~0" if " " in name else ""}]' for name in species.names)
        most = max(limit, species.earlier.n_asked)
        return eutils.searches.isolate(partial(eutils.search, "pubmed", term, most, sort="relevance"))

    answered = []
    for species, hits in zip(
        batch, transfer.map_in_threads("Searching for species", search, batch, THREADS), strict=True
    ):
        if isinstance(hits, ServiceError):
            transfer.fail(f"Species {species.tax_id}", hits)
        else:
            answered.append((species, hits))
    pmids = sorted({pmid for species, hits in answered for pmid in (*hits.ids, *species.earlier.pmids)})
    downloaded = citations.download(transfer, eutils, pmids, downloads)
    records = {pmid: record for path in downloaded.files for pmid, record in _read_records(transfer, path).items()}
    searches = {}
    for species, hits in answered:
        about = _choose_papers(transfer, species, hits, records, downloaded.failed)
        if about is None:
            continue
        text = "\n\n".join(_text(records[pmid]) for pmid in about)
        # Without a row of its own, a text is either the user's, or ours from a fetch that died before recording it.
        if species.earlier.unrecorded_text not in (None, text):
            refusal = SettingError(f"{SOURCE} has a text for it that no fetch recorded. To replace it, drop {SOURCE}.")
            transfer.fail(f"Species {species.tax_id}", refusal)
            continue
        path = downloads / f"abstracts ({species.tax_id}).txt"
        if about or species.earlier.pmids:  # An empty file removes a text whose papers have all been retracted.
            path.write_text(text, "utf-8")
        else:
            path.unlink(missing_ok=True)
        searches[path] = {
            "tax_id": species.tax_id,
            "n_asked": max(limit, species.earlier.n_asked),
            "n_hits": hits.count,
            "pmids": about,
            "n_missing": sum(pmid not in records for pmid in hits.ids),
        }
    failures = transfer.load([path for path in searches if path.exists()], "species-texts", name=SOURCE)
    recorded = [] if failures else list(searches.values())
    ledger.append(transfer, "species", "species_searches", recorded)
    ledger.write_log(transfer, "species")
    transfer.keep_or_delete(downloaded.files)
    return sum(bool(search["pmids"]) for search in recorded)


def _choose_papers(
    transfer: Transfer, species: _Species, hits: Hits, records: Mapping[int, Record], failed: set[int]
) -> list[int] | None:
    """The papers of a species' text: its earlier ones and the new hits. None if its text must stay as it is."""
    candidates = sorted({*hits.ids, *species.earlier.pmids})
    received = [pmid for pmid in candidates if pmid in records]
    # An earlier paper that neither the search nor EFetch gives has been withdrawn, unless nothing at all arrived.
    lost = set(species.earlier.pmids) - records.keys()
    if lost and (not received or lost & failed or lost & set(hits.ids)):
        error = ServiceError("Some of its earlier abstracts did not arrive, so its text stays as it was.")
        transfer.fail(f"Species {species.tax_id}", error)
        return None
    about = []
    for pmid in received:
        if records[pmid].retracted:
            transfer.skip("Abstracts of retracted papers", [f"{pmid} for {species.tax_id}"])
        elif not _names_it(_text(records[pmid]), species):  # PubMed also matches reversed words, and keywords.
            transfer.skip("Abstracts that do not name their species", [f"{pmid} for {species.tax_id}"])
        else:
            about.append(pmid)
    if not hits.count and not about:
        transfer.skip("Species that PubMed has no paper on", [species.tax_id])
    elif not about:
        transfer.skip("Species that are left without an abstract", [species.tax_id])
    return about


def _names_it(text: str, species: _Species) -> bool:
    words = f" {_words(text)} "
    return any(f" {name} " in words for name in species.names)


def _text(record: Record) -> str:
    return "\n\n".join(filter(None, (record.title, record.abstract)))


def _read_records(transfer: Transfer, path: Path) -> dict[int, Record]:
    """By PMID. A record that cannot be read is reported, and costs only itself."""
    records: list[Record] = []
    problems: list[str] = []
    try:
        with path.open("rb") as file:
            for piece in xml.slices(Member(path, "", file), pubmed.TAGS["PubmedArticleSet"]):
                read, unread = piece.read(partial(pubmed.read_records, sequence=0))
                records += chain.from_iterable(read)
                problems += unread
    except FormatError as error:
        problems.append(str(error))
    for problem in problems:
        transfer.fail(path.name, FormatError(problem))
    return {record.pmid: record for record in records if record.pmid}
