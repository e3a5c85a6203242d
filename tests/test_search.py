"""What queries mean: words, operators, phrases, tags, and which documents are searched."""

import random
import shutil

import duckdb
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biowarehouse import Warehouse
from biowarehouse.errors import SettingError
from biowarehouse.query.search.syntax import parse
from tests.samples import article, citation, cli, column, mesh, pubmed, rows, write

pytestmark = pytest.mark.xdist_group("search")


def paper(pmid, title, abstract, author="Smith, John A", kind="Journal Article", journal="A journal", **more):
    surname, _, names = author.partition(", ")
    inside = (
        f"<Abstract><AbstractText>{abstract}</AbstractText></Abstract>"
        f"<AuthorList><Author><LastName>{surname}</LastName><ForeName>{names}</ForeName></Author></AuthorList>"
        f"<PublicationTypeList><PublicationType>{kind}</PublicationType></PublicationTypeList>"
    )
    return citation(pmid, title, inside=inside, **more).replace("A journal", journal)


PAPERS = pubmed(
    paper(1, "Biofilm formation", "Pseudomonas makes biofilms.", mesh=["*D001412"], date="<Year>2015</Year>"),
    paper(2, "Endospores", "A biofilm. Formation of spores.", "Møller, Sören E", "Review", mesh=["D006094"]),
    paper(3, "IL‐6-induced fever", "In methicillin-resistant strains.", journal="Journal of bacteriology"),
    paper(4, "The bioﬁlm", "It was 5 µm thick, with β-lactams.", date="<Year>2018</Year><Month>Jun</Month>"),
    paper(5, "Sporulating cells", "IL6 and vitamin A, but no NO.", "van der Berg, K"),
    paper(6, "A retracted biofilm", "Withdrawn.", kind="Retracted Publication"),
    paper(7, "Quorum sensing", "The record of a full text."),
)
FULL_TEXT = article("<p>Vibrio uses quorum sensing.</p>", title="Quorum sensing", pmc="70", pmid="7")
FOUND = {
    "endospore": [2],
    "sporulation": [5],
    "biofilm": [1, 2, 4],
    "How thick is (a biofilm?]": [1, 2, 4],
    "biofilm NOT Pseudomonas": [2, 4],
    "biofilm AND NOT Pseudomonas": [2, 4],
    "NOT biofilm": [3, 5, 7],
    "biofilm and fever": [1, 2, 3, 4],
    "fever OR biofilm AND spores": [2],
    "fever OR (biofilm AND spores)": [2, 3],
    "fever OR biofilm formation": [1, 2, 3],
    '"biofilm formation"': [1],
    "“Formation of spores”": [2],
    '"biofilms formation"': [],
    '"biofilm formation" fever': [],
    'Is "biofilm formation" a cause of fever?': [1],
    '"biofilm form*"': [1],
    "sporulati*": [5],
    "spor*": [2, 5],
    "methicillin": [3],
    "IL-6": [3, 5],
    "il6": [3, 5],
    '"5 μm"': [4],
    "beta-lactam": [4],
    "NO": [5],
    "vibrio": [7],
    "vibrio[tiab]": [],
    "biofilm[ti]": [1, 4],
    "biofilm formation[Title]": [1],
    "spores [TIAB]": [2],
    "Smith JA[au] AND biofilm": [1, 4],
    "Smith JB[au]": [],
    "Smit[au]": [],
    "Moller S[au]": [2],
    '"Møller, Sören"[au]': [2],
    "van der Berg[au]": [5],
    "J Bacteriol[ta]": [3],
    "Bacteria[mh]": [1, 2],
    "Eubacteria[majr]": [1],
    "Bacteria[Mesh:NoExp]": [],
    "Gram-Positive Bacteria[mh:noexp]": [2],
    "Bacillus[majr:noexp]": [1],
    "biofilm review[pt]": [2],
    "biofilm 2015:2018[dp]": [1, 4],
    "2018/06[dp]": [4],
    '("2018/07/01"[dp] : "3000"[dp]) AND biofilm': [2],
    "fever[ti] or endospores[ti]": [2, 3],
    "(fever or spores) AND biofilm": [2],
    '"biofilm formation" or "vitamin A"': [1, 5],
    "biofilm* not Pseudomonas": [2, 4],
    "vitamin A but no NO[ab]": [5],
    "IL6 and vitamin[ab]": [5],
    'Is "biofilm formation" not a cause of fever?': [1],
    "biofilm[ti]AND(thick)OR(fever)": [3, 4],
    "IL(6)[ti]": [3],
    "Fever (adjusted OR 2.3; 95% CI) and endospores, OR = 3": [2, 3],
    "The odds ratio (OR) of fever in hospitals [OR (95% CI) = 2]": [3],
    "Fever in DWnt4[cKO] mice (∆[tHb]).": [3],
    "[Fever in hospitals]": [3],
    "Fever [reviewed in]": [3],
    "The age*sex term of fever": [3],
    "Smith J.A.[au] AND biofilm": [1, 4],
    "JA Smith[au] AND biofilm": [1, 4],
    "J. Smith[au] AND biofilm": [1, 4],
    "JB Smith[au] AND biofilm": [],
    "fever J Bctrl[ta]": [3],
    "Fever J Bacteriol[ta]": [],
    "fever [TNF] and [3H]thymidine OR": [3],
}
MISTAKES = {
    "biofilm[xyz]": "Unknown tag",
    "biofilm [xyz] AND fever": "Unknown tag",
    "english [la] biofilm": "Unknown tag",
    '"biofilm formation"[tiab:~2]': "Unknown tag",
    "formation of a biofilm[titel]": "Unknown tag",
    "biofilm[ti,ab]": "Unknown tag",
    "Smith J[1au]": "Unknown tag",
    "biofilm [XYZ] AND fever": "Unknown tag",
    "nisin [Supplementary Concept] fever": "Unknown tag",
    "Bacteria/genetics[mh]": "A subheading cannot",
    "colo*r": "can only end a word",
    "*cillin AND fever": "can only end a word",
    "#1 AND #2": "no search history",
    "(biofilm OR fever)[ti]": "must follow a word",
    "Bacterya[mh]": "Nearest: Bacteria",
    "spring[dp]": "Cannot read the date",
    "2020:2010[dp]": "ends before it begins",
    "?": "no word to search for",
    "(" * 60 + "fever" + ")" * 60: "nested 50 deep",
    "fever " * 4000: "20,000 characters",
}


@pytest.fixture(scope="module")
def library(blank, tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    files = {"desc2024.xml": mesh(), "papers.xml": PAPERS, "full.xml": FULL_TEXT}
    files["notes/Bacillus (1386).txt"] = "A biofilm of a species."
    with Warehouse(shutil.copytree(blank, folder / "warehouse"), progress=False) as warehouse:
        warehouse.ingest([write(folder, *file) for file in files.items()])
        yield warehouse


def test_each_query_finds_what_it_says(library):
    query = "SELECT pmid FROM search_documents(?, NULL) ORDER BY pmid"
    assert {text: column(library, query, text) for text in FOUND} == FOUND


def test_a_mistake_is_an_error_that_names_it(library):
    for text, message in MISTAKES.items():
        with pytest.raises(duckdb.Error, match=message):
            rows(library, "SELECT count(*) FROM search(?)", text)


@given(st.lists(st.sampled_from(["a", "spore", "AND", "OR", "NOT", "(", ")", '"', "*", "[", "]", "[3H]", "-", ""])))
def test_any_text_with_a_word_parses(pieces):
    for text in (" ".join([*pieces, "fever", *pieces]), "".join([*pieces, " fever ", *pieces])):
        try:
            assert "fever" in repr(parse(text))
        except SettingError as error:
            assert "tag" in str(error)


def test_random_conditions_match_as_python_evaluates_them(warehouse, load):
    chance, words = random.Random(1), ["moss", "fern", "alga", "yeast"]
    texts = [{word for bit, word in enumerate(words) if number >> bit & 1} for number in range(16)]
    load({"n.csv": "id,text\n" + "".join(f"{n},Some {' '.join(t)}\n" for n, t in enumerate(texts))}, "documents")

    def condition(depth):
        if not depth or chance.random() < 0.3:
            return (word := chance.choice(words)), {n for n, text in enumerate(texts) if word in text}
        text, expected = condition(depth - 1)
        for operator in chance.choices(["AND", "OR", "NOT"], k=2):
            other, matching = condition(depth - 1)
            expected = {"AND": expected & matching, "OR": expected | matching, "NOT": expected - matching}[operator]
            text = f"{text} {operator} {other}"
        return f"({text})", expected

    for text, expected in (condition(2) for _ in range(15)):
        assert set(column(warehouse, "SELECT doc_id[3:]::INT FROM search(?, NULL)", text)) == expected, text


def test_a_hit_has_its_papers_details_and_a_snippet_with_marks(library):
    assert [row[:1] + row[2:] for row in library.search("quorum sensing vibrio").fetchall()] == [
        ("pmc:PMC70", 7, 2020, "Quorum sensing", "**Vibrio** uses **quorum sensing**.")
    ]
    listed = cli(library, "search", "methicillin", "fever").stdout
    assert listed == "1. IL‐6-induced fever\n   2020 · PMID 3\n   In **methicillin**-resistant strains.\n\n"


def test_asterisks_in_a_text_do_not_pass_for_marks(warehouse, load):
    load({"n.csv": "id,text\n1,Fewer spores (**P < 0.01)\n"}, "documents")
    assert column(warehouse, "SELECT snippet FROM search_documents('spore')") == ["Fewer **spores** (∗∗P < 0.01)"]


def test_an_empty_query_is_not_a_sample_of_everything(library):
    for empty in ({"query": ""}, {"sql": ""}):
        with pytest.raises(SettingError, match="query is empty"):
            library.subset("nothing", sample=2, **empty)


def test_passages_must_meet_a_condition_by_themselves_but_for_its_tags(library):
    query = "SELECT doc_id, passage FROM search(?, NULL) ORDER BY ALL"
    assert rows(library, query, "biofilm NOT Pseudomonas") == [("pubmed:1", 0), ("pubmed:2", 1), ("pubmed:4", 0)]
    assert rows(library, query, "biofilm[ti] AND Pseudomonas") == [("pubmed:1", 1)]
    assert rows(library, query, "Review[pt]") == [("pubmed:2", 0)]


def test_within_names_any_corpus_and_applies_before_the_best_are_chosen(library):
    library.sql("CREATE OR REPLACE TEMP VIEW chosen AS FROM documents WHERE doc_id IN ('pubmed:2', 'pubmed:3')")
    query = "SELECT doc_id FROM search_documents('biofilm', ?, within := ?) ORDER BY doc_id"
    assert column(library, query, 1, "chosen") == ["pubmed:2"] != column(library, query, 1, None)
    assert "pubmed:6" in column(library, query, 9, "articles")
    assert [doc_id[:6] for doc_id in column(library, query, 9, "documents")].count("notes:") == 1
    library.sql("CREATE OR REPLACE TEMP VIEW chosen AS FROM documents WHERE false")
    assert column(library, query, 1, "chosen") == []


def test_a_search_can_be_the_corpus_or_the_examples_of_another(library):
    library.subset("films", query="biofilm NOT Pseudomonas")
    assert column(library, "SELECT pmid FROM search_documents('formation', within := 'films')") == [2]
    assert column(library, "SELECT doc_id FROM search('formation', within := 'films')") == ["pubmed:2"]
    examples = "(SELECT list(doc_id) FROM search_documents('Pseudomonas'))"
    assert sorted(column(library, f"SELECT pmid FROM similar({examples}, within := 'films')")) == [2, 4]
    with pytest.raises(duckdb.Error, match="doc_id"):
        rows(library, "FROM search('biofilm', within := 'mesh_tree')")


def test_a_publication_type_includes_those_under_it(warehouse, load):
    types = [("D016430", "Clinical Trial", ["V03.175"], []), ("D017426", "Phase I", ["V03.175.100"], [])]
    types.append(("D016431", "Guideline", ["V02.515"], []))
    papers = [paper(pmid, "A", "B", kind=kind) for pmid, kind in enumerate(["Clinical Trial", "Phase I", "Letter"], 1)]
    load({"desc2024.xml": mesh(types), "papers.xml": pubmed(*papers)})
    query = "SELECT pmid FROM search_documents(?) ORDER BY pmid"
    assert [column(warehouse, query, text) for text in ("clinical trial[pt]", "phase I[pt]")] == [[1, 2], [2]]
    assert column(warehouse, query, "A guideline[pt]") == []
    with pytest.raises(duckdb.Error, match=r"publication type 'clinical trail'\. Did you mean 'Clinical Trial'"):
        column(warehouse, query, "clinical trail[pt]")
    for text in ('"practise guideline"[pt]', "clinical isolates guidelin[pt]"):
        with pytest.raises(duckdb.Error, match="Did you mean 'Guideline'"):
            column(warehouse, query, text)


def test_a_query_may_come_from_a_column_a_macro_or_a_transaction(library):
    each = "SELECT word, pmid FROM (VALUES ('fever'), ('endospore'), (NULL)) AS t (word), search_documents(word, 1)"
    assert sorted(rows(library, each)) == [("endospore", 2), ("fever", 3)]
    library.sql("CREATE MACRO n_hits(q) AS (SELECT count(*) FROM search_documents(q, NULL))")
    for statements in (["SELECT n_hits('spor*')"], ["BEGIN", "SELECT count(*) FROM search_documents('spor*')"]):
        with Warehouse(library.path, progress=False) as fresh:
            assert [fresh.sql(statement) for statement in statements][-1].fetchall() == [(2,)]


def test_passages_rank_by_bm25_in_any_client(warehouse, load):
    load(
        {"n.csv": "id,text\n1,Spores and spores\n2,Spores of moss. And fern\n3,Endospores only\n4,Moss\n"}, "documents"
    )

    def score(frequency, length, matching):
        return np.log(1 + (4.5 - matching) / (matching + 0.5)) * frequency * 2.2 / (frequency + 0.3 + 0.9 * length / 3)

    expected = [("n:2", pytest.approx(score(1, 6, 2) + score(1, 6, 1))), ("n:1", pytest.approx(score(2, 3, 2)))]
    query = "SELECT doc_id, score FROM search('SPORE, fern; (')"
    assert rows(warehouse, query) == expected
    warehouse.close()
    with duckdb.connect(warehouse.path / "warehouse.duckdb", read_only=True) as client:
        assert client.sql(query).fetchall() == expected


def test_a_plain_client_serves_keywords_and_refuses_the_rest(library, tmp_path):
    with duckdb.connect(
        shutil.copytree(library.path, tmp_path / "copy") / "warehouse.duckdb", read_only=True
    ) as client:
        query = "SELECT list(pmid ORDER BY pmid) FROM search_documents(?, NULL)"
        found = {"endospore": [2], "the biofilms": [1, 2, 4], "IL-6": [3], "methicillin": [3], "biof": None}
        for text, expected in (found | {"β-lactam": [4], "µm": [4]}).items():
            assert client.execute(query, [text]).fetchall() == [(expected,)]
        for call in ("search('a NOT b')", """search('"a b"')""", "search('spor*')", "search('a[ti]')", "similar('7')"):
            with pytest.raises(duckdb.Error, match="only for keywords"):
                client.sql(f"SELECT count(*) FROM {call}").fetchall()


def test_similar_finds_the_same_topic_and_never_the_examples(corpus, library):
    found = column(corpus, "SELECT pmid FROM similar(['pubmed:1', '3'], 38)")
    assert sorted(found) == list(range(5, 81, 2))
    assert "pubmed:7" not in column(library, "SELECT doc_id FROM similar(7, within := 'documents')")
    assert "pubmed:7" not in column(library, "SELECT doc_id FROM similar('PMC70', within := 'documents')")
    with pytest.raises(duckdb.Error, match="Unknown doc_id 'pubmed:999'"):
        rows(corpus, "FROM similar(['pubmed:1', 'pubmed:999'])")
