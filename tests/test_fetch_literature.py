"""Fetching from PMC and PubMed."""

import gzip
import json
import logging
import re
import shutil
import tarfile
import threading
import time
import traceback
from dataclasses import replace

import pytest

from biowarehouse import Warehouse
from biowarehouse.errors import FormatError, SettingError, WarehouseError
from biowarehouse.fetch import pmc
from biowarehouse.fetch.services import eutils
from biowarehouse.fetch.services.addresses import EUTILS
from tests import samples
from tests.samples import article, citation, column, deletion, rows, tar, write
from tests.services import Hit, Reply, closed_address, services  # noqa: F401

# ruff: noqa: F811

KEY = "0123456789abcdef0123456789abcdef0123"
REAL_RATES = eutils.RATES
BACILLUS = frozenset({"bacillus"})
TEXTS = r"GET /pmc/PMC.*\.xml"


@pytest.fixture
def papers(services):
    """Six articles, of which the odd ones are on bacteria. Their XML does not give their PMIDs, 101 to 106."""
    for number in range(1, 7):
        seen = {"mesh": BACILLUS if number % 2 else frozenset({"plants"}), "text": f"paper{number} biology"}
        services.add_citation(
            100 + number, citation(100 + number, mesh=["D001412" if number % 2 else "D010944"]), **seen
        )
        license = "CC BY-NC" if number > 4 else "CC BY"
        services.add_article(number, article(pmc=str(number)), pmid=100 + number, license=license, **seen)


@pytest.fixture(scope="module")
def with_mesh(tmp_path_factory, blank):
    folder = tmp_path_factory.mktemp("mesh")
    with Warehouse(shutil.copytree(blank, folder / "warehouse"), progress=False) as opened:
        opened.ingest(write(folder, "desc2024.xml", samples.mesh()))
        return opened.path


@pytest.fixture
def meshed(with_mesh, tmp_path):
    with Warehouse(shutil.copytree(with_mesh, tmp_path / "meshed"), progress=False) as opened:
        yield opened


def pmcids(warehouse, view="articles"):
    return column(warehouse, f"SELECT pmcid[4:]::INT FROM {view} WHERE has_full_text ORDER BY 1")


def test_a_subset_fills_its_view_in_an_empty_warehouse_and_a_repeat_downloads_nothing(warehouse, services, papers):
    assert "narrower MeSH terms are not counted" in str(warehouse.fetch("pmc", subset="specific_corpus", dry_run=True))
    assert services.seen("GET /pmc|efetch") == []
    warehouse.fetch("pmc", subset="specific_corpus")
    assert pmcids(warehouse, "specific_corpus") == pmcids(warehouse) == [1, 3, 5]
    assert column(warehouse, "SELECT query FROM releases WHERE source = 'pmc'") == [
        '("Archaea"[MeSH] OR "Bacteria"[MeSH] OR "Microbiological Phenomena"[MeSH] OR "Microbiology"[MeSH] OR '
        '"Bacterial Structures"[MeSH] OR "Gastrointestinal Microbiome"[MeSH] OR "Bacillus"[MeSH] OR '
        '"Endospore-Forming Bacteria"[MeSH] OR "Gram-Positive Bacteria"[MeSH]) '
        "AND (open_access[Filter] OR author_manuscript[Filter])"
    ]
    services.requests.clear()
    assert "Already loaded: 3 articles" in str(warehouse.fetch("pmc", mesh="Eubacteria"))
    assert [request.path for request in services.requests] == ["/eutils/esearch.fcgi"]
    assert list(warehouse.path.glob(".work/downloads/*/*")) == []


def test_limit_licence_and_query_narrow_a_search(meshed, services, papers):
    printed = str(meshed.fetch("pmc", query="biology", license="commercial", limit=2, dry_run=True))
    assert "4 hits; 2 taken" in printed and "Would download 2 PMC articles" in printed
    narrowed = meshed.fetch(
        "pmc", mesh=["Plants"], query="paper2 OR paper5 OR paper6", license=["cc-by-nc"], dry_run=True
    )
    assert narrowed.planned[0].startswith("1 PMC article ")
    with pytest.raises(SettingError, match="Nearest: Bacteria"):
        meshed.fetch("pmc", mesh="Bactiria")
    with pytest.raises(SettingError, match="PMC does not know biolgy, and would search without it"):
        meshed.fetch("pmc", query="biolgy")


def test_the_published_version_is_preferred_and_retractions_are_marked(meshed, services):
    services.add_article(1, article("<p>Published.</p>", pmc="1"), version=2, license="CC BY-NC")
    for version in (3, 10):
        services.add_article(1, article("<p>Manuscript.</p>", pmc="1"), version=version, license="TDM")
    services.add_article(12, article(pmc="12"), retracted=True)
    services.add_article(13, article(pmc="13"), license="CC BY-ND")
    printed = str(meshed.fetch("pmc", ids=["PMC1", "PMC12", "PMC13", "PMC14"], license="CC BY, CC BY-NC, TDM"))
    assert "Under another licence: 1 (PMC13)" in printed and "Not in PMC's open bucket: 1 (PMC14)" in printed
    assert (pmcids(meshed), pmcids(meshed, "all_corpus")) == ([1, 12], [1])
    assert column(meshed, "SELECT text FROM passages WHERE doc_id = 'pmc:PMC1' AND kind = 'paragraph'") == [
        "Published."
    ]


def test_lists_are_read_as_people_save_them_and_a_bare_number_is_refused(meshed, services, papers, tmp_path):
    def planned(content, source="pmc"):
        return meshed.fetch(source, ids=write(tmp_path, "ids.txt", content), dry_run=True).planned[0]

    assert planned("PMC1\r\n# Mine\r\n\r\npmc2\r\nPMC1\r\nPMID: 103\r\n".encode("utf-16")).startswith("3 PMC articles")
    assert planned("PMID;Title;PMCID\n101;A;PMC1\n102;B;\n999;C;\n").startswith("2 PMC articles")
    assert planned("101, 102, 103", "pubmed").startswith("3 PubMed records")
    with pytest.raises(FormatError, match=r"ids\.txt, line 2: 7 could be a PMCID or a PMID"):
        planned("PMC1\n7\n")
    with pytest.raises(FormatError, match=r"line 1: '\.\./PMC1' is not"):
        planned("../PMC1\n")


def test_ingested_articles_are_not_downloaded_but_gain_their_records(meshed, services, papers, tmp_path):
    meshed.ingest(write(tmp_path, "mine.tar.gz", tar({"1.xml": article(pmc="1"), "3.xml": article(None, pmc="3")})))
    meshed.fetch("pmc", ids=["PMC1", "PMC3"])
    assert [request.path for request in services.seen(TEXTS)] == ["/pmc/PMC3.1/PMC3.1.xml"]
    assert pmcids(meshed, "specific_corpus") == [1, 3]


def test_an_interrupted_fetch_keeps_its_batches_and_its_files(meshed, services, papers, monkeypatch):
    monkeypatch.setattr(pmc, "ARTICLES_PER_BATCH", 3)
    on_disk, together = [], threading.Barrier(3, timeout=30)

    def watch(request):
        on_disk.append(len(list(meshed.path.glob(".work/downloads/pmc/PMC*.xml"))))
        if request.path.endswith(".xml"):
            together.wait()  # A batch's texts are asked for side by side.

    services.on_request = watch
    services.fail("efetch", lambda reply: reply, Reply(status=503), forever=True)
    with pytest.raises(WarehouseError, match="Run the command again"):
        meshed.fetch("pmc", query="biology")
    assert pmcids(meshed) == [4, 5, 6]
    services.mend()
    meshed.fetch("pmc", query="biology")
    assert pmcids(meshed, "specific_corpus") == [1, 3, 5]
    assert (len(services.seen(TEXTS)), max(on_disk)) == (6, 3)


def test_a_damaged_article_costs_only_itself_and_a_changed_one_is_taken(meshed, services, papers):
    services.files["/pmc/PMC1.1/PMC1.1.xml"] += b" "
    outdated = services.files["/pmc/metadata/PMC2.1.json"]
    services.add_article(2, article("<p>Corrected.</p>", pmc="2"), pmid=102)
    services.fail("metadata/PMC2", Reply("{"), Reply(outdated))
    with pytest.raises(WarehouseError, match=r"(?s)1 could not be.*PMC1: .*published checksum"):
        meshed.fetch("pmc", ids=["PMC1", "PMC2"])
    assert column(meshed, "SELECT text FROM passages WHERE kind = 'paragraph'") == ["Corrected."]


def test_the_whole_bucket_is_kept_current_by_its_inventory(meshed, services, papers):
    services.take_inventory("2026-12-30T01-00Z")
    services.publish("/pmc/inventory-reports/pmc-oa-opendata/metadata/hive/symlink.txt", "")
    del services.files["/pmc/metadata/PMC4.1.json"]
    assert "not loaded, at most" in str(meshed.fetch("pmc", all=True, dry_run=True))
    assert services.seen("csv") == []
    meshed.fetch("pmc", all=True, license="commercial")
    assert pmcids(meshed) == [1, 2, 3]

    services.add_article(1, article(pmc="1"), pmid=101, retracted=True)
    services.add_article(2, article("<p>A second version.</p>", pmc="2"), pmid=102, version=2)
    services.add_article(7, article(pmc="7"))
    services.take_inventory("2026-12-31T01-00Z", swapped=True)
    services.requests.clear()
    meshed.fetch("pmc", all=True, license="commercial")
    assert {request.path[14:18] for request in services.seen("/pmc/metadata")} == {"PMC1", "PMC2", "PMC7"}
    assert sorted(request.path[5:11] for request in services.seen(TEXTS)) == ["PMC2.2", "PMC7.1"]
    assert pmcids(meshed, "all_corpus") == [2, 3, 7]
    assert "second version" in column(meshed, "SELECT document_text('pmc:PMC2')")[0]


def test_real_articles_arrive_with_their_headings(meshed, services, shared):
    citations = gzip.decompress((shared / "pubmed/pmc_citations.xml.gz").read_bytes()).decode()
    records = re.findall(r"(?s)<PubmedArticle>.*?</PubmedArticle>", citations)
    by_pmcid = {re.search(r'"pmc">PMC(\d+)', record)[1]: record for record in records}
    with tarfile.open(shared / "pmc/oa_noncomm_xml.tar.gz", "r|gz") as archive:
        for entry in archive:
            if record := by_pmcid.get(number := entry.name.rpartition("PMC")[2].removesuffix(".xml")):
                services.add_citation(pmid := int(re.search(r"<PMID[^>]*>(\d+)", record)[1]), record)
                services.add_article(int(number), archive.extractfile(entry).read(), pmid=pmid, text="real")
            if len(services.citations) == 10:
                break
    meshed.fetch("pmc", query="real")
    assert column(meshed, "SELECT count(DISTINCT doc_id) FROM mesh_headings WHERE doc_id LIKE 'pmc:%'") == [10]


def test_a_search_is_cut_by_day_and_then_by_id_until_every_hit_is_listed(meshed, services, monkeypatch):
    services.cap = 20
    monkeypatch.setattr(eutils, "MAX_HITS", 20)
    for number in range(1, 71):
        services.index["pubmed"][number * 500_000] = Hit("1990/01/01" if number > 25 else f"{1990 + number}/02/03", "x")
    meshed.fetch("pubmed", query="x")
    assert sorted(map(int, services.seen("efetch")[0].form["id"].split(","))) == list(services.index["pubmed"])
    services.ignored_fields = {"uid"}
    with pytest.raises(WarehouseError, match="will not narrow it"):
        meshed.fetch("pubmed", query="x")


def test_a_search_whose_parts_do_not_add_up_says_so(meshed, services):
    services.index["pubmed"] = {pmid: Hit("1850/01/01" if pmid % 2 else "2020/01/01", "x") for pmid in range(1, 10_101)}
    services.index["pubmed"][1].added = "none"
    with pytest.raises(WarehouseError, match="counts 10,100 hits, but sent 10,099") as caught:
        meshed.fetch("pubmed", query="x", dry_run=True)
    assert caught.value.report.planned[0].startswith("10,099 PubMed")
    assert meshed.fetch("pubmed", query="x", limit=10_050, dry_run=True).planned[0].startswith("10,050 PubMed")
    services.fail("esearch", lambda reply: replace(reply, body=reply.body.replace("<Id>10100</Id>", "")), forever=True)
    with pytest.raises(WarehouseError, match="counted 10,100 hits but sent 4 ids"):
        meshed.fetch("pubmed", query="x", limit=5)
    assert services.seen("efetch") == []


def test_errors_that_come_with_http_200_and_cut_answers_are_retried(meshed, services, papers):
    limited = json.dumps({"error": "API rate limit exceeded", "count": "4"})
    services.fail(
        "esearch",
        Reply(limited, 429),
        Reply(limited),
        Reply("<eSearchResult><ERROR>Search Backend failed</ERROR></eSearchResult>"),
        Reply(json.dumps({"esearchresult": {"ERROR": "Search Backend failed"}})),
        lambda reply: replace(reply, body=reply.body[:-30]),
        Reply("<html>Busy</html>"),
    )
    services.fail(
        "efetch",
        Reply(status=400),
        Reply("<eFetchResult><ERROR>Cannot process ID list</ERROR></eFetchResult>"),
        lambda reply: replace(reply, body=reply.body[:-30]),
        lambda reply: replace(reply, cut=50),
    )
    meshed.fetch("pubmed", mesh="Bacteria")
    assert column(meshed, "SELECT pmid FROM specific_corpus ORDER BY 1") == [101, 103, 105]

    services.fail("efetch", Reply(status=400), forever=True)  # It also means that no id is valid.
    assert "PubMed did not send: 1 (999)" in str(meshed.fetch("pubmed", ids=[101, 999]))
    services.mend()
    services.add_citation(101, citation(101, "Revised", beside="<DateRevised><Year>2027</Year></DateRevised>"))
    meshed.fetch("pubmed", ids=[101], refresh=True)
    assert column(meshed, "SELECT title FROM articles WHERE pmid = 101") == ["Revised"]


@pytest.mark.parametrize(("key", "most"), [("", 3), (KEY, 10)])
def test_requests_keep_to_ncbis_rate_and_say_who_sends_them(meshed, services, monkeypatch, key, most):
    monkeypatch.setattr(eutils, "RATES", REAL_RATES)
    monkeypatch.setenv("NCBI_API_KEY", key)
    monkeypatch.setenv("NCBI_EMAIL", "me@example.org")
    started = time.monotonic()
    meshed.fetch("pubmed", ids=range(1, 200 * most + 2))
    assert len(services.requests) == most + 1 and services.requests[-1].time - started > 1
    sent = {(request.form["tool"], request.form["email"], request.form.get("api_key")) for request in services.requests}
    assert sent == {("biowarehouse", "me@example.org", key or None)}


def test_the_key_reaches_no_log_error_or_file(meshed, services, papers, monkeypatch, caplog):
    monkeypatch.setenv("NCBI_API_KEY", f" {KEY}\n")
    caplog.set_level(logging.DEBUG)
    services.fail("efetch", lambda reply: replace(reply, body=reply.body.replace("A title", KEY)))
    told = str(meshed.fetch("pubmed", query="biology", keep=True))
    for fault in (
        Reply(json.dumps({"error": "API key invalid", "api-key": KEY}), 400),
        Reply(f"<eSearchResult><ERROR>Cannot run api_key={KEY}</ERROR></eSearchResult>"),
        Reply(json.dumps({"error": f"{KEY} is blocked"}), 403),
        Reply(status=307, headers={"Location": f"{services.url}/elsewhere"}),
        Reply("x", cut=0),
        None,
    ):
        services.mend()
        services.fail("esearch", fault, forever=True) if fault else monkeypatch.setenv(
            EUTILS.variable, closed_address()
        )
        with pytest.raises(WarehouseError) as caught:
            meshed.fetch("pubmed", query="biology")
        assert caught.value.__context__ is None
        shown = traceback.TracebackException(caught.type, caught.value, caught.tb.tb_next, capture_locals=True)
        told += "".join(shown.format())
    assert "NCBI_API_KEY" in told and "is blocked" in told
    assert KEY not in told + caplog.text + "".join(request.target for request in services.requests)
    assert services.seen("elsewhere") == []
    assert column(meshed, "SELECT DISTINCT title FROM articles") == ["***"]
    assert [path for path in meshed.path.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()] == []


def test_only_the_newest_baseline_and_its_updates_are_taken_and_a_damaged_file_costs_itself(meshed, services, tmp_path):
    meshed.ingest(write(tmp_path, "pubmed26n0001.xml", first := samples.pubmed(citation(1))))
    services.publish_pubmed("baseline", "pubmed26n0001", first)
    services.publish_pubmed("baseline", "pubmed26n0002", samples.pubmed(citation(2), citation(3)))
    services.publish_pubmed("updatefiles", "pubmed26n0003", samples.pubmed(citation(4), deletion(1)))
    services.publish_pubmed("updatefiles", "pubmed25n1500", samples.pubmed(citation(9)))
    services.fail(r"0002\.xml\.gz$", lambda reply: replace(reply, body=reply.body[:-1] + b"?"))
    services.publish_pubmed("updatefiles", "pubmed26n0004", samples.pubmed(citation(5)))
    services.fail(r"0004\.xml\.gz$", lambda reply: replace(reply, body=reply.body[:-1]), forever=True)
    with pytest.raises(WarehouseError, match=r"(?s)1 could not be.*0004\.xml\.gz: .*checksum") as caught:
        meshed.fetch("pubmed", all=True)
    assert caught.value.report.planned == ["3 PubMed files, pubmed26n0002.xml.gz to pubmed26n0004.xml.gz: about 1 kB"]
    assert column(meshed, "SELECT pmid FROM articles ORDER BY 1") == [2, 3, 4]

    services.publish_pubmed("baseline", "pubmed27n0001", samples.pubmed(citation(2), citation(4)))
    assert meshed.fetch("pubmed", all=True, dry_run=True).planned[0].startswith("1 PubMed file, pubmed27n0001")


def test_real_files_load_and_an_update_makes_a_run_stale(meshed, services, shared):
    services.publish_pubmed("baseline", "pubmed26n1334", (shared / "pubmed/pubmed26n1334.xml.gz").read_bytes())
    assert meshed.fetch("pubmed", all=True).loaded == {"pubmed": 30}
    meshed.train("all_corpus", name="earlier", dim=4, epochs=1)
    services.publish_pubmed("updatefiles", "pubmed26n1335", (shared / "pubmed/pubmed26n1335.xml.gz").read_bytes())
    assert "Runs that are stale: 1 (earlier)" in str(meshed.fetch("pubmed", all=True))
    assert [(run["run"], run["stale"]) for run in meshed.status().runs] == [("earlier", True)]
    assert [request.path[-11:-7] for request in services.seen(r"\.gz$")] == ["1334", "1335"]
    assert column(meshed, "SELECT release FROM releases ORDER BY 1") == ["pubmed26n1334", "pubmed26n1335"]


def test_species_get_the_abstracts_that_name_them(warehouse, services, load):
    names = {101: "Bacillus subtilis", 102: "[Clostridium] leptum", 103: "Rara avis", 104: '../x" OR y'}
    nodes = "1\t|\t1\t|\tno rank\t|\n" + "".join(f"{tax_id}\t|\t1\t|\tspecies\t|\n" for tax_id in names)
    labels = [(1, "root", "scientific name"), (101, "Vibrio subtilis", "synonym")]
    labels += [(tax_id, name, "scientific name") for tax_id, name in names.items()]
    dump = {"nodes.dmp": nodes, "names.dmp": "".join("{}\t|\t{}\t|\t\t|\t{}\t|\n".format(*row) for row in labels)}
    services.publish("/taxonomy/taxdump.tar.gz", tar(dump), "{md5}  {name}")
    abstract = "<Abstract><AbstractText>It forms spores.</AbstractText></Abstract>"
    retracted = "<PublicationTypeList><PublicationType>Retracted Publication</PublicationType></PublicationTypeList>"
    for pmid, title, inside, found_by in [
        (1, "On Vibrio subtilis", "", "vibrio subtilis"),
        (2, "On Bacillus subtilis", retracted, "bacillus subtilis"),
        (3, "On <i>Bacillus subtilis</i>", abstract, "bacillus subtilis"),
        (4, "On Clostridium leptum", "", "clostridium leptum"),
        (5, "On something else", "", "rara avis"),
    ]:
        services.add_citation(pmid, citation(pmid, title, inside=inside), text=found_by, relevance=pmid)
    load({"mine.csv": "tax_id,trait,value\n" + "".join(f"{tax_id},motility,1\n" for tax_id in names)})

    def texts():
        return dict(rows(warehouse, "SELECT tax_id, document_text(doc_id) FROM species_texts"))

    printed = str(warehouse.fetch("species", limit=2))
    assert "left without an abstract: 1 (103)" in printed and "PubMed has no paper on: 1 (104)" in printed
    assert "retracted papers: 1 (2 for 101)" in printed and "do not name their species: 1 (5 for 103)" in printed
    assert texts() == {101: "On Bacillus subtilis\n\nIt forms spores.", 102: "On Clostridium leptum"}
    assert rows(warehouse, "FROM articles") == []

    services.requests.clear()
    warehouse.fetch("species", limit=2)
    assert services.requests == []
    printed = str(warehouse.fetch("species", species=["bacillus_subtilis", 102, "Nemo"]))
    assert len(services.seen("esearch")) == 1 and "Nemo is unmatched" in printed
    assert texts()[101].startswith("On Vibrio subtilis\n\nOn Bacillus")
    assert rows(warehouse, "SELECT n_hits, pmids FROM species_searches WHERE tax_id = 101") == [(3, [1, 3])]

    warehouse.drop("pubmed_abstracts")
    assert "each of 2 species" in str(warehouse.fetch("species", labels="mine", limit=2, dry_run=True))
