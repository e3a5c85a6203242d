import pytest

from biowarehouse.errors import EmptySubsetError, SettingError
from tests.samples import DESCRIPTORS, article, citation, column, mesh, pubmed, rows

INDEXED = pubmed(
    citation(1, mesh=["D001419"]),
    citation(2, mesh=["*D001412", "D004725"]),
    citation(3, mesh=["D000069196"]),
    citation(4, mesh=["D010944", "D005260"]),
    citation(5),
)


def pmids(warehouse, view):
    return column(warehouse, f"SELECT pmid FROM {view} ORDER BY pmid")


@pytest.fixture
def indexed(warehouse, load):
    load({"desc2024.xml": mesh(), "pubmed.xml": INDEXED})
    return warehouse


def test_descriptors_are_read_without_those_that_they_refer_to(indexed):
    assert rows(indexed, "SELECT ui, name FROM mesh_descriptors ORDER BY ui") == sorted(d[:2] for d in DESCRIPTORS)
    assert column(indexed, "SELECT tree_number FROM mesh_tree WHERE ui = 'D001412'") == ["B03.300.390", "B03.510.100"]
    assert column(indexed, "SELECT DISTINCT release FROM mesh_descriptors") == [2024]


def test_views_include_descendants_and_count_each_article_once(indexed):
    assert pmids(indexed, "specific_corpus") == [1, 2, 3]
    assert pmids(indexed, "sporulation_corpus") == [2]
    assert pmids(indexed, "all_corpus") == [1, 2, 3, 4, 5]


def test_subsets_take_names_entry_terms_ids_and_tree_numbers(indexed):
    cases = {"bacteria": [1, 2], " Gut flora": [3], "D000069196": [3], "B03.510": [2], "Female": [4]}
    for number, (term, expected) in enumerate(cases.items()):
        assert indexed.subset(f"s{number}", mesh=term) == len(expected)
        assert pmids(indexed, f"s{number}") == expected
    indexed.subset("major", mesh=["Bacteria", "Plants"], major=True)
    indexed.subset("queried", sql="FROM articles WHERE pmid > 3; -- late ones")
    assert (pmids(indexed, "major"), pmids(indexed, "queried")) == ([2], [4, 5])
    assert pmids(indexed, "mesh_subset(['Plants', 'G06'])") == [3, 4]


def test_unknown_terms_and_taken_names_are_refused(indexed):
    with pytest.raises(SettingError, match=r"'Bacterya'\. Nearest: Bacteria"):
        indexed.subset("s", mesh=["Plants", "Bacterya"])
    with pytest.raises(SettingError, match=r"Unknown MeSH term 'B03\.3'"):  # Not a prefix of B03.300.
        indexed.subset("s", mesh="B03.3")
    with pytest.raises(SettingError, match="exists"):
        indexed.subset("Articles", mesh="Plants")
    with pytest.raises(SettingError, match="no doc_id"):
        indexed.subset("s", sql="SELECT pmid FROM articles")


def test_samples_are_seeded_nested_and_the_same_from_sql(corpus):
    for name, size, seed in (("a", 10, 1), ("b", 10, 2), ("c", 20, 1)):
        assert corpus.subset(name, mesh="Bacteria", sample=size, seed=seed) == size
    assert pmids(corpus, "a") == pmids(corpus, "mesh_subset('Bacteria', n := 10)") != pmids(corpus, "b")
    assert pmids(corpus, "b") == pmids(corpus, "sample_corpus('specific_corpus', 10, seed := 2)")
    assert set(pmids(corpus, "a")) < set(pmids(corpus, "c"))


def test_a_subset_follows_its_descriptor_into_a_new_release(indexed, load):
    indexed.subset("plants", mesh="B01.650")
    moved = [("D010944", "Viridiplantae", ["B01.875"], []), ("D001419", "Bacteria", ["B01.650"], [])]
    load({"desc2025.xml": mesh(moved), "desc2019.xml": mesh()})
    assert pmids(indexed, "plants") == [4]
    assert column(indexed, "SELECT count(*) FROM mesh_descriptors") == [2]


ENTRIES = [(ui, name, number) for ui, name, numbers, _ in DESCRIPTORS for number in numbers]
OLDER = {
    "mtrees2015.csv": "".join(f'{number},"{name}",\n' for _, name, number in ENTRIES),
    "mtrees2015.bin": "".join(f"{name};{number}\n" for _, name, number in ENTRIES),
    "2017MeshTree.txt": "\ufeffTree Number\tDesc Ui\tTerm\r\n" + "".join(f"{n}\t{ui}\t{t}\r\n" for ui, t, n in ENTRIES),
    "d2010.bin": "".join(f"*NEWRECORD\nMH = {name}\nMN = {number}\nUI = {ui}\n\n" for ui, name, number in ENTRIES),
}


@pytest.mark.parametrize("name", OLDER)
def test_older_files_give_the_same_subsets(warehouse, load, name):
    load({name: OLDER[name]})
    load({"pubmed.xml": INDEXED})
    warehouse.subset("positive", mesh="Gram-Positive Bacteria")
    assert (pmids(warehouse, "specific_corpus"), pmids(warehouse, "positive")) == ([1, 2, 3], [2])


def test_supplementary_concepts(indexed, load):
    supplement = """<SupplementalRecordSet><SupplementalRecord><SupplementalRecordUI>C000606</SupplementalRecordUI>
        <SupplementalRecordName><String>Bacillus velezensis</String></SupplementalRecordName><HeadingMappedToList>
        <HeadingMappedTo><DescriptorReferredTo><DescriptorUI>*D001412</DescriptorUI></DescriptorReferredTo>
        </HeadingMappedTo></HeadingMappedToList></SupplementalRecord></SupplementalRecordSet>"""
    listed = '<SupplMeshList><SupplMeshName UI="C000606">Bacillus velezensis</SupplMeshName></SupplMeshList>'
    load({"supp2025.xml": supplement, "more.xml": pubmed(citation(6, mesh=["D001412"], beside=listed))})
    assert rows(indexed, "SELECT ui, mapped_to FROM mesh_supplements") == [("C000606", ["D001412"])]
    assert pmids(indexed, "mesh_subset('bacillus velezensis')") == [6]
    assert pmids(indexed, "specific_corpus") == [1, 2, 3, 6]


def test_training_on_an_empty_view_says_why(warehouse, load):
    for files, cause in (
        ({}, "has no documents"),
        ({"a.xml": article()}, "no MeSH is loaded"),
        ({"desc2024.xml": mesh()}, "no article has MeSH headings"),
        ({"pubmed.xml": pubmed(citation(4, mesh=["D010944"]))}, "none of the 1 articles that have MeSH headings"),
    ):
        load(files)
        with pytest.raises(EmptySubsetError, match=cause):
            warehouse.train("specific_corpus")
    with pytest.raises(EmptySubsetError, match="meets the condition year < 0"):
        warehouse.train("all_corpus", where="year < 0")
