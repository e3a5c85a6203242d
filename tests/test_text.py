import duckdb
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.sentences import f1, read_craft
from biowarehouse.formats.documents import verbatim
from biowarehouse.store import declarations
from biowarehouse.text.profiles import PROFILES
from biowarehouse.text.sentences import split_sentences
from tests.samples import column, python, rows

TEXT = st.text('aAbé12 .,-‐+^_()"?\nβ😀\xa0', max_size=60)
SQL = duckdb.connect().execute(declarations.read("sql/macros")["split_words"])


def sentences_of(text):
    found = split_sentences(pa.array([text]))
    return [text[start:end] for start, end in zip(found.starts[0].as_py(), found.ends[0].as_py(), strict=True)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["B. subtilis grew (Fig. 2A) at pH 7.5.", "E. coli did not."],
        ["See Kim et al. (2010), e.g. Table 1.", "p53 was lost!", "Why?", "β-actin was not."],
        ["We thank J. Smith for vitamin A.", "The rest was bought from Sigma Inc. (St. Louis)."],
        ['He said "stop."', "(A) Bacillus sp. X1 and B. cereus subsp. cereus."],
        ["1. Introduction"],
        ["The drug blocks protein kinase A.", "Cells then died.", "So did group B.", "Wheat was spared."],
        ["It lacks photosystem I.", "Chlorophyll fell, as did factor V.", "PCR shows type II.", "Rats lack it."],
        ["We compared A and B.", "Rats made vitamin D.", "B. subtilis made cyclin E.", "p53 was lost."],
        ["They grew at 37 C.", "Yeast did not, as in Fig. 2.", "Rats inverted the matrix M.", "Rows were summed."],
        ["Fig. 2. Growth of S. Typhi and of invasive S. Enteritidis, E. Coli and pathogenic E. Coli."],
        ["A gift of J. A. Smith, John F. Kennedy and technician K. Lee, with help from B. Braun."],
        ["Azadirachta indica A. Juss and Zea mays L. (Poaceae) went to the U.S. Department of Energy."],
        ["Salmonella enterica ser. Typhimurium and sv. Dublin grew.", "So did ser. A and E. coli str. K-12."],
        ["P. syringae pv. Tomato, R. leguminosarum bv. Viciae and F. oxysporum f. sp. Cubense differ."],
        ["It is a Bacillus sp.", "Cells are rods, unlike Bacillus sp. Strain X1 or Ae. Aegypti (syn. Stegomyia)."],
        ["It is subsp. I.", "The rest are Ca. Liberibacter."],
    ],
)
def test_sentence_boundaries(sentences):
    assert sentences_of(" ".join(sentences)) == sentences


def test_sentence_boundaries_on_craft(shared):
    assert f1(read_craft(shared / "craft/craft.tar.xz")["test"]) >= 0.985


@given(st.lists(TEXT, max_size=4))
def test_sentences_and_words_cover_each_text_whatever_lies_beside_it(texts):
    found = split_sentences(pa.array(texts, pa.string()))
    for text, words in zip(texts, found.words.to_pylist(), strict=True):
        assert ["".join(listed) for listed in words] == ["".join(found.split()) for found in sentences_of(text)]
        assert "".join(map("".join, words)) == "".join(text.split())


@given(TEXT)
def test_sql_splits_words_as_ingest_does(text):
    words = split_sentences(pa.array([text])).words.flatten().flatten().to_pylist()
    expected = [word for word in words if word[0].isalnum() or word[0] == "_"]
    assert SQL.execute("SELECT split_words(?)", [text]).fetchall() == [(expected,)]


def test_a_text_of_many_distinct_words():
    words = [f"{stem}{number:x}" for stem in ("w", "a-long-word-é") for number in range(20_000)]
    assert split_sentences(pa.array([" ".join(words * 2)])).words.flatten().flatten().to_pylist() == words * 2


def test_once_compiled_the_tokeniser_needs_no_numba():
    assert sentences_of("Compiled here.") == ["Compiled here."]
    script = """import sys, pyarrow
from biowarehouse.text.words import split_words
print(split_words(pyarrow.array(["IL-6 rose"])).vocabulary.to_pylist(), "numba" in sys.modules)"""
    assert python(script).communicate()[0] == "['IL-6', 'rose'] False\n"


@given(TEXT, st.integers(1, 1000))
def test_plain_text_keeps_its_offsets(text, repeats):
    text *= repeats
    record = verbatim("own:1", text)
    assert all(
        text.startswith(passage[3], start) for passage, start in zip(record.passages, record.starts, strict=True)
    )
    assert "".join(passage[3] for passage in record.passages).replace("\n", "") == text.replace("\n", "")


def test_offsets_count_code_points_from_the_documents_start(warehouse, load):
    load({"own.csv": 'id,text\n1,"😀 is first. Ünder it.\n\n\nIL-6 rose 3.5-fold in CD4+ cells."\n'}, "documents")
    query = "SELECT passage, sentence, start_char, text, document_text(doc_id)[start_char + 1:end_char] = text"
    assert rows(warehouse, f"{query} FROM sentences ORDER BY sentence") == [
        (0, 0, 0, "😀 is first.", True),
        (0, 1, 12, "Ünder it.", True),
        (1, 2, 24, "IL-6 rose 3.5-fold in CD4+ cells.", True),
    ]
    words = column(warehouse, "SELECT word FROM tokens WHERE sentence = 2 ORDER BY position")
    assert words == ["IL-6", "rose", "3.5-fold", "in", "CD4+", "cells", "."]


@pytest.mark.parametrize(
    ("profile", "expected"),
    [
        ("default", "alpha-lipoic temptations p53 il-6 16s NO über α-helices"),
        ("thesis", "alphalipo temptat p il uber ahelic"),
    ],
)
def test_profiles(profile, expected):
    words = [
        "The",
        "Alpha-Lipoic",
        "temptations",
        "of",
        "p53",
        ",",
        "IL-6",
        "16S",
        "3.5",
        "NO",
        "no",
        "Über",
        "α-helices",
    ]
    assert " ".join(term for word in words for term in PROFILES[profile](word)) == expected
