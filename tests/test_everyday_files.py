import io
import json
import os
import shutil

import pytest
import xlsxwriter

from biowarehouse import IngestError, Warehouse, WarehouseError
from biowarehouse.formats.species_lists import read_species
from tests.samples import article, column, rows, tar, write
from tests.test_annotation_inputs import BRAT, GOLD, OBO, TEXT, gold
from tests.test_species_inputs import TAXDUMP, labels

# A column's name, its cells in a comma-separated file, and what they become.
COLUMNS = [
    ("sample_id", ["1.9", "1.10"], ["1.9", "1.10"]),
    ("plot", ["1.1", "1.10"], ["1.1", "1.10"]),
    ("tax_id", ["562.0", "1423.0"], [562.0, 1423.0]),
    ("acid", ["1.9", "1.10"], [1.9, 1.1]),
    ("share", ["0.5", "0.50"], [0.5, 0.5]),
    ("dose", ["2", "2.0"], [2.0, 2.0]),
    ("change", ["−2.5", "-Inf"], [-2.5, float("-inf")]),
    ("ratio", ["1.5", "#DIV/0!"], [1.5, None]),
    ("reads", ["1\xa0200\xa0000", "35"], [1200000, 35]),
    ("bases", ["1.200.000", "35"], [1200000.0, 35.0]),
    ("density", ["1.200", "950"], [1.2, 950.0]),  # The other columns have decimal points.
]


def test_numbers_and_ids_as_people_write_them(warehouse, load):
    names, cells, expected = zip(*COLUMNS, strict=True)
    load({"t.csv": "\n".join(map(",".join, [names, *zip(*cells, strict=True)]))}, "table")
    assert rows(warehouse, "FROM t") == list(zip(*expected, strict=True))


def test_a_point_before_three_digits_is_decimal_only_with_some_sign_of_it(warehouse, load):
    files = {"a.csv": "n;r\n1.200;0,5\n", "b.csv": "n,s\n1.200,x\n950,y\n", "c.csv": "n,s\n1.200,x\n7.125,y\n"}
    assert str(load(files | {"d.xlsx": workbook(one=[["n"], ["1.200"]])}, "table")).count("in two ways") == 3
    assert [column(warehouse, f"SELECT n FROM {name}")[0] for name in "abcd"] == ["1.200", "1.200", 1.2, "1.200"]


def workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        for name, listed in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(listed):
                sheet.write_row(number, 0, row)
            sheet.hide() if name == "hidden" else sheet.activate()
    return content.getvalue()


def test_a_workbooks_table_is_found_past_hidden_and_cover_sheets(warehouse, load):
    sheets = {"hidden": [["x", "y"], [1, 2]], "About": [["Exported today"]], "Data": [["a", "b"], [1.125, "c"]]}
    files = {"t.xlsm": workbook(**sheets, More=[["z"], [3]])}
    assert "only Data is read" in str(load(files, "table"))
    assert rows(warehouse, "FROM t") == [(1.125, "c")]
    warehouse.drop("t")
    load(files, "table", sheet="More")
    assert rows(warehouse, "FROM t") == [(3,)]
    with pytest.raises(IngestError, match=r"Unknown sheet 'more'\. Did you mean 'More'"):
        load(files, "table", sheet="more")


def test_column_names_stay_distinct(warehouse, load):
    load({"t.csv": "a,A,a_2,__line__\n1,2,3,4\n"}, "table")
    assert rows(warehouse, "SELECT a, a_2, a_2_2, __line___2 FROM t") == [(1, 2, 3, 4)]


def test_brat_files_whose_line_ends_or_suffixes_have_changed(warehouse, load, tmp_path):
    write(tmp_path, "set/d.TXT", TEXT.replace("\n", "\r\n").encode("utf-16"))
    write(tmp_path, "set/d.ANN", " " + BRAT.replace("\n", "\r"))
    warehouse.ingest(tmp_path / "set")
    assert gold(warehouse, "set") == GOLD


def test_bioc_json_in_any_wrapping_and_encoding(warehouse, load):
    first, second = ({"id": n, "passages": [{"offset": 0, "text": "Café."}]} for n in (1, 2))
    wrapped = json.dumps([{"documents": [first]}, {"PubTator3": [second]}], ensure_ascii=False)
    files = {
        "a.json": wrapped.encode("utf-16"),
        "b.json": wrapped.encode("utf-8-sig"),
        "c.json": wrapped.encode("cp1252"),
    }
    load(files | {"d.jsonl": f"{json.dumps(first)}\r\n{json.dumps(second)}\r\n"})
    assert rows(warehouse, "SELECT text, count(*) FROM passages GROUP BY text") == [("Café.", 8)]
    with pytest.raises(IngestError, match=r"e\.json: after document 1: not valid JSON"):
        load({"e.json": wrapped[:-30]})


def test_taxonomies_and_labels_saved_again_on_windows(warehouse, tmp_path):
    for name, content in TAXDUMP.items():
        write(tmp_path / "in", name.upper(), (" \n" + content.rstrip()).replace("\n", "\r\n").encode("utf-16"))
    write(
        tmp_path / "in", "gtdb.csv", 'genome;lineage\r\nG1;"d__B; p__P; c__C; o__O; f__F; g__E; s__Escherichia\xa0coli"'
    )
    warehouse.ingest(tmp_path / "in")
    assert rows(warehouse, "SELECT species, tax_id FROM gtdb") == [("Escherichia coli", 562)]
    warehouse.ingest(write(tmp_path, "mine.csv", "tax_id,shape,Remarks\n662101,rod;,checked\n"), "labels")
    assert labels(warehouse) == [(562, "shape=rod", True)]


def test_labels_are_read_by_the_whole_of_a_long_table(warehouse, load, monkeypatch):
    monkeypatch.setattr("biowarehouse.ingest.species._CELLS_PER_BATCH", 1)
    load({"l.csv": "tax_id,trait,value\n1,SHAPE,rod\n2,Shape,coccus\n2,Shape,\n3,motile,yes\n"})
    assert rows(warehouse, "SELECT taxon, trait FROM stored.label_rows WHERE NOT value ORDER BY 1") == [
        *(("1", "Shape=coccus"), ("2", "Shape=rod"))
    ]


def test_a_list_of_species_cannot_be_empty(tmp_path):
    with pytest.raises(WarehouseError, match=r"mine\.csv: it lists no species"):
        read_species(write(tmp_path, "mine.csv", "species,site\n,soil\n"))


ODD = """a "b" 'c' [d] {e} (f) *?%#$;,=é """


def test_odd_characters_in_paths(blank, tmp_path):
    folder = tmp_path / ODD
    files = {"xml": article(), "obo": OBO, "csv": 'tax_id,trait,value\n562,it\'s [a] "trait"*,1\n'}
    for suffix, content in files.items():
        write(folder / "in", f"{ODD}.{suffix}", content)
    write(folder / "in" / ODD, f"{ODD}.txt", TEXT), write(folder / "in" / ODD, f"{ODD}.ann", BRAT)
    with Warehouse(shutil.copytree(blank, tmp_path / ODD.replace("?", "!")), progress=False) as warehouse:
        assert warehouse.ingest(folder / "in").loaded == {"jats": 1, "obo": 6, "labels": 1, "brat": 1}
        warehouse.ingest(write(folder, f"{ODD}.jsonl", '{"text": "Mine."}'), "documents", name="mine")
        assert labels(warehouse) == [(562, 'it\'s [a] "trait"*', True)]
        (name,) = column(warehouse, "SELECT annotation_set FROM annotation_sets")
        warehouse.export(name, folder / f"{ODD}.json")
        warehouse.ingest(folder / f"{ODD}.json", name="back")
        assert gold(warehouse, "back") == GOLD
        with pytest.raises(WarehouseError, match="Cannot use"):
            warehouse.ingest(folder / f"{ODD}.json", name=ODD)
        warehouse.compact()
        assert warehouse.check() == []
        assert column(warehouse, "SELECT count(*) FROM documents") == [4]


def test_file_names_that_are_not_utf8(warehouse, load):
    name = os.fsdecode(b"caf\xe9")
    files = {f"{name}.xml": article(), f"{name}.obo": OBO, f"{name}/{name} (1423).txt": "Spores."}
    files[f"{name}.tar"] = tar({f"brat {name}/{name}.txt": TEXT, f"brat {name}/{name}.ann": BRAT})
    assert load(files).loaded.keys() == {"jats", "obo", "species-texts", "brat"}
    assert column(warehouse, "SELECT DISTINCT ontology FROM ontology_terms") == [r"caf\xe9"]
