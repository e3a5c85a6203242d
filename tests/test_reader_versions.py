"""What an older reader read is listed, and ingesting it again picks up what the newer one finds."""

import shlex
from pathlib import Path

import pytest

from biowarehouse import IngestError
from biowarehouse.errors import FormatError
from biowarehouse.formats import jats
from biowarehouse.ingest import log
from biowarehouse.ingest.readings import is_outdated, reader_versions
from biowarehouse.store.folder import Folder
from biowarehouse.store.snapshot import Snapshot
from tests.fixtures.make_warehouse import MORE_FILES
from tests.samples import article, citation, cli, column, contents, pubmed, rows, tar, topical, write
from tests.test_releases import unpacked


@pytest.fixture
def load_as_version_1(load, monkeypatch):
    def ingest(*arguments, **options):
        with monkeypatch.context() as older:
            older.setattr(log, "reader_versions", lambda db: dict.fromkeys([*reader_versions(db), "pmc-ids"], 1))
            return load(*arguments, **options)

    return ingest


def outdated(warehouse):
    return {found.kind: found.n_files for found in warehouse.status().outdated}


def test_the_literature_is_read_again_wherever_it_now_lies(warehouse, load, load_as_version_1):
    citations = topical(range(1, 20))
    load_as_version_1({"pubmed26n0001.xml": citations, "two.tar": tar({f"{n}.xml": article(pmc=n) for n in (1, 2)})})
    warehouse.train("all_corpus", dim=4, epochs=1)
    before = contents(warehouse)
    assert outdated(warehouse) == {"jats": 2, "pubmed": 1}

    moved = {"elsewhere/renamed.xml": citations, "unpacked/1.xml": article(pmc=1)}
    assert load(moved).loaded == {"pubmed": 19, "jats": 1}
    assert rows(warehouse, "SELECT parse_filename(path), member FROM outdated_files") == [("two.tar", "2.xml")]
    assert load(moved).repeated == 2
    (command,) = warehouse.status().outdated[0].commands
    assert command in cli(warehouse, "status").stdout
    warehouse.ingest(shlex.split(command)[2])
    assert (outdated(warehouse), contents(warehouse)) == ({}, before)
    assert column(warehouse, "SELECT stale FROM runs") == [False]


def test_the_newer_reading_wins_even_if_shorter_and_failures_are_tried_again(
    warehouse, load, load_as_version_1, monkeypatch
):
    read_record = jats.read_record

    def older(node, filename):
        record = read_record(node, filename=filename)
        if record.pmcid == "PMC2":
            raise FormatError("too hard")
        record.passages = [*record.passages, ("paragraph", None, "other", "A stray reference.")]
        return record

    files = {"1.xml": article(pmc=1), "2.xml": article(pmc=2), "3.xml": pubmed(citation(3))}
    with monkeypatch.context() as patched, pytest.raises(IngestError, match="too hard"):
        patched.setattr(jats, "read_record", older)
        load_as_version_1(files)
    load({f"moved/{name}": text for name, text in files.items()})
    texts = column(warehouse, "SELECT document_text(doc_id) FROM documents WHERE source = 'pmc'")
    assert texts == ["A title\n\nSome text."] * 2
    assert warehouse.status().sizes["failed inputs"] == 0


def test_a_table_is_listed_with_its_options_until_it_is_read_again_or_dropped(warehouse, load_as_version_1, tmp_path):
    load_as_version_1({"my notes.csv": "key,note\n1,Spores.\n"}, "documents", name="mine", id="key", text="note")
    load_as_version_1({"t.csv": "n\n1\n"}, "table")
    (command,) = column(warehouse, "SELECT command FROM outdated_files WHERE name = 'mine'")
    assert "by an older reader" in cli(warehouse, *shlex.split(command)[1:]).stdout
    assert (outdated(warehouse), rows(warehouse, "SELECT doc_id FROM mine")) == ({"table": 1}, [("mine:1",)])
    with Snapshot(Folder(warehouse.path)) as snapshot:
        assert [is_outdated(snapshot.db, owner) for owner in ("table:t", "table:mine")] == [True, False]
    warehouse.drop("t")
    assert outdated(warehouse) == {}


def test_what_the_first_readers_loaded_is_listed_and_not_doubled(tmp_path):
    with unpacked(Path(__file__).with_name("fixtures") / "b99193d.tar.xz", tmp_path) as old:
        assert outdated(old).keys() >= {"jats", "pubmed", "labels", "obo", "species-texts", "table", "vectors"}
        before = contents(old, ("sizes", "runs", "(FROM embeddings WHERE run = 'imported')"))
        old.ingest(write(tmp_path, "sizes.csv", "tax_id,megabases\n562,4.6\n1423,4.2\n"), "table")
        old.ingest(write(tmp_path, "imported.vec", MORE_FILES["imported.vec"]))
        assert not outdated(old).keys() & {"table", "vectors"}
        assert contents(old, before) == before


def test_imported_predictions_are_listed_as_outdated_with_their_annotations(warehouse, load_as_version_1):
    text = "1|t|BRAF in cancer\n1|a|None.\n1\t0\t4\tBRAF\tGene\t673\n"
    load_as_version_1({"gold.pubtator": text})
    load_as_version_1({"theirs.pubtator": text}, "predictions")
    assert outdated(warehouse) == {"predictions": 1, "pubtator": 1}
    for kind in sorted(warehouse.status().outdated, key=lambda kind: kind.kind, reverse=True):
        cli(warehouse, *shlex.split(kind.commands[0])[1:])
    assert (outdated(warehouse), column(warehouse, "SELECT concept_id FROM mentions")) == ({}, ["NCBIGene:673"])
