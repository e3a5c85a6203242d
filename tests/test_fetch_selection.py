"""Which papers a search or a list selects, and how a fetch accounts for the rest."""

import json
import random
from contextlib import closing
from dataclasses import replace

import pytest

from biowarehouse.errors import SettingError, WarehouseError
from biowarehouse.fetch import selection
from biowarehouse.fetch.services import eutils
from biowarehouse.fetch.services.client import Client
from biowarehouse.fetch.services.eutils import EUtilities
from biowarehouse.fetch.services.search import Clause, list_hits
from tests import samples
from tests.samples import article, citation, column, rows, write
from tests.services import MESH_PATH, Hit, Reply, services  # noqa: F401
from tests.test_fetch_literature import meshed, papers, pmcids, with_mesh  # noqa: F401

# ruff: noqa: F811


@pytest.fixture
def ncbi(services, monkeypatch):
    """The E-utilities, with 20 hits a request at most."""
    services.cap = 20
    monkeypatch.setattr(eutils, "MAX_HITS", 20)
    with closing(Client()) as client:
        yield EUtilities(client)


def listed(ncbi, *words, limit=None):
    return list_hits(ncbi, "pmc", [[Clause(word)] for word in words], limit, lambda _: None)


@pytest.mark.parametrize("words", [["a"], ["a", "b"]])
def test_a_limit_takes_the_newest_hits_whatever_its_size(ncbi, services, words):
    rng, index = random.Random(1), services.index["pmc"]
    for uid in rng.sample(range(1, 10**7), 120):
        index[uid] = Hit(rng.choice(["2020/01/01", f"20{rng.randrange(10, 26)}/03/04"]), rng.choice(["a", "b", "a b"]))
    hits = [uid for uid, hit in index.items() if set(words) & set(hit.text)]
    hits.sort(key=lambda uid: (index[uid].added, uid), reverse=True)
    for limit in (1, 19, 21, 70):
        assert set(listed(ncbi, *words, limit=limit).ids) == set(hits[:limit])
    whole = listed(ncbi, *words)
    assert (sorted(whole.ids), whole.count, whole.failures) == (sorted(hits), len(hits), [])


def test_a_failing_part_of_a_search_costs_only_its_day(ncbi, services):
    services.index["pmc"] = {uid: Hit(f"{1990 + uid}/02/03", "a") for uid in range(1, 31)}

    def finds_the_bad_record(form):
        first, _, last = form["term"].rpartition(" ")[2].removesuffix("[pmcrdat]").partition(":")
        return first <= "1997/02/03" <= last

    services.fail("esearch", Reply(status=400), forever=True, when=finds_the_bad_record)
    services.fail("esearch", Reply(status=400), forever=True, when=lambda form: form["term"] == "(b)")
    found = listed(ncbi, "a", "b")
    assert set(range(1, 31)) - set(found.ids) == {7}
    assert [term for term, _ in found.failures] == ["(b)", "((a)) AND 1997/02/03:1997/02/03[pmcrdat]"]


def test_recorded_answers_of_the_real_service_are_read(services, shared):
    def answer(tool, name):
        services.fail(tool, Reply((shared / "services" / tool / name).read_bytes()))

    with closing(Client()) as client:
        ncbi = EUtilities(client)
        for number, count, n_ids, first in [(1, 63, 20, 41282813), (2, 42249, 100, 41297076), (3, 2651, 6, 11121077)]:
            answer("esearch", f"esearch{number}.xml")
            hits = ncbi.search("pubmed", "x", n_ids)
            assert (hits.count, len(hits.ids), hits.ids[0], hits.unknown) == (count, n_ids, first, [])
        answer("esearch", "esearch8.xml")
        assert ncbi.search("pubmed", "x") == eutils.Hits(0, [], ["abcXYZ"])
        answer("efetch", "empty-set-37909814.xml")
        assert b"<PubmedArticle>" not in ncbi.records([37909814])
    assert len(services.requests) == 5


def test_narrower_headings_are_found_in_pmc_though_it_drops_those_without_articles(
    meshed, services, papers, monkeypatch
):
    monkeypatch.setattr(selection, "HEADINGS_PER_SEARCH", 2)
    services.drops_unused_headings = True
    printed = str(meshed.fetch("pmc", subset="specific_corpus", mesh="Gram-Positive Bacteria", query="biology"))
    assert pmcids(meshed, "specific_corpus") == pmcids(meshed) == [1, 3, 5]
    assert "The search has 3 hits." in printed and "MeSH terms that NCBI has no paper under" in printed
    with pytest.raises(SettingError, match="PMC does not know biolgy"):
        meshed.fetch("pmc", subset="specific_corpus", query="biolgy")


def test_a_failing_mesh_stops_only_a_fetch_that_needs_its_tree(warehouse, services, papers):
    services.drops_unused_headings = True
    assert "at least 0 hits" in str(warehouse.fetch("pmc", subset="specific_corpus", dry_run=True))
    services.requests.clear()
    del services.files[MESH_PATH]
    with pytest.raises(WarehouseError, match="answered with a web page"):
        warehouse.fetch("pmc", subset="specific_corpus")
    assert services.seen("esearch") == []
    with pytest.raises(WarehouseError, match=r"(?s)1 could not be.*mesh: "):
        warehouse.fetch("pmc", ids=["PMC1"])
    assert pmcids(warehouse) == [1]


def without(services, name, *fields):
    path = f"/pmc/metadata/{name}.json"
    services.publish(path, json.dumps({k: v for k, v in json.loads(services.files[path]).items() if k not in fields}))


def test_one_bad_object_costs_only_itself_and_is_tried_again(meshed, services, papers):
    without(services, "PMC1.1", "xml_url", "doi")
    without(services, "PMC2.1", "xml_url")
    del services.files["/pmc/PMC2.1/PMC2.1.xml"]
    services.add_article(6, article("<p>The second version.</p>", pmc="6"), pmid=106, version=2, text="biology")
    services.fail("metadata/PMC3", Reply("[]"), forever=True)
    services.fail("GET /pmc/$", Reply(status=500), forever=True, when=lambda form: form["prefix"] == "PMC4.")
    services.fail("metadata/PMC6.2", Reply(status=403), forever=True)
    services.fail("efetch", Reply(status=500), forever=True, when=lambda form: "105" in form["id"])
    with pytest.raises(WarehouseError, match="4 could not be"):
        meshed.fetch("pmc", query="biology")
    assert (pmcids(meshed), pmcids(meshed, "specific_corpus")) == ([1, 5, 6], [1])
    assert rows(meshed, "SELECT item, status FROM fetch_log ORDER BY 1") == [
        ("PMC2", "skipped"),
        *((item, "failed") for item in ("PMC3", "PMC4", "PMC6.2", "PMID 105")),
    ]
    services.mend()
    assert meshed.fetch("pmc", query="biology").left_out == {"Without XML in PMC's open bucket": 1}
    assert (pmcids(meshed), pmcids(meshed, "specific_corpus")) == ([1, 3, 4, 5, 6], [1, 3, 5])
    assert "second version" in column(meshed, "SELECT document_text('pmc:PMC6')")[0]


def test_an_outage_stops_the_fetch_without_trying_every_item(meshed, services):
    services.fail("/pmc/", Reply(status=503), forever=True)
    with pytest.raises(WarehouseError, match=r"\AGave up on .* Run the command again"):
        meshed.fetch("pmc", ids=[f"PMC{number}" for number in range(2, 500)])
    assert len({request.form["prefix"] for request in services.requests}) < 100


def test_a_bad_manifest_or_inventory_file_costs_only_itself_and_withdrawals_are_named(meshed, services, papers):
    services.take_inventory("2026-12-30T01-00Z")
    services.publish("/pmc/inventory-reports/pmc-oa-opendata/metadata/2026-12-31T01-00Z/manifest.json", "{}")
    services.fail(r"Z-1\.csv", Reply(status=403), forever=True)
    with pytest.raises(WarehouseError, match=r"(?s)1 could not be.*inventory-1") as caught:
        meshed.fetch("pmc", all=True)
    assert "2026-12-31T01-00Z cannot be read" in str(caught.value.report)
    assert pmcids(meshed) == [1, 3, 5]
    services.mend()
    del services.files["/pmc/metadata/PMC3.1.json"]
    services.take_inventory("2027-01-01T01-00Z")
    printed = str(meshed.fetch("pmc", all=True, limit=1, license="commercial"))
    assert "their loaded text stays: 1 (PMC3)" in printed and "Beyond --limit: 4 articles" in printed
    assert "Under another licence: 1 (PMC6)" in printed
    printed = str(meshed.fetch("pmc", all=True, limit=2, license="commercial"))
    assert "Already loaded: 1 article" in printed and "as an earlier fetch found: 1 article" in printed


def test_a_failing_listing_of_updates_leaves_the_baseline(meshed, services):
    services.publish_pubmed("baseline", "pubmed26n0001", samples.pubmed(citation(1)))
    services.publish_pubmed("baseline", "pubmed26n0002", samples.pubmed(citation(2)))
    services.fail(r"updatefiles/|0001\.xml\.gz\.md5", Reply(status=403), forever=True)
    with pytest.raises(WarehouseError, match="2 could not be"):
        meshed.fetch("pubmed", all=True)
    assert column(meshed, "SELECT pmid FROM articles") == [2]


def test_every_row_of_a_list_is_accounted_for(meshed, services, papers, tmp_path):
    services.add_article(7, article(pmc="7"), retracted=True)
    services.add_article(8, article(None, pmc="8"))
    lines = ["pmcid,pmid,note", ",103,", "PMC1,,", "PMC1,,", ",,mine", ",999,", "PMC5,,", "PMC7,,", "PMC8,,", "PMC9,,"]
    ids = write(tmp_path, "ids.csv", "\n".join([*lines, "PMC2,,"]))
    report = meshed.fetch("pmc", ids=ids, license="commercial", limit=7)
    assert report.remarks == [
        "Beyond --limit: 1 identifier.",
        "PMIDs that have no article in PMC: 1.",
        "Loaded, but retracted and so in no built-in corpus: 1 (PMC7).",
        "Loaded, but without a body in PMC's XML: 1 (PMC8).",
        "Repeats in the list: 1 (PMC1).",
        f"Rows without an identifier: 1 ({ids}, line 5).",
        "Under another licence: 1 (PMC5).",
        "Not in PMC's open bucket: 1 (PMC9).",
        "Listed PMIDs that are left without full text: 1 (999).",
    ]
    assert pmcids(meshed) == [1, 3, 7]
    assert column(meshed, "SELECT count(*) FROM fetch_log") == [5]


def test_a_changed_text_that_cannot_be_read_is_tried_again(meshed, services, papers):
    meshed.fetch("pmc", ids=["PMC1"])
    services.add_article(1, article(pmc="1")[:-20], pmid=101)
    services.fail("efetch", lambda reply: replace(reply, body=samples.pubmed()), forever=True)
    for _ in range(2):
        with pytest.raises(WarehouseError, match=r"PMC1\.1"):
            meshed.fetch("pmc", ids=["PMC1"], refresh=True)
    assert pmcids(meshed, "specific_corpus") == [1]


def test_a_correction_that_shortens_a_text_replaces_it(meshed, services):
    for text in ("A claim that was later cut.", "A claim.", "Cut."):
        services.add_article(1, article(f"<p>{text}</p>", pmc="1"))
        meshed.fetch("pmc", ids=["PMC1"], refresh=True)
        assert column(meshed, "SELECT text FROM passages WHERE kind = 'paragraph'") == [text]
