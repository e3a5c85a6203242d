"""A fetch replaces only what an earlier fetch loaded, and only with something whole."""

import gzip
import shutil
from collections import defaultdict

import pytest

from biowarehouse import Warehouse
from biowarehouse.errors import SettingError, WarehouseError
from tests import samples
from tests.samples import DESCRIPTORS, citation, column, mesh, rows, tar
from tests.services import MESH_PATH, Reply, services  # noqa: F401
from tests.test_fetch_releases import dump, obo, zipped

# ruff: noqa: F811

RETRACTED = "<PublicationTypeList><PublicationType>Retracted Publication</PublicationType></PublicationTypeList>"


def craft(number, text):
    mention = (
        '<annotations><annotation><mention id="m"/><span start="0" end="4"/></annotation>'
        '<classMention id="m"><mentionClass id="GO:1"/></classMention></annotations>'
    )
    files = {"articles/txt/1.txt": text, "concept-annotation/GO_BP/GO_BP/knowtator/1.txt.knowtator.xml": mention}
    files["concept-annotation/PR/PR/PR.obo.zip"] = zipped({"PR.obo": obo("2016-01-01", "protein")})
    if number == "3.0":
        files = {name.replace("concept-annotation", "ontology-concepts"): text for name, text in files.items()}
        files = {name.replace("knowtator/", "annotations/knowtator/"): text for name, text in files.items()}
    return zipped({f"CRAFT-{number}/{name}": content for name, content in files.items()})


def test_craft_takes_a_tag_without_a_v_and_replaces_neither_the_users_nor_a_whole_one(warehouse, services, load):
    services.publish("/craft/3.0.zip", published := craft("3.0", "Mice grow."))
    services.publish("/craft/v5.0.2.zip", craft("5.0.2", "Rats grow.").replace(b"Rats", b"Bats"))
    load({"craft.zip": craft("4.0.1", "Mine grow.")})
    with pytest.raises(SettingError, match="ingested yourself"):
        warehouse.fetch("craft", release="3.0")
    warehouse.drop("craft")
    printed = str(warehouse.fetch("craft", release="3.0", keep=True))
    assert "too large to read, whose annotations are loaded: 1 (PR.obo.zip)" in printed and "no split files" in printed
    assert [path.read_bytes() for path in warehouse.path.glob("downloads/**/*.zip")] == [published]
    with pytest.raises(WarehouseError, match="not a whole zip"):
        warehouse.fetch("craft")
    assert rows(warehouse, "SELECT document_text(doc_id), release FROM craft_train, releases") == [
        ("Mice grow.", "3.0")
    ]


def test_the_users_taxonomy_is_kept_and_a_pin_that_it_would_override_is_refused(warehouse, services, load):
    load({"taxdump.tar.gz": tar(dump(5, 9))})
    services.publish("/taxonomy/taxdump.tar.gz", tar(dump(2, 9)), "{md5}  {name}")
    services.publish("/taxonomy/taxdump_archive/taxdmp_2015-01-01.zip", zipped(dump(2)))
    assert "taxonomy:ncbi_9, which you ingested" in str(warehouse.fetch("taxonomy"))
    with pytest.raises(SettingError, match="newer and would stay in force"):
        warehouse.fetch("taxonomy", release="2015-01-01")
    services.publish("/taxonomy/taxdump.tar.gz", tar(dump(2, 12)), "{md5}  {name}")
    assert "stays loaded beside it: taxonomy:ncbi_9" in str(warehouse.fetch("taxonomy"))
    warehouse.drop("ncbi_12")
    assert column(warehouse, "SELECT tax_id FROM taxa ORDER BY 1") == [1, 5, 9]


def test_a_pinned_mesh_is_in_force_or_refused(warehouse, services, load):
    load({"desc2020.xml": mesh(DESCRIPTORS[:3])})
    warehouse.fetch("mesh")
    with pytest.raises(SettingError, match="mesh:desc2020, which is newer"):
        warehouse.fetch("mesh", release=2017)
    warehouse.fetch("mesh", release=2020)
    assert rows(warehouse, "SELECT count(*), max(release) FROM mesh_descriptors") == [(3, 2020)]


def test_a_partly_readable_mesh_leaves_the_earlier_one(warehouse, services):
    services.publish("/mesh/2017/xmlmesh/desc2017.xml", mesh(DESCRIPTORS[:2]))
    services.publish(MESH_PATH, gzip.compress(mesh().replace("Plants</String>", "Plants").encode()))
    warehouse.fetch("mesh", release=2017)
    with pytest.raises(WarehouseError, match="not well-formed"):
        warehouse.fetch("mesh")
    assert rows(warehouse, "SELECT count(*), max(release) FROM mesh_descriptors") == [(2, 2017)]


def test_a_smaller_or_unreadable_release_leaves_the_earlier_one_even_after_a_move(warehouse, services, tmp_path):
    services.publish("/ontologies/go.obo", obo("2026-01-01", *"abcdefgh"))
    warehouse.fetch("go")
    with Warehouse(shutil.copytree(warehouse.path, tmp_path / "moved"), progress=False) as moved:
        for content, message in [(obo("2026-02-02", "a"), "may be cut short"), ("Down for repair. " * 50, "go.obo")]:
            services.publish("/ontologies/go.obo", content)
            with pytest.raises(WarehouseError, match=message):
                moved.fetch("go")
            assert rows(moved, "SELECT n_concepts, releases.release FROM ontologies, releases") == [(8, "2026-01-01")]
        services.publish("/ontologies/go/releases/2019-07-01/go.obo", obo("2019-07-01", "a"))
        assert "It replaces go 2026-01-01." in str(moved.fetch("go", release="2019-07-01"))
        assert moved.check() == []


def test_the_users_set_is_safe_under_another_letter_case(warehouse, services, load):
    load({"mine.obo": obo("2026-01-01", "mine")}, name="GO")
    with pytest.raises(SettingError, match="another --name"):
        warehouse.fetch("go")


def test_keep_overwrites_no_kept_file(warehouse, services):
    for day in ("2026-01-01", "2026-02-02"):
        services.publish("/ontologies/go.obo", obo(day, "growth"))
        warehouse.fetch("go", keep=True)
    kept = warehouse.path / "downloads/obo-go"
    assert "2026-01-01" in (kept / "go.obo").read_text() and "2026-02-02" in (kept / "2/go.obo").read_text()


@pytest.fixture
def abstracts(services, load):
    """Species 101 has the papers 1 to 3, of which 3 is the most relevant. Species 102 has paper 4."""
    load({"taxdump.tar.gz": tar(dump(101, 102))})
    for pmid, tax_id in {1: 101, 2: 101, 3: 101, 4: 102}.items():
        services.add_citation(pmid, citation(pmid, f"Taxon {tax_id} {pmid}"), text=f"taxon {tax_id}", relevance=pmid)


def texts(warehouse):
    return dict(rows(warehouse, "SELECT tax_id, document_text(doc_id) FROM species_texts"))


def test_a_failing_search_or_record_costs_one_species_until_the_next_fetch(warehouse, services, abstracts):
    services.fail("esearch", Reply(status=500), forever=True, when=lambda form: "102" in form["term"])
    services.fail("efetch", Reply(status=500), forever=True, when=lambda form: "2" in form["id"])
    with pytest.raises(WarehouseError, match=r"(?s)2 could not be.*Species 102.*PMID 2"):
        warehouse.fetch("species", species=[101, 102])
    assert texts(warehouse) == {101: "Taxon 101 1\n\nTaxon 101 3"}
    services.mend()
    warehouse.fetch("species", species=[101, 102])
    assert texts(warehouse) == {101: "Taxon 101 1\n\nTaxon 101 2\n\nTaxon 101 3", 102: "Taxon 102 4"}


def test_a_refresh_takes_only_retracted_papers_out_of_a_text(warehouse, services, abstracts):
    warehouse.fetch("species", species=[101, 102], limit=3)
    before = texts(warehouse)
    services.fail("efetch", Reply(samples.pubmed()))
    with pytest.raises(WarehouseError, match="its text stays as it was"):
        warehouse.fetch("species", species=[101, 102], refresh=True)
    assert texts(warehouse) == before
    services.index["pubmed"][1].text = "no longer a hit"
    services.citations |= {2: citation(2, "Taxon 101", inside=RETRACTED), 4: citation(4, "Taxon 102", inside=RETRACTED)}
    warehouse.fetch("species", species=[101, 102], limit=1, refresh=True)
    assert texts(warehouse) == {101: "Taxon 101 1\n\nTaxon 101 3"}


@pytest.mark.parametrize("filename", ["abstracts (101).txt", "notes (101).txt"])
def test_the_users_species_texts_are_neither_replaced_nor_added_to(warehouse, abstracts, load, filename):
    load({f"pubmed_abstracts/{filename}": "My own text."})
    with pytest.raises(WarehouseError, match="drop pubmed_abstracts"):
        warehouse.fetch("species", species=[101])
    assert texts(warehouse) == {101: "My own text."}


def test_what_an_older_reader_loaded_is_fetched_again_once(warehouse, services, abstracts, monkeypatch):
    services.publish("/ontologies/go/releases/2019-07-01/go.obo", obo("2019-07-01", "growth"))
    services.publish_pubmed("baseline", "pubmed26n0001", samples.pubmed(citation(9)))
    services.add_article(1, samples.article(pmc="1"), pmid=1)

    def downloads():
        services.requests.clear()
        warehouse.fetch("go", release="2019-07-01")
        warehouse.fetch("pmc", ids=["PMC1"])
        warehouse.fetch("pubmed", ids=[2])
        warehouse.fetch("pubmed", all=True)
        warehouse.fetch("species", species=[102])
        return len(services.seen(r"GET .*(ontologies.*obo|\.xml|\.xml\.gz)$|efetch"))

    with monkeypatch.context() as patched:
        patched.setattr("biowarehouse.ingest.log.reader_versions", lambda _: defaultdict(lambda: 1))
        assert downloads() == 6
    assert len(rows(warehouse, "FROM outdated_files")) == 6
    assert (downloads(), downloads()) == (6, 0)
    assert rows(warehouse, "FROM outdated_files") == []
