from itertools import permutations

import pytest

from biowarehouse import Warehouse
from tests.samples import article, citation, column, contents, deletion, pubmed, rows, write


def test_abstracts_keep_their_parts_and_labels(warehouse, load):
    inside = """<Abstract><AbstractText Label="AIM">Of <i>E. coli</i> at 10<sup>6</sup>
        <mml:math><mml:mi>a</mml:mi><mml:mi>b</mml:mi></mml:math> and after.</AbstractText>
        <AbstractText Label="RESULTS">Second.</AbstractText>
        <CopyrightInformation>© X</CopyrightInformation></Abstract>"""
    other = '<OtherAbstract Language="ger"><AbstractText>Anders.</AbstractText></OtherAbstract>'
    load({"a.xml": pubmed(citation(1, "On CO<sub>2</sub> uptake.", inside=inside, beside=other))})
    assert rows(warehouse, "SELECT title, abstract, other_abstracts, copyright FROM articles") == [
        ("On CO2 uptake.", "AIM: Of E. coli at 10^6 and after.\nRESULTS: Second.", ["Anders."], "© X")
    ]
    assert column(warehouse, "SELECT section FROM passages ORDER BY passage") == [None, "AIM", "RESULTS"]


def test_dates_invent_nothing(warehouse, load):
    dates = [f"<MedlineDate>{text}</MedlineDate>" for text in ("Winter 2016", "1998 Dec-1999 Jan")]
    dates += ["<Year>2001</Year><Month>Mar</Month>", "<Year>2002</Year><Month>03</Month><Day>4</Day>", ""]
    load({"a.xml": pubmed(*(citation(pmid, date=date) for pmid, date in enumerate(dates, 1)))})
    assert rows(warehouse, "SELECT year, published FROM articles ORDER BY pmid") == [
        *((2016, "Winter 2016"), (1998, "1998 Dec-1999 Jan"), (2001, "2001-03"), (2002, "2002-03-04"), (None, None))
    ]


def test_only_a_records_own_identifiers_are_read(warehouse, load):
    ids = '<ArticleId IdType="doi">10.1/other</ArticleId><ArticleId IdType="pmc">PMC9</ArticleId>'
    references = f"<ReferenceList><Reference><ArticleIdList>{ids}</ArticleIdList></Reference></ReferenceList>"
    erratum = '<CommentsCorrectionsList><CommentsCorrections RefType="ErratumIn"><PMID>9</PMID></CommentsCorrections>'
    located = '<ELocationID EIdType="pii">S01</ELocationID><ELocationID EIdType="doi">10.1/two</ELocationID>'
    records = [
        citation(1, data=references, beside=erratum + "</CommentsCorrectionsList>"),
        citation(2, inside=located),
        citation(3, pii="S02", doi="10.1/three", pmc="PMC3"),
    ]
    load({"a.xml": pubmed(*records)})
    assert rows(warehouse, "SELECT pmid, doi, pmcid FROM articles ORDER BY pmid") == [
        *((1, None, None), (2, "10.1/two", None), (3, "10.1/three", "PMC3"))
    ]


def test_books_groups_and_missing_abstracts(warehouse, load):
    authors = """<AuthorList><Author><LastName>Ng</LastName><ForeName>Al</ForeName><Initials>A</Initials></Author>
        <Author><CollectiveName>The Group</CollectiveName></Author></AuthorList>"""
    types = "<PublicationTypeList><PublicationType>Review</PublicationType></PublicationTypeList>"
    book = f"""<PubmedBookArticle><BookDocument><PMID>2</PMID><Book><BookTitle>The book</BookTitle>
        <PubDate><Year>2019</Year></PubDate></Book><ArticleTitle>A chapter</ArticleTitle>{authors}
        <Abstract><AbstractText>Text.</AbstractText></Abstract></BookDocument></PubmedBookArticle>"""
    keywords = "<KeywordList><Keyword>spores</Keyword></KeywordList>"
    load({"a.xml": pubmed(citation(1, inside=authors + types, beside=keywords), book)})
    query = "SELECT title, journal, year, abstract, authors, publication_types, keywords FROM articles ORDER BY pmid"
    assert rows(warehouse, query) == [
        ("A title", "A journal", 2020, None, ["Ng, Al", "The Group"], ["Review"], ["spores"]),
        ("A chapter", "The book", 2019, "Text.", ["Ng, Al", "The Group"], [], []),
    ]


def test_retracted_papers_are_flagged_and_their_notices_are_not(warehouse, load):
    def typed(name):
        return f"<PublicationTypeList><PublicationType>{name}</PublicationType></PublicationTypeList>"

    link = '<CommentsCorrections RefType="RetractionOf"><PMID>2</PMID></CommentsCorrections>'
    notice = citation(
        3,
        inside=typed("Retraction of Publication"),
        beside=f"<CommentsCorrectionsList>{link}</CommentsCorrectionsList>",
    )
    load({"a.xml": pubmed(citation(1, inside=typed("Retracted Publication"), pmc="PMC1"), citation(2), notice)})
    load({"full.xml": article()})
    assert rows(warehouse, "SELECT doc_id, retracted FROM articles ORDER BY pmid") == [
        *(("pmc:PMC1", True), ("pubmed:2", True), ("pubmed:3", False))
    ]


def test_a_major_qualifier_makes_its_heading_major(warehouse, load):
    record = citation(1, mesh=["D001419"]).replace(
        "</MeshHeading>", '<QualifierName MajorTopicYN="Y">genetics</QualifierName></MeshHeading>'
    )
    load({"a.xml": pubmed(record, citation(2))})
    assert rows(warehouse, "FROM mesh_headings") == [("pubmed:1", "D001419", "Bacteria", True, ["genetics"])]
    assert column(warehouse, "SELECT count(*) FROM all_corpus") == [2]


UPDATES = {
    "pubmed25n0001.xml": pubmed(
        citation(1, "Old", mesh=["D001419"]), citation(2), citation(3, "Second", version=2), citation(4, "Gone")
    ),
    "pubmed25n1300.xml": pubmed(citation(1, "New", mesh=["D010944"]), citation(3, "First"), deletion(2, 4, 99)),
    "pubmed26n0001.xml": pubmed(citation(4, "Draft"), citation(4, "Back")),
}


@pytest.mark.parametrize("order", list(permutations(UPDATES)), ids=lambda order: " ".join(name[6:13] for name in order))
def test_updates_versions_and_deletions_do_not_depend_on_arrival(warehouse, load, order):
    for name in order:
        load({name: UPDATES[name]})
        if name == order[1]:
            warehouse.compact()
    load({"again/pubmed25n0001.xml": UPDATES["pubmed25n0001.xml"] + "\n"})
    assert rows(warehouse, "SELECT pmid, title FROM articles ORDER BY pmid") == [(1, "New"), (3, "Second"), (4, "Back")]
    assert column(warehouse, "SELECT text FROM passages ORDER BY doc_id") == ["New", "Second", "Back"]
    assert column(warehouse, "SELECT ui FROM mesh_headings") == ["D010944"]


def test_without_file_numbers_the_later_revision_wins(warehouse, load):
    def revised(title, year):
        return pubmed(citation(1, title, beside=f"<DateRevised><Year>{year}</Year><Month>01</Month></DateRevised>"))

    load({"a.xml": revised("Newest", 2026), "b.xml": revised("Old", 2019), "pubmed25n0001.xml": revised("Base", 2024)})
    assert column(warehouse, "SELECT title FROM articles") == ["Newest"]


def test_a_papers_records_join_on_any_identifier_in_any_order(tmp_path):
    files = {
        "by_pmid.xml": article(pmc="1", pmid="1"),
        "by_pmcid.xml": article(pmc="2"),
        "by_doi.xml": article(doi="10.1/THREE"),
        "by_list.xml": article(pmc="4"),
        "copy_by_doi.xml": article(doi="10.1/one"),
        "ambiguous.xml": article(pmc="6", doi="10.1/shared"),
        "no_body.xml": article(None, pmc="7", pmid="7"),
        "PMC-ids.csv": "Journal Title,DOI,PMCID,PMID\nJ,,PMC4,4\nJ,10.1/eight,PMC8,8\n",
        "pubmed.xml": pubmed(
            citation(1, doi="10.1/one", mesh=["D001419"]),
            citation(2, pmc="PMC2"),
            citation(3, doi="10.1/three"),
            citation(4),
            *(citation(pmid, doi="10.1/shared") for pmid in (5, 6)),
            citation(7, inside="<Abstract><AbstractText>More words than a title has.</AbstractText></Abstract>"),
            citation(8),
        ),
    }
    paths = [write(tmp_path, *file) for file in files.items()]
    with Warehouse(tmp_path / "together") as together, Warehouse(tmp_path / "reversed") as one_by_one:
        together.ingest(paths)
        for path in [*reversed(paths), *paths[:2]]:
            one_by_one.ingest(path)
        assert contents(together) == contents(one_by_one)
        assert rows(together, "SELECT pmid, doc_id, pmcid FROM articles ORDER BY pmid") == [
            *((1, "pmc:PMC1", "PMC1"), (2, "pmc:PMC2", "PMC2"), (3, "doi:10.1/three", None), (4, "pmc:PMC4", "PMC4")),
            *((5, "pubmed:5", None), (6, "pubmed:6", None), (7, "pubmed:7", "PMC7"), (8, "pubmed:8", "PMC8")),
            (None, "pmc:PMC6", "PMC6"),
        ]
        assert column(together, "SELECT doc_id FROM mesh_headings") == ["pmc:PMC1"]


def test_placeholders_are_neither_title_nor_abstract(warehouse, load):
    inside = (
        "<Abstract><AbstractText>Not available.</AbstractText></Abstract><VernacularTitle>Sporen.</VernacularTitle>"
    )
    titles = [
        "[Not Available].",
        "[No title available]",
        "[In Process Citation].",
        "",
        "[Spores].",
        "Not available in soil",
    ]
    load(
        {
            "a.xml": pubmed(
                *(citation(n, title, inside=inside) for n, title in enumerate(titles, 1)), citation(9, titles[0])
            )
        }
    )
    expected = [*["Sporen."] * 4, *titles[4:], None]
    assert rows(warehouse, "SELECT title, abstract FROM articles ORDER BY pmid") == [
        (title, None) for title in expected
    ]
