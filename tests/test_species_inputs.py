import io

import duckdb
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from biowarehouse import IngestError, Warehouse
from tests.samples import article, column, rows, tar, write

NODES = [
    (1, 1, "no rank", "root"),
    (2, 1, "superkingdom", "Bacteria"),
    (1239, 2, "phylum", "Firmicutes"),
    (1386, 1239, "genus", "Bacillus"),
    (1423, 1386, "species", "Bacillus subtilis"),
    (224308, 1423, "no rank", "Bacillus subtilis str. 168"),
    (1396, 1386, "species", "Bacillus cereus"),
    (561, 2, "genus", "Escherichia"),
    (562, 561, "species", "Escherichia coli"),
    (2759, 1, "domain", "Eukaryota"),
    (55087, 2759, "genus", "Bacillus"),
    (5758, 2759, "genus", "Entamoeba"),
    (110766, 5758, "species", "Entamoeba coli"),
    (6754, 2759, "genus", "Cancer"),
]
OTHER_NAMES = [(562, '"Bacillus coli" Migula 1895', "authority"), (1423, "Vibrio subtilis", "synonym")]


def dump(*listed):
    return "".join("\t|\t".join(map(str, fields)) + "\t|\n" for fields in listed)


TAXDUMP = {
    "nodes.dmp": dump(*(node[:3] for node in NODES)),
    "names.dmp": dump(
        *((key, name, "", "scientific name") for key, _, _, name in NODES), *((k, n, "", c) for k, n, c in OTHER_NAMES)
    ),
    "merged.dmp": dump((662101, 562)),
    "delnodes.dmp": dump((3,)),
}


@pytest.fixture
def taxa(warehouse, load):
    load({"taxdump.tar.gz": tar(TAXDUMP)})
    return warehouse


def labels(warehouse):
    return rows(warehouse, "SELECT tax_id, trait, value FROM phenotype_labels ORDER BY ALL")


def test_lineage(taxa, load):
    load({f"unpacked/{name}": content for name, content in TAXDUMP.items()})
    assert rows(taxa, "FROM lineage WHERE tax_id = 224308") == [
        (224308, "Bacteria", "Firmicutes", None, None, None, "Bacillus", "Bacillus subtilis", 1386, 1423)
    ]
    assert rows(taxa, "FROM taxa WHERE tax_id <= 2 ORDER BY 1") == [
        (1, "root", "no rank", None),
        (2, "Bacteria", "domain", 1),
    ]
    with pytest.raises(IngestError, match=r"nodes\.dmp.*Row #2"):
        load({"bad.tar.gz": tar(TAXDUMP | {"nodes.dmp": dump((1, 1, "no rank"), ("x", 1, "genus"))})})


def test_the_resolver_says_how_it_matched(taxa):
    expected = {
        " bacillus_SUBTILIS": (1423, "name"),
        "Vibrio subtilis": (1423, "synonym"),
        "Bacillus coli": (562, "synonym"),
        "Escherichia coli O157": (562, "binomial"),
        "224308.0": (1423, "id"),
        "662101": (562, "merged"),
        "3": (None, "deleted"),
        "Bacillus": (None, "ambiguous"),
        "Firmicutes": (None, "above species"),
        "Escherichia coli phage T4": (None, "unmatched"),
    }
    found = rows(taxa, "SELECT query, (tax_id, status) FROM resolve_species(?)", list(expected))
    assert dict(found) == expected
    assert column(taxa, "SELECT candidates FROM resolve_taxa('Bacillus')") == [[1386, 55087]]


def test_gtdb_joins_neither_multiply_nor_drop(taxa, load):
    names = ["Escherichia coli", "Escherichia coli", "Escherichia coli_D", "Bacillus_A cereus", "UBA1 sp002"]
    lines = (f"G{i}\td__Bacteria;p__P;c__C;o__O;f__F;g__{name.split()[0]};s__{name}\n" for i, name in enumerate(names))
    load({"bac120_taxonomy_r220.tsv": "".join(lines)})
    assert rows(taxa, "SELECT species, tax_id, status, n_genomes FROM gtdb ORDER BY 1") == [
        ("Bacillus_A cereus", 1396, "suffix removed", 1),
        ("Escherichia coli", 562, "name", 2),
        ("Escherichia coli_D", None, "duplicate", 1),
        ("UBA1 sp002", None, "unmatched", 1),
    ]
    assert rows(taxa, "SELECT tax_id, genus FROM gtdb_lineage ORDER BY 1") == [
        *((562, "Escherichia"), (1396, "Bacillus_A"), (1423, None), (110766, None))
    ]


def test_a_sources_files_for_a_species_are_one_text_in_any_order(warehouse, load):
    page = "<html><nav>Menu</nav><script>x()</script><p>Saved<sup class='reference'>[1]</sup> <i>page</i>.</p></html>"
    load({"wiki/Escherichia coli (562) 2.txt": "Draft.", "wiki/E. coli (662101).html": page})
    load({"wiki/Escherichia coli (562).txt": "Café.".encode("cp1252"), "wiki/Escherichia coli (562) 2.txt": "Second."})
    load({"notes.csv": "Species,Text\nVibrio subtilis,One.\nVibrio subtilis,Two.\nNo such,Lost.\n"}, "species-texts")
    load({"taxdump.tar.gz": tar(TAXDUMP)})
    assert rows(warehouse, "SELECT source, tax_id, document_text(doc_id) FROM species_texts ORDER BY doc_id") == [
        ("notes", 1423, "One.\n\nTwo."),
        ("wiki", 562, "Second.\n\nCafé."),
        ("wiki", 562, "Saved page."),
    ]
    assert rows(warehouse, "SELECT used_in, taxon, status FROM unmatched_taxa") == [("notes", "No such", "unmatched")]
    assert rows(warehouse, "FROM all_corpus") == []


def test_long_labels_with_conflicts_made_by_merges(taxa, load):
    listed = "562.0,motile,yes\n662101,MOTILE,no\n224308, motile ,1\n1396,motile,?\n1396,it's,FALSE\n1239,motile,1\n"
    load({"mine.csv": "\ufeffTax ID,Trait,Value\n" + listed})
    assert labels(taxa) == [(1396, "it's", False), (1423, "motile", True)]
    assert rows(taxa, "FROM label_conflicts") == [("mine", 562, "motile", 1, 1, "mine")]
    assert rows(taxa, "SELECT taxon, status FROM unmatched_taxa") == [("1239", "above species")]


def test_wide_labels_from_a_workbook(taxa, load):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(
            [["My strains"], [], ["tax_id", "Species", "spores", "shape", "length"], [1423, "", 1, "Rod", 2.5],
             ["", "Escherichia coli", "NA", "coccus", 2]]
        ):  # fmt: skip
            sheet.write_row(number, 0, row)
    assert "'length' is left out" in str(load({"wide.xlsx": content.getvalue()}, "labels"))
    assert labels(taxa) == [
        *((562, "shape=coccus", True), (562, "shape=rod", False)),
        *((1423, "shape=coccus", False), (1423, "shape=rod", True), (1423, "spores", True)),
    ]


def test_a_lone_dash_needs_a_mapping(taxa, load):
    files = {"signs.csv": "tax_id,catalase\n1423,+\n562,-\n"}
    with pytest.raises(IngestError, match="line 3: '-' under 'catalase' could mean"):
        load(files, "labels")
    load(files, "labels", unknown="-")
    assert labels(taxa) == [(1423, "catalase", True)]
    load(files, "labels", no="-")
    assert labels(taxa) == [(562, "catalase", False), (1423, "catalase", True)]


def test_a_users_recipe(taxa, load, tmp_path):
    recipe = 'taxon = ["g", "s"]\n[[traits]]\ncolumn = "Topt"\nname = "hot"\nyes_range = [50, inf]\nno_range = [0, 42]'
    table = "g,s,Topt\nBacillus,subtilis,30-37\nBacillus,cereus,40-55\nEscherichia,coli,60\n"
    load({"t.csv": table}, "labels", recipe=str(write(tmp_path, "r.toml", recipe)))
    assert labels(taxa) == [(562, "hot", True), (1423, "hot", False)]


@pytest.mark.parametrize(
    ("name", "origin"),
    [
        ("madin_patric.csv", "patric"),
        ("IJSEM_pheno_db_v1.0.txt", "ijsem"),
        ("bugphyzz_bacmap_rows.csv", "bacmap"),
        ("microbe-directory.csv", "microbe_directory"),
        ("ProTraits_binaryIntegratedPr0.90.txt", None),
        ("ProTraits_binaryIntegratedPr0.95.txt", None),
    ],
)
def test_the_bundled_recipes_agree_with_labels_derived_separately(warehouse, shared, name, origin):
    warehouse.ingest([shared / "taxonomy/taxdump.tar.gz", shared / f"phenotypes/original/{name}.gz"])
    if origin is None:
        assert rows(warehouse, "SELECT count(DISTINCT trait), count(DISTINCT taxon) > 3000 FROM stored.label_rows") == [
            (363, True)
        ]
        return
    theirs = f"(FROM read_csv('{shared}/phenotypes/labels.tsv.gz') WHERE list_contains(string_split(origin, ';'), ?))"
    query = "SELECT avg((ours.value IS NOT NULL)::INT), avg((ours.value = (theirs.value = 1))::INT)"
    ((found, agreeing),) = rows(
        warehouse, f"{query} FROM {theirs} theirs LEFT JOIN phenotype_labels ours USING (tax_id, trait)", origin
    )
    assert (found > 0.9, agreeing > 0.995) == (True, True)


def test_taxon_mentions_become_species_texts(taxa, load):
    first = (
        "<p>B. subtilis makes spores. It is tough.</p><p>Escherichia coli swims. Cancer and Vibrio subtilis do not.</p>"
    )
    load(
        {"a.xml": article(first + "<p>So does E. coli.</p>"), "b.xml": article("<p>E. coli, Firmicutes.</p>", pmc="2")}
    )
    taxa.train("all_corpus", "taxon-finder", name="papers")
    query = "SELECT doc_id[-1], sentence, document_text(doc_id)[start_char + 1:end_char], tax_id, matched_by"
    assert rows(taxa, f"{query} FROM taxon_mentions ORDER BY doc_id, start_char") == [
        ("1", 1, "B. subtilis", 1423, "abbreviation"),
        ("1", 3, "Escherichia coli", 562, "name"),
        ("1", 4, "Vibrio subtilis", 1423, "synonym"),
        ("1", 5, "E. coli", 562, "abbreviation"),
        ("2", 1, "E. coli", 562, "abbreviation"),
        ("2", 1, "Firmicutes", 1239, "name"),
    ]
    assert rows(taxa, "SELECT tax_id, document_text(doc_id) FROM species_texts WHERE source = 'papers' ORDER BY 1") == [
        (562, "Escherichia coli swims.\n\nSo does E. coli.\n\nE. coli, Firmicutes."),
        (1423, "B. subtilis makes spores. It is tough.\n\nCancer and Vibrio subtilis do not."),
    ]
    taxa.drop("papers")
    assert rows(taxa, "FROM species_texts") == []


@pytest.mark.xdist_group("demo")
def test_exported_predictions_stand_alone(demo, tmp_path):
    with Warehouse(demo, progress=False) as warehouse:
        listed = write(tmp_path, "mine.csv", "My list\nSpecies;Note\nBacillus cereus;\n=HYPERLINK(1);x\n")
        run = warehouse.predict("traits", species=listed)
        for suffix in ("duckdb", "parquet", "xlsx"):
            warehouse.export(run, tmp_path / f"out.{suffix}")
        warehouse.drop(run)
    found = {
        row["query"]: row
        for row in pq.read_table(tmp_path / "out.parquet").to_pylist()
        if row["trait"] == "sporulation"
    }
    known, unknown = found["Bacillus cereus"], found["=HYPERLINK(1)"]
    assert (known["phylum"], "[demo:1396]" in known["evidence"], '"folds"' in known["settings"]) == (
        "Firmicutes",
        True,
        True,
    )
    assert (unknown["basis"], unknown["probability"]) == ("unmatched", None)
    with duckdb.connect(tmp_path / "out.duckdb", read_only=True) as plain:
        assert plain.sql("SELECT count(*), (SELECT count(*) FROM runs) FROM phenotype_predictions").fetchall() == [
            (6, 2)
        ]
    sheet = CalamineWorkbook.from_path(tmp_path / "out.xlsx").get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert {row[sheet[0].index("query")] for row in sheet[1:]} == found.keys()


def test_other_ways_to_say_unknown_are_never_negative(taxa, load):
    with pytest.raises(IngestError, match=r"'[+]/-' under 'motile' could mean"):
        load({"m.csv": "tax_id,motile\n1,yes\n2,variable\n3,weak\n4,+/-\n5,slow\n"}, "labels")
    load({"s.csv": "tax_id,shape\n562,n.d.\n1396,Rod; coccus\n1423,rod\n"}, "labels")
    assert [label for label in labels(taxa) if label[1] == "shape=coccus"] == [
        *((1396, "shape=coccus", True), (1423, "shape=coccus", False))
    ]
