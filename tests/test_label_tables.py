"""Tables of labels, lists of species and species texts: each row is read rightly, or accounted for."""

import io

import pytest
import xlsxwriter

from biowarehouse import IngestError
from biowarehouse.errors import FormatError
from biowarehouse.formats.species_lists import read_species
from tests.samples import column, rows, tar, write
from tests.test_species_inputs import TAXDUMP, labels


@pytest.fixture
def taxa(warehouse, load):
    load({"taxdump.tar.gz": tar(TAXDUMP)})
    return warehouse


def notes(report):
    return "\n".join(map(str, report.notes))


def by_set(warehouse, condition="true"):
    listed = f"list((tax_id, trait, value) ORDER BY tax_id, trait) FROM phenotype_labels WHERE {condition}"
    return dict(rows(warehouse, f"SELECT label_set, {listed} GROUP BY 1"))


def numbered(contents):
    return {f"t{number}.csv": content for number, content in enumerate(contents)}


def assert_each_gives(warehouse, files, expected):
    assert by_set(warehouse) == {name.partition(".")[0]: expected for name in files}


def test_a_genus_column_completes_the_species(taxa, load):
    files = numbered(
        [
            "Genus,Species,motile\nBacillus,subtilis,yes\nEscherichia,coli,no\n",
            "species;GENUS;motile\nSubtilis;BACILLUS;yes\ncoli K-12;Escherichia;no\n",
            "Genus name,Specific epithet,Strain,motile\nBacillus,subtilis,168,yes\nEscherichia,coli,B,no\n",
            "genus,species,motile\nBacillus,Bacillus subtilis,yes\nEscherichia,E. coli,no\n",
            "genus,species,motile\ng__Bacillus,s__subtilis,yes\ng__Escherichia,s__Escherichia_coli,no\n",
            "genus,species,motile\nBacillus,Vibrio subtilis,yes\n,Escherichia coli,no\n",
            "tax_id,genus,species,motile\n1423,,,yes\nNA,Escherichia,coli,no\n",
            "species,motile\n<i>Bacillus subtilis</i>,1.00\n*Escherichia coli*,0.0e+00\n",
            "No.,Bacterium,motile\n1,Bacillus subtilis,yes\n2,Escherichia coli,no\n",
            "Genus,Species,Trait,Value\nBacillus,subtilis,motile,yes\nEscherichia,coli,motile,no\n",
        ]
    )
    load(files, "labels")
    assert_each_gives(taxa, files, [(562, "motile", False), (1423, "motile", True)])
    load({"notes.csv": "Genus,Species,Text\nBacillus,subtilis,Spores.\n"}, "species-texts")
    assert column(taxa, "SELECT tax_id FROM species_texts") == [1423]


def test_a_name_that_is_no_epithet_stays_whole(warehouse, load):
    listed = "Bacillus,1423,1\nX,gamma proteobacterium HdN1,1\nSalmonella,enterica serovar Typhi,1\n"
    load({"t.csv": "genus,species,motile\n" + listed}, "labels")
    assert column(warehouse, "SELECT taxon FROM stored.label_rows") == [
        *("1423", "gamma proteobacterium HdN1", "Salmonella enterica serovar Typhi")
    ]


def test_a_cell_merged_down_counts_in_each_of_its_rows(taxa, load):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        sheet.write_row("B3", ["Genus", "Species", "motile"])
        sheet.merge_range("B4:B5", "Bacillus")
        sheet.write_column("C4", ["subtilis", "cereus", "Escherichia coli"])
        sheet.write_column("D4", [1, 0, 1])
    load({"t.xlsx": content.getvalue()}, "labels")
    assert labels(taxa) == [(562, "motile", True), (1396, "motile", False), (1423, "motile", True)]


def test_a_cell_may_list_several_classes(taxa, load):
    cells = ["rod, coccus", "Rod,Coccus", "rod/coccus", "rod and coccus", "coccus or rod", "rod & coccus"]
    cells += ["rod + coccus", "['rod', 'coccus']", "rod\ncoccus", "rods; coccus", "rod-shaped | coccus."]
    files = numbered(f'tax_id,shape\n1423,rod\n562,"{cell}"\n1396,coccus\n110766,-\n' for cell in cells)
    load(files, "labels")
    expected = [(562, True, True), (1396, True, False), (1423, False, True)]
    expected = [(key, f"shape={s}", v) for key, *both in expected for s, v in zip(("coccus", "rod"), both, strict=True)]
    assert_each_gives(taxa, files, expected)


def test_a_class_may_have_a_comma_or_a_slash_of_its_own(warehouse, load):
    load({"t.csv": 'tax_id,x\n1,"water (river, lake)"\n2,ovoid/coccobacillus\n3,"2,3-butanediol"\n'}, "labels")
    assert column(warehouse, "SELECT trait FROM phenotype_labels WHERE value ORDER BY tax_id") == [
        *("x=water (river, lake)", "x=ovoid/coccobacillus", "x=2,3-butanediol")
    ]
    with pytest.raises(IngestError, match="'-' under 'x' could mean"):
        load({"u.csv": "tax_id,x\n1,motile\n2,-\n"}, "labels")


def test_totals_and_units_are_no_species(taxa, load):
    header, body = "species,a,b\n", "Bacillus subtilis,1,1\nEscherichia coli,1,0\nBacillus cereus,0,1\n"
    after = ["Total,2,2", "TOTAL (n=3),2,2", ",2,2", "Positives,2,2", "% positive,67%,67%", "Mean,0.67,0.67"]
    after += ["Sum,2,2\nn,3,3", "Total,2/3,2/3", "* from the literature,,"]
    before = [",(0/1),(0/1)", "units,0/1,0/1", "name,yes/no,yes/no", ",1=yes,1=yes", "Total,2,2"]
    files = numbered([*(f"{header}{body}{row}\n" for row in after), *(f"{header}{row}\n{body}" for row in before)])
    report = load(files, "labels")
    values = {562: (True, False), 1396: (False, True), 1423: (True, True)}
    assert_each_gives(taxa, files, [(key, t, v) for key in values for t, v in zip("ab", values[key], strict=True)])
    assert all("rows: 3 of" in note.reason and " line " in note.reason.replace("(", " ") for note in report.notes)
    assert "1 of totals (line 5: 'Total, 2, 2')" in notes(report)
    assert rows(taxa, "FROM unmatched_taxa") == []


def test_a_load_of_labels_accounts_for_every_row(taxa, load):
    listed = ["Bacillus subtilis,1", "224308,1", "562,1", "662101,0", "No such,1", "Firmicutes,1", "Bacillus,0"]
    listed += ["Bacillus cereus,?", "N. meningitidis,0", "99999,1"]
    said = notes(load({"t.csv": "species,motile\n" + "\n".join(listed)}, "labels"))
    for expected in (
        "rows: 5 of 10 used",
        "1 with no value to use (line 9)",
        "2 with no taxon found (such as 'N. meningitidis')",
        "1 above species ('Firmicutes')",
        "1 with an ambiguous name ('Bacillus')",
        "1 of those used have a tax id that the taxonomy lacks",
        "phenotype_labels gains 2 labels for 2 species",
        "label_conflicts lists: 1",
    ):
        assert expected in said
    assert len(labels(taxa)) == 2
    with pytest.raises(IngestError, match="line 3: a label without a species"):
        load({"u.csv": "species,motile\n562,1\n,0\n1423,1\n"}, "labels")


def test_labels_loaded_before_the_taxonomy_are_counted_in_unmatched_taxa(warehouse, load):
    report = load({"t.csv": "species,a,b\nNo such,1,0\nEscherichia coli,1,\n"}, "labels")
    assert "no taxonomy was loaded yet" in notes(report)
    query = "SELECT taxon, status, n_labels FROM unmatched_taxa ORDER BY 1"
    assert rows(warehouse, query) == [("Escherichia coli", "no taxonomy", 1), ("No such", "no taxonomy", 2)]
    load({"taxdump.tar.gz": tar(TAXDUMP)})
    assert rows(warehouse, query) == [("No such", "unmatched", 2)]


MADIN = (
    "species_tax_id,gram_stain,metabolism,range_tmp,range_salinity,cell_shape,optimum_ph,data_source,"
    "motility,sporulation\n"
)


def test_madins_general_classes_say_only_what_they_imply(warehouse, load):
    load({"m.csv": MADIN + "1,,aerobic,,,,,gold\n2,,anaerobic,,,,,gold\n3,,obligate aerobic,,,,,gold\n"})
    assert [(key, trait.partition("=")[2], value) for key, trait, value in labels(warehouse)] == [
        *((1, "strictanaero", False), (2, "strictaero", False), (3, "facultative", False)),
        *((3, "microaerophilic", False), (3, "strictaero", True), (3, "strictanaero", False)),
    ]


def test_protraits_predictions_are_left_out_or_marked(warehouse, load):
    madin = '1,positive,,,,,,gold\n2,positive,,,halophilic,,,protraits\n3,positive,,,halophilic,,,"gold, protraits"\n'
    files = {
        "madin.csv": MADIN + madin,
        "merged.csv": "tax_id,trait,value,origin\n4,motile,1,lab\n5,motile,1,ProTraits\n",
        "theirs.tsv": "Organism_name\tTax_ID\talkaline_phosphatase\nA b\t6\t1\n",
        "extract.csv": "tax_id,trait,value,origin\n7,motile,1,protraits\n",
    }
    assert "1 that may be ProTraits' predictions from text (line 3)" in notes(load(files))
    assert rows(warehouse, "SELECT tax_id, trait, predicted FROM phenotype_labels ORDER BY 1") == [
        *((1, "gram_stain=positive", False), (3, "halophilic", False), (4, "motile", False)),
        *((6, "alkaline_phosphatase", True), (7, "motile", True)),
    ]


NAMES = ["Bacillus subtilis", "Escherichia coli", "Vibrio cholerae"]


@pytest.mark.parametrize(
    "content",
    [
        "No.,Bacterium\n1,{}\n2,{}\n3,{}\n",
        "Nr;Erreger\n1;{}\n2;{}\n5;{}\n",
        "#,Identification\n1,{}\n2,{}\n3,{}\nTotal,3\n",
        ",0\n0,{}\n1,{}\n2,{}\n",
        "1\t{}\n2\t{}\n3\t{}\n",
        "101,{}\n205,{}\n990,{}\n",
        "1. {}\n2) {}\n3 {}\n",
        "- {}\n* {}\n• {}\n",
        "Table 1\n\nName,Host,Best match\nS1,Homo sapiens,{}\nS2,Mus musculus,{}\nS3,Bos taurus,{}\n",
        "Bacterial species\n{}\n{}\n# checked\n{}\n",
        "#species,site\n{},Human gut\n{},soil\n,soil\n{},soil\n",
        "{}\n{},soil,2020\n{},gut,2021\n",
        "{}, {}, {}",
        "Genus,Species\nBacillus,subtilis\nEscherichia,coli\nVibrio,cholerae\n",
        "1,Bacillus,subtilis\n2,Escherichia,coli\n3,Vibrio,cholerae\n",
    ],
)
def test_a_list_gives_its_species_and_not_its_numbering(tmp_path, content):
    assert read_species(write(tmp_path, "list.csv", content.format(*NAMES))) == NAMES


@pytest.mark.parametrize(
    "content", ["562\n1423\n", "562,Human gut\n1423,Garden soil\n", "1,562\n2,1423\n", "No.,Tax ID\n1,562\n2,1423\n"]
)
def test_a_list_of_tax_ids(tmp_path, content):
    assert read_species(write(tmp_path, "list.csv", content)) == ["562", "1423"]


def test_a_list_is_not_guessed_at_and_says_what_it_leaves_out(tmp_path):
    for content in ("Sample,Site\n101,soil\n205,gut\n", "A,B\nVibrio cholerae,Bacillus cereus\n"):
        with pytest.raises(FormatError, match=r"line 1: .* species or tax_id"):
            read_species(write(tmp_path, "list.csv", content))
    said = []
    assert read_species(write(tmp_path, "list.csv", "species,site\nBacillus,soil\n,gut\n"), said) == ["Bacillus"]
    assert said == ["rows: 1 of 2 used, leaving out 1 without a species (line 3: 'gut')"]


def texts(warehouse):
    return column(warehouse, "SELECT document_text(doc_id) FROM species_texts ORDER BY doc_id")


def test_only_its_own_new_version_replaces_a_species_text(warehouse, load):
    name = "wiki/Bacillus subtilis (1423).txt"
    load({f"2023/{name}": "One."})
    assert "kept beside a file of the same name" in notes(load({f"2024/{name}": "Two."}))
    load({"more.tar.gz": tar({name: "Three."})})
    assert texts(warehouse) == ["One.\n\nTwo.\n\nThree."]
    assert "replaced by a new version of their file: 1" in notes(load({f"2024/{name}": "Edited."}))
    load({f"moved/{name}": "One."})
    load({f"moved/{name}": "One, edited."})
    assert sorted(texts(warehouse)[0].split("\n\n")) == ["Edited.", "One, edited.", "Three."]


def test_a_load_of_texts_accounts_for_every_file(taxa, load):
    page = "<body><article><p>Rods.</p></article><article><table><tr><th>Gram</th><td>negative</td></table></article>"
    files = {"A (562).html": page, "B (1423).txt": " ", "C (1239).txt": "A phylum.", "D (1396).txt": "Same."}
    said = notes(load({f"wiki/{name}": text for name, text in (files | {"D (1396) 2.txt": "Same."}).items()}))
    assert "texts: 2 of 5 used" in said
    assert all(reason in said for reason in ("1 with no text", "1 repeated", "1 above species ('1239')"))
    assert texts(taxa) == ["Same.", "Rods.\n\nGram negative"]


def test_gtdb_accounts_for_its_lines(taxa, load):
    lines = (f"G\td__B;p__P;c__C;o__O;f__F;g__G;s__{name}\n" for name in ("Bacillus_A cereus", "UBA1 sp002", ""))
    said = notes(load({"gtdb.tsv": "".join(lines)}))
    assert "lines: 2 of 3 used, leaving out 1 without a species" in said
    assert "without a tax_id: 1" in said


def test_classes_that_do_not_exclude_one_another_give_no_false_negative(taxa, load):
    files = {
        "long.csv": "tax_id,trait,value\n1423,habitat,soil\n1423,habitat,gut\n562,habitat,gut\n",
        "spelled.csv": "tax_id,oxygen\n1423,aerobic\n562,aerobe\n",
        "vague.csv": "tax_id,motility\n1423,motile\n562,variable\n",
        "unstated.csv": "tax_id,motility\n1423,motile\n562,not stated\n",
    }
    load(files, "labels")
    negatives = "SELECT label_set, tax_id, trait FROM phenotype_labels WHERE NOT value ORDER BY ALL"
    assert rows(taxa, negatives) == [("long", 562, "habitat=soil"), ("vague", 1423, "motility=variable")]
    assert by_set(taxa, "tax_id = 1423")["long"] == [(1423, "habitat=gut", True), (1423, "habitat=soil", True)]


def test_rows_that_only_look_like_totals_or_units_are_kept(warehouse, load):
    counts = "organism,isolates\nE. coli,2\nS. aureus,3\nN. meningitidis,5\nB. cereus,7\n"
    strains = "strain,species,motile,spores\n,Klebsiella pneumoniae,no,no\n168,Bacillus subtilis,yes,yes\n"
    load({"counts.csv": counts, "strains.csv": strains}, "table")
    assert rows(warehouse, "SELECT (SELECT count(*) FROM counts), count(*) FROM strains") == [(4, 2)]


def test_rows_that_find_no_species_are_counted_when_the_taxonomy_comes_with_them(load):
    table = "species,trait,value\nBacillus subtilis,motile,yes\nFoo barus,motile,no\n"
    assert "1 labels and 0 texts find no species" in notes(load({"t.csv": table, "taxdump.tar.gz": tar(TAXDUMP)}))
