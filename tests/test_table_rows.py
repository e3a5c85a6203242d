"""A user's tables, documents and word lists: stray quotation marks, and rows that are no data."""

import csv
import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biowarehouse import IngestError
from biowarehouse.formats import tables
from biowarehouse.formats.streams import Member
from tests.samples import column, rows
from tests.test_everyday_files import workbook

HEADER = "sample,mass,reads\n"
BODY = "a,1.5,600\nb,2.25,634\nc,3,10\n"
DATA = [("a", 1.5, 600), ("b", 2.25, 634), ("c", 3.0, 10)]


def loaded(warehouse, load, contents):
    """For each table, its rows and its note."""
    report = load({f"t{i}.{'csv' if isinstance(c, str) else 'xlsx'}": c for i, c in enumerate(contents)}, "table")
    notes = {note.path.rpartition("/")[2].partition(".")[0]: note.reason for note in report.notes}
    return [(rows(warehouse, f"FROM t{i}"), notes.get(f"t{i}", "")) for i in range(len(contents))]


def test_totals_units_and_footnotes_are_set_aside_by_name(warehouse, load):
    after = ["Total,6.75,1244", 'GRAND TOTAL:,6.8,"1,244"', ",6.75,1244", "Sum,,1244", "Total of samples,6.75,1244"]
    after += ["Mean,2.25,414.7\nSD,0.75,351", "* weighed dry,,", "Total,6.75,1244\nSource: our lab,,"]
    before = [",mg,n", "units,g/L,counts", ",(mg),[reads]", "name,°C,CFU/mL", "-,%,-", "All,6.75,1244"]
    contents = [HEADER + BODY + row for row in after] + [f"{HEADER}{row}\n{BODY}" for row in before]
    contents += [
        HEADER + BODY.replace("c,", "Subtotal,3.75,1234\nc,") + "Subtotal,3,10\nTotal,6.75,1244",
        HEADER + BODY.replace("c,", HEADER + "c,"),
        (HEADER + BODY + "Summe,6.75,1244").replace(",", ";").replace(".", ","),
        workbook(one=[["sample", "mass", "reads"], ["", "mg", ""], *DATA, ["Total", 6.75, 1244]]),
    ]
    for content, (found, note) in zip(contents, loaded(warehouse, load, contents), strict=True):
        assert (found, "rows: 3 of" in note, "line " in note) == (DATA, True, True), content


def test_a_total_leaves_its_columns_their_types(warehouse, load):
    ((found, note),) = loaded(warehouse, load, ["year,n\n2020,1\n2021,2\nTotal,n=3\n"])
    assert (found, "1 of totals (line 4: 'Total, n=3')" in note) == ([(2020, 1), (2021, 2)], True)


def test_a_total_is_found_in_any_column_and_beside_yes_and_no(warehouse, load):
    ((found, _),) = loaded(warehouse, load, ["ok,a,b,c,name\nn,1,2,3,x\ny,4,5,6,y\nn,1,1,1,z\n,6,8,10,Total\n"])
    assert [row[-1] for row in found] == ["x", "y", "z"]


def test_real_rows_stay_whatever_they_are_called(warehouse, load):
    contents = [HEADER + BODY + row for row in ("Total coliforms,9,70", "d,6.75,1244", "Total,40,7", ",4,5", "N,7,8")]
    contents += [f"{HEADER}{row}\n{BODY}" for row in ("blank,n.d.,<LOD", "control,,", "e,w,v", "Max,80,2")]
    found = loaded(warehouse, load, contents)
    assert [len(listed) for listed, _ in found] == [4] * len(contents)
    assert "line 5: 'd, 6.75, 1244' is kept as data, though it is the sum" in found[1][1]
    assert "line 5: 'Total, 40, 7' is kept as data" in found[2][1]
    assert "column 'reads' is kept as text, as line 2 has '<LOD'" in found[5][1]


def cells(text):
    return [row for _, row in tables.rows(Member(None, "t", io.BytesIO(text.encode())))]


@pytest.mark.parametrize("at", [0, 150, 299])
@pytest.mark.parametrize("text", ['"Candidatus Liberibacter" in citrus.', '"Never closed', 'A 5" dish', '"A" and "B"'])
def test_a_quotation_mark_may_fall_anywhere_in_a_tsv(at, text):
    table = [["id", "text"], *([str(n), text if n == at else "Plain."] for n in range(300))]
    assert cells("".join("\t".join(row) + "\n" for row in table)) == table


def test_two_stray_quotation_marks_do_not_join_rows():
    table = [["id", "text"], ["1", '"Open'], ["2", "Plain"], ["3", 'A dish of 5"'], ["4", "Plain"]]
    assert cells("\n".join(map("\t".join, table))) == table
    assert cells('id,text\n1,"Ca. X" in citrus\n2,"a, b"\n')[1:] == [["1", '"Ca. X" in citrus'], ["2", "a, b"]]


@given(
    st.lists(st.lists(st.text('ab" ,\n', min_size=1).map("x{}x".format), min_size=3, max_size=3)),
    st.sampled_from("\t,;"),
)
def test_properly_quoted_cells_come_back_whole(body, separator):
    table, text = [["p", "q", "r"], *body], io.StringIO()
    csv.writer(text, delimiter=separator).writerows(table)
    assert cells(text.getvalue()) == table


def test_a_csv_that_ends_inside_a_quoted_cell_is_refused(load):
    with pytest.raises(IngestError, match="line 3: unexpected end of data"):
        load({"t.csv": 'id,text\n1,One\n2,"Cut sh'}, "documents")


def test_documents_account_for_empty_and_repeated_rows(warehouse, load):
    said = str(load({"d.csv": "title,text\nA,One.\nA,One.\nB,\n"}, "documents"))
    assert "no text in 1 of 3 rows, the first on line 4; 3 rows make 2 documents" in said
    load({"e.csv": "doc_id,key,text\nold,1,One.\n"}, "documents", id="key")
    assert rows(warehouse, "SELECT doc_id, given_doc_id FROM e") == [("e:1", "old")]


def test_a_blank_word_costs_only_its_own_vector(warehouse, load):
    first, last, floats = "the 1 2 3\n", "cell 4 5 6\n", np.array([7, 8, 9], "<f4").tobytes()
    contents = [f"3 3\n{first}{blank}7 8 9\n{last}" for blank in ("  ", " ", "\t", "\f ")]
    contents += [f"  7 8 9\n{first}{last}", f"{first}{last} 7 8 9"]
    contents += [b"3 3\nthe %b\n%b %b\ncell %b\n" % (floats, blank, floats, floats) for blank in (b"", b" ")]
    report = load({f"v{i}.vec": content for i, content in enumerate(contents)})
    assert ["2 of 3 used, leaving out 1 with a blank word" in note.reason for note in report.notes] == [True] * 8
    assert column(warehouse, "SELECT list(word ORDER BY rank) FROM embeddings GROUP BY run") == [["the", "cell"]] * 8


def test_word_sets_account_for_their_rows(warehouse, load):
    said = str(load({"g.csv": "My groups\ngroup,word\n1,spore\n1,spore\n1,cell\n", "p.tsv": "a\tb\t1\na\tb\t2\n"}))
    assert "rows: 2 of 4 used, leaving out 1 above the table (line 1: 'My groups'), 1 repeated (line 4" in said
    assert "rows that repeat an earlier pair are kept: 1" in said
    assert column(warehouse, "SELECT word FROM word_groups") == ["spore", "cell"]
