"""The known answers for the real files, which were counted by separate code."""

import gzip
import tarfile

import pytest
from lxml import etree

from biowarehouse import Warehouse
from tests.samples import column, rows

SUBSETS = {
    "specific_corpus": (188, 3252),
    "middle_corpus": (794, 9073),
    "sporulation_corpus": (33, 840),
    "pathogen_corpus": (50, 1275),
    "nitrogen_corpus": (14, 27),
    "respiration_corpus": (2, 66),
}

pytestmark = pytest.mark.xdist_group("literature")


@pytest.fixture(scope="module")
def real(shared, tmp_path_factory):
    with Warehouse(tmp_path_factory.mktemp("real"), progress=False) as warehouse:
        warehouse.ingest([*shared.glob("pmc/*.tar.*"), *shared.glob("pubmed/*.xml*"), *shared.glob("mesh/*.gz")])
        yield warehouse


def test_counts(real):
    full = "FROM articles SEMI JOIN (FROM documents WHERE source = 'pmc') USING (doc_id)"
    assert rows(real, f"SELECT count(*), count_if(NOT has_full_text) {full}") == [(3992, 5)]
    assert column(real, f"SELECT count(*) {full} WHERE doc_id IN (SELECT doc_id FROM mesh_headings)") == [1450]
    numbered = "FROM stored.records WHERE sequence > 0 AND kind = 'citation'"
    assert column(real, f"SELECT count(*) FROM articles WHERE pmid IN (SELECT pmid {numbered})") == [40653]
    assert column(real, "SELECT count(*) FROM articles") == [3992 + 40653 - 22 + 1]
    assert column(real, "SELECT count(*) FROM mesh_descriptors") == [30764]
    roots = "(SELECT list(ui) FROM subset_descriptors WHERE subset = 'specific_corpus')"
    assert column(real, f"SELECT count(*) FROM stored.mesh WHERE list_has_any(ancestors, {roots})") == [1020]


@pytest.mark.parametrize("view", SUBSETS)
def test_subsets(real, view):
    def among(condition):
        return f"count_if(pmid IN (SELECT pmid FROM stored.records WHERE {condition}))"

    roots = "(SELECT list(ui) FROM subset_descriptors WHERE subset = ?)"
    under = f"SELECT doc_id FROM mesh_headings JOIN stored.mesh USING (ui) WHERE list_has_any(ancestors, {roots})"
    with_retracted = f"FROM {view} UNION ALL FROM articles WHERE retracted AND doc_id IN ({under})"
    counts = f"""SELECT {among("origin LIKE '%pmc_citations%'")}, {among("sequence = 2000014")}"""
    assert rows(real, f"{counts} FROM ({with_retracted})", view) == [SUBSETS[view]]


def test_no_formula_preamble_marker_or_entity_reaches_the_prose(real):
    leaked = r"documentclass|usepackage|[\x00-\x08]|&(alpha|ndash|percnt|rsqb);"
    assert rows(real, "FROM passages WHERE regexp_matches(text, ?)", leaked) == []


def test_plain_paragraphs_and_titles_match_lxml(real, shared):
    parser, checked = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True), 0

    def plain(element):
        is_plain = all(child.tag in ("italic", "bold", "sub", "i", "b") for child in element.iterdescendants())
        return is_plain and " ".join("".join(element.itertext()).replace("\xad", "").split())

    stored = set(column(real, "SELECT text FROM passages"))
    for name in ("efetch_xml.tar.gz", "publisher_xml.plos.tar.gz"):
        with tarfile.open(shared / "pmc" / name) as archive:
            for member in filter(tarfile.TarInfo.isfile, archive):
                paragraphs = etree.parse(archive.extractfile(member), parser).xpath("//article/body//sec/p")
                texts = {text for text in map(plain, paragraphs) if text and len(text) > 2}
                assert texts <= stored
                checked += len(texts)
    tree = etree.fromstring(gzip.decompress((shared / "pubmed/pubmed26n1335.xml.gz").read_bytes()), parser)
    assert set(filter(None, map(plain, tree.xpath("//ArticleTitle | //Abstract/AbstractText")))) <= stored
    assert checked > 1000


def test_format_samples(warehouse, shared):
    names = ("PMC-ids_sample.csv", "oa_*.csv", "d2010_sample.bin", "desc*.xml")
    report = warehouse.ingest([path for name in names for path in shared.glob(f"formats/{name}")])
    assert report.loaded["mesh"] == 2 + 5 + 43
    assert rows(warehouse, "FROM stored.id_links WHERE pmcid = 'PMC13911'") == [
        (11056684, "PMC13911", "10.1186/bcr29", False)
    ]
