"""Lineages find their taxa, and genera, families and samples get their traits from species."""

import shutil

import duckdb
import pytest
from python_calamine import CalamineWorkbook

from biowarehouse import Warehouse
from biowarehouse.errors import WarehouseError
from biowarehouse.formats.species_lists import read_species
from tests.profile_samples import LEAVES, TAXDUMP, TAXONOMY, table
from tests.samples import rows, write

LINEAGES = {
    "cellular organisms; Bacteria; Firmicutes; Bacillus; Bacillus subtilis; Bacillus subtilis 168": (224308, "name"),
    "k__Bacteria; p__Firmicutes; f__Bacillaceae; g__Bacillus; s__subtilis": (1423, "name"),
    "k__Bacteria; p__Firmicutes; f__Bacillaceae; g__; s__": (186817, "name"),
    "d__Bacteria;p__Bacillota;f__Bacillaceae_G;g__Bacillus_A;s__Bacillus_A cereus_B": (1396, "suffix removed"),
    "D_0__Bacteria;D_1__Firmicutes;D_5__Bacillus;D_6__Bacillus sp.": (1386, "ancestor"),
    'Bacteria(100);"Actinobacteria"(100);unclassified(100);': (201174, "ancestor"),
    "k__Bacteria|p__Actinobacteria|c__Actinobacteria": (1760, "name"),
    "d__Bacteria; g__Bacillus; s__B. cereus": (1396, "name"),
    "2|1224|662101": (562, "merged"),
    "d__Bacteria.p__Firmicutes.g__Bacillus.__": (1386, "name"),
    "Bacteria;Cyanobacteria;Cyanobiaceae;Prochlorococcus MIT9313": (1218, "ancestor"),
    # Homonyms
    "Bacteria;Bacillus": (1386, "name"),
    "Eukaryota;Arthropoda;Bacillus": (55087, "name"),
    "g__Bacillus": (None, "ambiguous"),
    # Moved species are found by a synonym or an id, and never by their epithet.
    "k__Bacteria; f__Lachnospiraceae; g__Clostridium; s__hathewayi": (154046, "synonym"),
    "d__Bacteria;f__Bacillaceae;g__Newbacillus;s__Newbacillus subtilis": (186817, "ancestor"),
    "Newbacillus subtilis (taxid 1423)": (1423, "id"),
    # What would be a wrong taxon
    "k__Bacteria; f__Lachnospiraceae; g__Clostridium; s__": (186803, "ancestor"),
    "d__Bacteria; g__Bacillus; s__uncultured_bacterium": (1386, "ancestor"),
    "d__Bacteria; g__Bacillus; s__Homo_sapiens": (1386, "ancestor"),
    "d__Bacteria; g__Bacillus; s__Escherichia_coli": (1386, "ancestor"),
    "d__Bacteria; p__Firmicutes; g__uncultured; s__uncultured_Clostridium": (1239, "ancestor"),
    "k__Bacteria|p__Firmicutes|g__GGB1|s__GGB1_SGB2|t__SGB2": (1239, "ancestor"),
    "d__Bacteria; p__Cyanobacteria; o__Chloroplast": (None, "organelle"),
    "Bacteria;Cyanobacteria;Chloroplast_unclassified": (None, "organelle"),
    "Viruses;Human papillomavirus 999": (10239, "ancestor"),
    "Unassigned;__;__": (None, "unclassified"),
    "Bacillus subtilis; Bacillus cereus": (None, "unmatched"),
}


def sheet(path, name):
    return CalamineWorkbook.from_path(path).get_sheet_by_name(name, load_merged_cells=False).to_python()


@pytest.fixture(scope="module")
def labelled(tmp_path_factory, blank):
    folder = tmp_path_factory.mktemp("labelled")
    header = ("tax_id", "trait", "value")
    files = TAXDUMP | {
        "one.tsv": table(header, (1423, "motile", 1), (1396, "motile", 1), (1392, "motile", 0), (562, "spores", 0)),
        "two.tsv": table(header, (1423, "spores", 1), (562, "spores", 1), (1423, "name", 1)),
        "gut.tsv": table(
            ("clade_name", "s1", "=s2"), *((name, n, int(name == "Unassigned")) for name, n in LEAVES[::-1])
        ),
    }
    with Warehouse(shutil.copytree(blank, folder / "warehouse"), progress=False) as warehouse:
        warehouse.ingest([write(folder, *file) for file in files.items()])
        yield warehouse


@pytest.mark.xdist_group("labelled")
def test_lineages_resolve_in_a_plain_client(labelled, tmp_path):
    copy = shutil.copytree(labelled.path, tmp_path / "copy")
    with duckdb.connect(copy / "warehouse.duckdb", read_only=True) as db:
        found = db.execute("SELECT query, (tax_id, status) FROM resolve_taxa(?)", [list(LINEAGES)]).fetchall()
        assert dict(found) == LINEAGES
        found = db.execute("SELECT tax_id, status FROM resolve_species(?) ORDER BY 1", [list(LINEAGES)[:3]]).fetchall()
        assert found == [(1423, "name"), (1423, "name"), (None, "above species")]


@pytest.mark.xdist_group("labelled")
def test_a_taxon_is_answered_by_its_label_then_its_genus_then_its_family(labelled):
    asked = ["Bacillus subtilis 168", "Bacteria;Bacillus", "Bacillus sp.", "Geobacillus", "Firmicutes"]
    query = "SELECT query, (basis, round(probability, 2), n_species, round(agreement, 2)) FROM taxon_traits(?)"
    assert dict(rows(labelled, f"{query} WHERE coalesce(trait, 'motile') = 'motile'", asked)) == {
        "Bacillus subtilis 168": ("label", 1, 1, None),
        "Bacteria;Bacillus": ("genus", 0.67, 3, 0.67),
        "Bacillus sp.": ("genus", 0.67, 3, 0.67),
        "Geobacillus": ("family", 0.67, 3, 0.67),
        "Firmicutes": (None, None, None, None),
    }


@pytest.mark.xdist_group("labelled")
@pytest.mark.parametrize(
    ("labels", "predictions", "expected"),
    [
        ({1423: 1, 1409: 0}, {1396: 0.5}, {1386: 0.75, 1409: 0}),
        ({1409: 0}, {9606: 0.9, 10566: 0.9, 562: 0.9}, {1386: 0, 1409: 0, 562: 0.9}),
        ({55087: 1}, {9606: 0.9, 10566: 0.9}, {9606: 0.9}),
    ],
    ids=["named species outvote isolates", "hosts and viruses get no bacterial trait", "unless their domain has it"],
)
def test_which_species_answer(labelled, labels, predictions, expected):
    query = """
        WITH w AS (SELECT unnest([1386, 1409, 562, 9606, 10566]) AS tax_id),
            l AS (SELECT unnest(?) AS tax_id, 'motile' AS trait, unnest(?) AS value),
            p AS (SELECT unnest(?) AS tax_id, 'motile' AS trait, unnest(?) AS probability)
        SELECT tax_id, probability FROM stored.trait_answers('w', 'l', 'p')"""
    columns = (list(part) for given in (labels, predictions) for part in (given, given.values()))
    assert dict(rows(labelled, query, *columns)) == expected


@pytest.mark.xdist_group("labelled")
def test_a_samples_share_is_of_what_has_an_answer(labelled):
    """The label sets disagree about E. coli's spores, so it has no answer."""
    assert rows(labelled, "FROM profile_traits('gut') WHERE trait <> 'name'") == [
        ("=s2", "motile", None, 0),
        ("=s2", "spores", None, 0),
        ("s1", "motile", pytest.approx((0.4 + 0.1 * 2 / 3) / 0.5), 0.5),
        ("s1", "spores", 1, 0.5),
    ]
    for arguments, message in (("'gutt'", "Nearest: gut"), ("'gut', 'calls'", "No run named 'calls'")):
        with pytest.raises((duckdb.Error, WarehouseError), match=message):
            rows(labelled, f"SELECT count(*) FROM profile_traits({arguments})")


@pytest.mark.xdist_group("labelled")
def test_export_and_the_report_show_a_profile(labelled, tmp_path):
    labelled.export("gut", tmp_path / "gut.xlsx")
    header, largest, *_ = sheet(tmp_path / "gut.xlsx", "taxon_by_trait")
    assert header[2] == "name" and header[6:] == ["motile", "name_trait", "spores"]
    assert (largest[0], largest[5]) == ("Unassigned", 0.6)
    assert sheet(tmp_path / "gut.xlsx", "covered")[1:] == [["=s2", 0, 0, 0], ["s1", 0.5, 0.5, 0.5]]
    page = labelled.report(tmp_path / "report.html").read_text("utf-8")
    assert "Traits by sample" in page and "0.933" in page


@pytest.mark.parametrize(
    "content",
    [
        "".join(f"{lineage}\n" for lineage, _ in LEAVES),
        "Lineage\r\n" + "".join(f'"{lineage}"\r\n' for lineage, _ in LEAVES),
        TAXONOMY,
    ],
)
def test_a_list_keeps_its_lineages_whole(content, tmp_path):
    assert read_species(write(tmp_path, "list.txt", content)) == [lineage for lineage, _ in LEAVES]


@pytest.mark.xdist_group("demo")
def test_predicting_for_a_genus_answers_from_its_species_labels_first(demo, tmp_path):
    genus, species = "d__Bacteria; p__Firmicutes; g__Bacillus; s__uncultured", "k__Bacteria; g__Thermus; s__aquaticus"
    with Warehouse(shutil.copytree(demo, tmp_path / "warehouse"), progress=False) as warehouse:
        warehouse.predict("traits", species=[genus, species, "d__Bacteria"], name="listed")
        query = "SELECT tax_id, basis, probability, n_species, agreement FROM phenotype_predictions"
        thermus, bacillus, bacteria = rows(warehouse, f"{query} WHERE run = 'listed' AND trait = 'motility' ORDER BY 1")
        ((_, _, cereus, *_),) = rows(warehouse, f"{query} WHERE run = 'calls' AND trait = 'motility' AND tax_id = 1396")
        assert bacillus[:4] == (1386, "genus", pytest.approx((3 + cereus) / 5), 5)
        assert bacillus[4] == (0.8 if cereus >= 0.5 else 0.6)
        assert (thermus[:2], bacteria[:2]) == ((271, "text"), (None, "unmatched"))
        assert rows(warehouse, "SELECT DISTINCT tax_id FROM stored.phenotype_drivers WHERE run = 'listed'") == [(271,)]
        bases = "SELECT DISTINCT basis FROM taxon_traits('Bacillus cereus', {})"
        assert [rows(warehouse, bases.format(run)) for run in ("NULL", "'calls'")] == [[("genus",)], [("prediction",)]]
        warehouse.export("listed", tmp_path / "listed.xlsx")
        first = sheet(tmp_path / "listed.xlsx", "taxon_by_trait")[1]
        assert first[1:3] == ["Bacillus", "genus"] and first[5] == pytest.approx(bacillus[2])
