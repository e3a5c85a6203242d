"""Readers of taxonomies, of texts about species, and of their labels."""

import glob
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import pyarrow as pa

from biowarehouse import sql_files
from biowarehouse.errors import FormatError
from biowarehouse.formats import tables, taxonomy
from biowarehouse.formats.accounts import Account
from biowarehouse.formats.labels import LabelTable
from biowarehouse.formats.recipes import recipe_for
from biowarehouse.formats.tables import LINE
from biowarehouse.formats.taxon_columns import TAXON_COLUMNS, TaxonColumns
from biowarehouse.ingest.bundles import SpooledFile
from biowarehouse.ingest.load import Load
from biowarehouse.ingest.non_data import without_non_data
from biowarehouse.ingest.staging import staged
from biowarehouse.ingest.tasks import Piece, parse_texts
from biowarehouse.ingest.taxon_accounts import account_for_taxa, has_taxonomy
from biowarehouse.store import names
from biowarehouse.store.connection import column, rows, value
from biowarehouse.store.quoting import identifier
from biowarehouse.store.schema import arrow_schema

_SPECIES_FILE = re.compile(r"(?i).*\((\d+)\)[^()]*\.(txt|html?)")
_PAGE_SUFFIXES = (".html", ".htm")
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl")
_CELLS_PER_BATCH = 1 << 19
_TEXTS_PER_PIECE = 500


def is_dump(load: Load) -> bool:
    return load.member.filename.lower().endswith(".dmp")


def read_taxdump(load: Load) -> None:
    files = {file.place.name.lower().partition(".")[0]: file for file in load.files}
    if not {"nodes", "names"} <= files.keys():
        raise FormatError("a taxonomy needs nodes.dmp and names.dmp; give the whole dump, or its folder")
    merged, deleted = (files[name].member() if name in files else None for name in ("merged", "delnodes"))
    dump = taxonomy.Taxdump(files["nodes"].member())
    load.replace_all(f"taxonomy:ncbi_{dump.release}")
    load.write("taxon_labels", dump.labels(files["names"].member(), merged, deleted))
    load.write("taxon_nodes", dump.nodes())
    load.n_records = dump.size


def read_gtdb(load: Load) -> None:
    load.claim_set("gtdb")
    account = Account("lines")
    species = taxonomy.read_gtdb(tables.lines(load.member), load.member.filename, account, arrow_schema("gtdb_rows"))
    load.write("gtdb_rows", [species])
    load.notes.append(f"{account}, for {len(species):,} species")
    if has_taxonomy(load.db):
        n_unmatched = value(
            load.db, sql_files.load(__file__, "unmatched_in_gtdb"), species=species["species"].to_pylist()
        )
        load.notes.append(f"species with no taxon found at NCBI, which stay in gtdb without a tax_id: {n_unmatched:,}")
    else:
        load.notes.append("no taxonomy was loaded yet; once one is, the status in gtdb says which species it lacks")


def read_labels(load: Load) -> None:
    name, account = load.claim_set("labels"), Account("rows")
    with staged(load) as whole:
        header = set(map(tables.column_key, whole.columns))
        label_table = LabelTable(whole.columns, recipe_for(header, load.member.filename, load.request.options), account)
        table = without_non_data(load, whole, account, of_labels=True)
        texts = ", ".join(f"{column}::VARCHAR AS {column}" for column in map(identifier, table.columns))
        cells = f"SELECT {LINE}, {texts} FROM {table.source}"
        n_rows = _CELLS_PER_BATCH // len(table.columns) + 1
        label_table.infer_traits(load.db.sql(cells).to_arrow_reader(n_rows))
        load.write(
            "label_rows", (label_table.labels(name, batch) for batch in load.db.sql(cells).to_arrow_reader(n_rows))
        )
    if not load.n_records:
        raise FormatError(
            f"it has no column of yes and no, or of a few classes ({account}); see Labels in docs/species.md"
        )
    load.notes += [*account_for_taxa(load.db, label_table.rows_by_taxon, account), str(label_table.cells)]
    load.notes += [*_label_notes(load), *label_table.notes]
    if label_table.is_predicted:
        load.notes.append("these labels are predictions, so no model learns from them unless it names this set")


def _label_notes(load: Load) -> Iterator[str]:
    """Notes on how many of the labels just written will reach `phenotype_labels`, and why the rest will not."""
    if has_taxonomy(load.db):
        part = glob.escape(str(load.request.workspace / Path(load.change.parts[-1].path).name))
        outcome = rows(load.db, sql_files.load(__file__, "label_outcome"), part=part)
        ((n_labels, n_species, n_repeats, n_conflicts),) = outcome
        yield f"phenotype_labels gains {n_labels:,} labels for {n_species:,} species"
        if n_repeats:
            yield f"labels that repeat a species and trait, as strains do, are counted as votes: {n_repeats:,}"
        if n_conflicts:
            yield f"labels left out for conflicting rows, which label_conflicts lists: {n_conflicts:,}"


def is_species_text(load: Load) -> bool:
    """A low number in brackets is more often a browser's copy of a download than a tax id."""
    named = _SPECIES_FILE.fullmatch(load.member.filename)
    return int(named[1]) >= 100 if named else {"taxid", "text"} <= load.header


def is_named_for_species(load: Load) -> bool:
    return bool(_SPECIES_FILE.fullmatch(load.member.filename))


class _Text(NamedTuple):
    """A row of `species_files`, within its source."""

    taxon: str
    file: str
    text: str

    @property
    def filename(self) -> str:
        return self.file.rpartition("/")[2]


def read_species_texts(load: Load) -> Iterator[Piece]:
    """Each source's documents are rebuilt from its files, old and new, so a species' files always make one text."""
    account = Account("texts")
    given: dict[str, list[_Text]] = defaultdict(list)
    for file in sorted(load.files, key=lambda file: file.place):
        try:
            in_file = list(_texts_in(load, file))
        except FormatError as error:
            load.problems.append(f"{file.place.name}: {error}")
            account.leave_out("unreadable", example=repr(file.place.name))
            continue
        for source, text in in_file:
            given[source].append(text)
    load.request.begin_rebuilding()
    taxa = Counter[str]()
    for source, texts in sorted(given.items()):
        is_taken = value(load.db, sql_files.load(__file__, "is_source_taken"), source=source)
        if is_taken or source.lower() in names.RESERVED_SOURCES:
            raise FormatError(f"other documents have the source {source!r}; give these another with --name")
        kept = _still_current(load, source, texts)
        taxa.update(_count_texts(texts, account))
        yield from _rebuild(load, source, kept + texts)
    load.notes += account_for_taxa(load.db, taxa, account)


def _still_current(load: Load, source: str, texts: list[_Text]) -> list[_Text]:
    """The source's earlier texts, except those that `texts` has a new version or a copy of."""
    stored = rows(load.db, "SELECT taxon, file, text FROM stored.species_files WHERE source = ?", source)
    files = {text.file for text in texts}
    # Version 1 stored a text's file name without its folder, which only the log has.
    logged = tuple(column(load.db, sql_files.load(__file__, "species_texts_of_version_1")))
    files |= {text.filename for text in texts if f"{text.file}/".startswith(logged)}
    by_name: dict[tuple[str, str], list[str]] = defaultdict(list)
    for text in texts:
        by_name[text.taxon, text.filename].append(text.text)
    kept, replaced, namesakes = [], [], []
    for old in map(_Text._make, stored):
        new = by_name.get((old.taxon, old.filename), [])
        is_copy = bool(new) and old.text in (*new, "\n\n".join(filter(None, new)))
        if old.file not in files and not is_copy:
            kept.append(old)
            namesakes += [old.file] if new and old.text else []
        elif old.text and not is_copy:
            replaced.append(old.file)
    if replaced:
        load.notes.append(f"earlier texts replaced by a new version of their file: {len(replaced):,} ({replaced[0]})")
    if namesakes:
        load.notes.append(
            f"earlier texts kept beside a file of the same name from elsewhere: {len(namesakes):,} ({namesakes[0]}); "
            f"to be rid of them, drop {source} and load it again"
        )
    return kept


def _count_texts(texts: list[_Text], account: Account) -> Iterator[str]:
    """Yield the taxon of each text that is used."""
    seen = set()
    for text in texts:
        if not text.text:
            account.leave_out("with no text", example=f"{text.taxon!r} in {text.filename!r}")
        elif (text.taxon, text.text) in seen:
            account.leave_out("repeated", example=f"{text.taxon!r} in {text.filename!r}")
        else:
            seen.add((text.taxon, text.text))
            account.n_used += 1
            yield text.taxon


def _rebuild(load: Load, source: str, texts: list[_Text]) -> Iterator[Piece]:
    load.replace_all(f"texts:{source}")
    texts = sorted(texts, key=lambda text: (text.taxon, text.filename, text.file))
    load.write("species_files", [pa.Table.from_pylist([{"source": source} | text._asdict() for text in texts])])
    joined: dict[str, dict[str, None]] = defaultdict(dict)
    for taxon, _, text in texts:
        if text:
            joined[taxon][text] = None
    ids = pa.array([f"{source}:{taxon}" for taxon in joined], pa.string())
    load.write("species_documents", [pa.table({"doc_id": ids, "taxon": list(joined), "source": [source] * len(ids)})])
    batch = pa.record_batch({"doc_id": ids, "text": ["\n\n".join(parts) for parts in joined.values()]})
    for at in range(0, len(batch), _TEXTS_PER_PIECE):
        piece = batch.take(list(range(at, min(at + _TEXTS_PER_PIECE, len(batch)))))
        yield Piece(partial(parse_texts, piece), 4 * piece.nbytes)


def _texts_in(load: Load, file: SpooledFile) -> Iterator[tuple[str, _Text]]:
    """Yield each text after its source: the file's folder, or for a table its `source` column or else its name."""
    member = file.member()
    name = PurePosixPath(member.filename)
    named = _SPECIES_FILE.fullmatch(name.name)
    file_load = replace(load, member=member)
    # What fetch downloads is known by its name alone, since it moves with the warehouse.
    is_fetched = file.path.is_relative_to(load.request.snapshot.folder.work)
    place = file.place.name if is_fetched else str(file.place)
    is_table = name.suffix.lower() in _TABLE_SUFFIXES
    if named or not (
        is_table or (len(file_load.header) > 1 and "text" in file_load.header and file_load.header & set(TAXON_COLUMNS))
    ):
        if name.suffix.lower() in _PAGE_SUFFIXES:
            from biowarehouse.formats.web_pages import MAX_PAGE_BYTES, page_text

            text = page_text(member.whole(MAX_PAGE_BYTES))
        else:
            text = re.sub(r"\r\n?", "\n", tables.whole_text(member))
        taxon = str(int(named[1])) if named else re.split(" [-–|] ", name.stem)[0].replace("_", " ")
        yield load.request.name or names.from_text(file.place.parent.name), _Text(taxon, place, text.strip())
        return
    with staged(file_load) as table:
        taxon_columns = TaxonColumns(table.columns)
        if not taxon_columns.positions:
            table.require("tax_id", "species", "name")
        taxon_cells = (identifier(table.columns[i]) for i in taxon_columns.positions)
        wanted = (table.find("source") or "NULL", table.require("text"), *taxon_cells)
        query = f"SELECT {LINE}, {', '.join(f'{cell}::VARCHAR' for cell in wanted)} FROM {table.source} ORDER BY 1"
        for line, stated_source, content, *cells in rows(load.db, query):
            taxon, text = (taxon_columns.taxon(cells) or "").removesuffix(".0"), (content or "").strip()
            if text and not taxon:
                raise FormatError(f"line {line}: a text without a species; add it")
            yield load.request.name or names.from_text(stated_source or name.stem), _Text(taxon, place, text)
