"""Readers of taxonomies, of texts about species, and of their labels."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

import pyarrow as pa

from biowarehouse.errors import FormatError
from biowarehouse.formats import labels, tables, taxonomy
from biowarehouse.formats.tables import LINE
from biowarehouse.ingest.bundles import Gathered
from biowarehouse.ingest.load import Load
from biowarehouse.ingest.staging import staged
from biowarehouse.ingest.tasks import Piece, parse_texts
from biowarehouse.store import names
from biowarehouse.store.connection import rows, value
from biowarehouse.store.quoting import identifier

_SPECIES_FILE = re.compile(r"(?i).*\((\d+)\)[^()]*\.(txt|html?)")
_PAGE_SUFFIXES = (".html", ".htm")
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl")
_CELLS_A_BATCH = 1 << 19
_TEXTS_A_PIECE = 500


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
    load.write("gtdb_rows", [taxonomy.read_gtdb(tables.lines(load.member), load.member.filename)])


def read_labels(load: Load) -> None:
    name = load.claim_set("labels")
    recipe = labels.recipe_for(load.header, load.request.options)
    with staged(load) as table:
        texts = ", ".join(f"{column}::VARCHAR AS {column}" for column in map(identifier, table.columns))
        cells = f"SELECT {LINE}, {texts} FROM {table.source}"
        n_rows = _CELLS_A_BATCH // len(table.columns) + 1
        found = labels.LabelTable(table.columns, recipe)
        found.survey(load.db.sql(cells).to_arrow_reader(n_rows))
        load.write("label_rows", (found.labels(name, batch) for batch in load.db.sql(cells).to_arrow_reader(n_rows)))
    if not load.n_records:
        raise FormatError("it has no column of yes and no, or of a few classes; see Labels in docs/species.md")
    load.notes += found.notes


def is_species_text(load: Load) -> bool:
    """A low number in brackets is more often a browser's copy of a download than a tax id."""
    named = _SPECIES_FILE.fullmatch(load.member.filename)
    return int(named[1]) >= 100 if named else {"taxid", "text"} <= load.header


def is_named_for_species(load: Load) -> bool:
    return bool(_SPECIES_FILE.fullmatch(load.member.filename))


def read_species_texts(load: Load) -> Iterator[Piece]:
    """Each source's documents are rebuilt from its files, old and new, so a species' files always make one text."""
    given: dict[str, dict[tuple[str, str], str]] = defaultdict(dict)
    for file in sorted(load.files, key=lambda file: file.place):
        try:
            found = list(_texts_in(load, file))
        except FormatError as error:
            load.problems.append(f"{file.place.name}: {error}")
            continue
        for source, taxon, origin, text in found:
            key = (taxon, origin)
            given[source][key] = "\n\n".join(filter(None, (given[source].get(key), text.strip())))
    # Until this is committed, another ingest would rebuild from files that lack ours.
    load.request.locks.enter_context(load.request.snapshot.folder.rebuilding())
    load.request.snapshot.refresh()
    for source, texts in sorted(given.items()):
        if source.lower() in names.RESERVED_SOURCES or value(load.db, _IS_TAKEN, source):
            raise FormatError(f"other documents have the source {source!r}; give these another with --name")
        replaced = {file for _, file in texts}
        stored = rows(load.db, "SELECT taxon, file, text FROM stored.species_files WHERE source = ?", source)
        texts |= {(taxon, file): text for taxon, file, text in stored if file not in replaced}
        yield from _rebuild(load, source, dict(sorted(texts.items())))


_IS_TAKEN = """SELECT EXISTS (FROM documents WHERE source = $1)
    AND NOT EXISTS (FROM stored.species_files WHERE source = $1)"""


def _rebuild(load: Load, source: str, texts: dict[tuple[str, str], str]) -> Iterator[Piece]:
    load.replace_all(f"texts:{source}")
    files = [{"source": source, "taxon": taxon, "file": file, "text": text} for (taxon, file), text in texts.items()]
    load.write("species_files", [pa.Table.from_pylist(files)])
    joined: dict[str, list[str]] = defaultdict(list)
    for (taxon, _), text in texts.items():
        if text and text not in joined[taxon]:
            joined[taxon].append(text)
    ids = pa.array([f"{source}:{taxon}" for taxon in joined], pa.string())
    load.write("species_documents", [pa.table({"doc_id": ids, "taxon": list(joined), "source": [source] * len(ids)})])
    batch = pa.record_batch({"doc_id": ids, "text": ["\n\n".join(parts) for parts in joined.values()]})
    for at in range(0, len(batch), _TEXTS_A_PIECE):
        piece = batch.take(list(range(at, min(at + _TEXTS_A_PIECE, len(batch)))))
        yield Piece(partial(parse_texts, piece), 4 * piece.nbytes)


def _texts_in(load: Load, file: Gathered) -> Iterator[tuple[str, str, str, str]]:
    """Source, taxon, the name that a new version replaces, and text.

    A file's source is its folder; a table's is its column, or else its name.
    """
    member = file.member()
    name = PurePosixPath(member.filename)
    named = _SPECIES_FILE.fullmatch(name.name)
    own = replace(load, member=member)
    if named or not (own.header & set(labels.TAXON_COLUMNS) or name.suffix.lower() in _TABLE_SUFFIXES):
        if name.suffix.lower() in _PAGE_SUFFIXES:
            from biowarehouse.formats.web_pages import MAX_PAGE_BYTES, page_text

            text = page_text(member.whole(MAX_PAGE_BYTES))
        else:
            text = re.sub(r"\r\n?", "\n", tables.whole_text(member))
        taxon = str(int(named[1])) if named else re.split(" [-–|] ", name.stem)[0].replace("_", " ")
        yield load.request.name or names.from_text(file.place.parent.name), taxon, file.place.name, text
        return
    with staged(own) as table:
        taxon, source = table.require(*labels.TAXON_COLUMNS), table.find("source") or "NULL"
        taxon = rf"regexp_replace({taxon}::VARCHAR, '\.0$', '')"
        columns = f"{taxon}, {source}::VARCHAR, {table.require('text')}::VARCHAR"
        for line, found, listed, text in rows(load.db, f"SELECT {LINE}, {columns} FROM {table.source} ORDER BY 1"):
            if text and not found:
                raise FormatError(f"line {line}: a text without a species; add it")
            if text:
                yield load.request.name or names.from_text(listed or name.stem), found, str(file.place), text
