import json

import pytest

from biowarehouse import IngestError
from biowarehouse.errors import SettingError
from tests.samples import column, rows, tar

OBO = r"""format-version: 1.2
data-version: releases/2020-01-01
default-namespace: process

[Term]
id: X:1
name: root

[Term]
id: X:2
name: spore \"coat\" formation ! a comment
alt_id: X:20
def: "Making a coat." [broken:ref with spaces, {
synonym: "coating" EXACT []
synonym: "covering" BROAD [oops
is_a: X:1 {source="y"} ! root
relationship: regulates X:4

[Term]
id: X:3
name: layering
is_a: X:2
is_a: X:1
relationship: part_of X:4
relationship: has_part X:2

[Term]
id: X:4
name: whole
is_a: X:5

[Term]
id: X:5
name: cycle
is_a: X:4

[Term]
id: X:6
name: obsolete coating
is_obsolete: true
replaced_by: X:2
consider: X:3

[Typedef]
id: part_of
is_a: X:1
"""

TEXT = "Ångström rods\nSpore and cell walls form in anti-spore media."
GOLD = [
    ("X:9", "Ångström", [(0, 8)]),
    ("X:2", "Spore ... walls", [(14, 19), (29, 34)]),
    ("X:3", "cell walls", [(24, 34)]),
    ("X:4", "spore", [(48, 53)]),
]
BRAT = (
    "T1\tX:9 0 8\tÅngström\nT2\tPart 29 34;14 19\twalls Spore\nN1\tReference T2 Onto:X:2\tcoat\n"
    "T3\tX:3 24 34\tcell walls\nT4\tX:4 48 53\tspore\nR1\tNear Arg1:T1 Arg2:T2\n"
)


def gold(warehouse, name, table="annotations", key="annotation_set"):
    spans = "list_transform(spans, lambda s: (s.start_char, s.end_char))"
    return rows(warehouse, f"SELECT concept_id, text, {spans} FROM {table} WHERE {key} = ? ORDER BY spans", name)


@pytest.fixture
def annotated(warehouse, load):
    load({"mine.tar.gz": tar({"gold/d1.txt": TEXT, "gold/d1.ann": BRAT, "gold/d2.ann": "", "gold/d2.txt": "Nothing."})})
    return warehouse


def test_obo(warehouse, load):
    load({"x.obo": OBO})
    query = "SELECT name, namespace, definition, synonyms, parents, part_of FROM concepts WHERE concept_id = 'X:2'"
    synonyms = [{"text": "coating", "scope": "EXACT"}, {"text": "covering", "scope": "BROAD"}]
    assert rows(warehouse, query) == [('spore "coat" formation', "process", "Making a coat.", synonyms, ["X:1"], [])]
    assert column(warehouse, "SELECT concept_id FROM concepts WHERE NOT obsolete ORDER BY 1") == [
        f"X:{n}" for n in range(1, 6)
    ]
    assert rows(warehouse, "FROM concept_aliases ORDER BY 1") == [("X:20", "X:2"), ("X:6", "X:2")]
    assert rows(warehouse, "FROM concept_ancestors WHERE concept_id IN ('X:3', 'X:4') ORDER BY ALL") == [
        *(("X:3", "X:1", 1), ("X:3", "X:2", 1), ("X:3", "X:3", 0), ("X:4", "X:4", 0), ("X:4", "X:5", 1))
    ]
    assert sorted(column(warehouse, "FROM descendants('X:20')")) == ["X:2", "X:3"]
    assert sorted(column(warehouse, "FROM descendants('X:4', parts := true)")) == ["X:3", "X:4", "X:5"]


def test_the_newest_file_defines_a_concept_whichever_came_first(warehouse, load):
    load({"new.obo": "format-version: 1.2\ndate: 05:03:2021 10:00\n[Term]\nid: X:2\nname: renamed\nalt_id: X:3\n"})
    load({"old.obo": OBO})
    assert rows(warehouse, "SELECT concept_id, name FROM concepts WHERE concept_id <= 'X:3' ORDER BY 1") == [
        *(("X:1", "root"), ("X:2", "renamed"))
    ]


def test_annotations_keep_what_iob_loses(annotated):
    assert gold(annotated, "gold") == GOLD
    assert rows(annotated, "SELECT doc_id, document_text(doc_id) FROM gold") == [
        ("gold:d1", TEXT),
        ("gold:d2", "Nothing."),
    ]
    assert rows(annotated, "SELECT * EXCLUDE (ontology) FROM annotation_sets") == [("gold", 2, 4, 1, 1, 1)]
    assert rows(annotated, "SELECT word, tag FROM iob_tags WHERE sentence = 1 ORDER BY position")[:4] == [
        *(("Spore", "B-X:2"), ("and", "O"), ("cell", "O"), ("walls", "I-X:2"))
    ]


@pytest.mark.parametrize(
    ("name", "format"), [("out.xml", None), ("out.json", None), ("out.zip", None), ("out", "brat")]
)
def test_round_trips_as_annotations_and_as_predictions(annotated, tmp_path, name, format):
    annotated.export("gold", tmp_path / name, format=format)
    annotated.ingest(tmp_path / name, "predictions", name="theirs")
    annotated.ingest(tmp_path / name, name="back")
    assert gold(annotated, "back") == gold(annotated, "theirs", "mentions", "run") == GOLD
    assert column(annotated, "SELECT document_text(doc_id) FROM back ORDER BY doc_id") == [TEXT, "Nothing."]
    assert column(annotated, "SELECT doc_id FROM run_inputs ORDER BY 1") == ["gold:d1", "gold:d2"]
    if format:
        with pytest.raises(SettingError, match="may hold corrections"):
            annotated.export("theirs", tmp_path / name, format=format)


def test_pubtator_and_conll_out(annotated, tmp_path):
    annotated.export("gold", tmp_path / "out.pubtator")
    annotated.export("gold", tmp_path / "out.conll")
    annotated.ingest(tmp_path / "out.pubtator")
    assert gold(annotated, "out") == [GOLD[0], ("X:2", "Spore and cell walls", [(14, 34)]), *GOLD[2:]]
    assert (
        (tmp_path / "out.conll").read_text().startswith("# doc_id = gold:d1\nÅngström\t0\t8\tB-X:9\nrods\t9\t13\tO\n\n")
    )


@pytest.mark.parametrize("extra", [0, 2], ids=["characters", "bytes"])
def test_bioc_offsets_count_from_the_document(warehouse, load, extra):
    def passage(offset, text, start, quoted):
        mention = {
            "infons": {"type": "T", "identifier": "X:1"},
            "text": quoted,
            "locations": [{"offset": start, "length": 4}],
        }
        return {"offset": offset, "text": text, "annotations": [mention]}

    passages = [passage(0, "Ångström rods", 9 + extra, "rods"), passage(14 + extra, "A cell.", 16 + extra, "cell")]
    load({"b.json": json.dumps({"documents": [{"id": 1, "passages": passages}]})})
    assert gold(warehouse, "b") == [("X:1", "rods", [(9, 13)]), ("X:1", "cell", [(16, 20)])]


def test_mismatched_annotations_are_reported_and_left_out(warehouse, load):
    lines = [
        "7|t|A title.",
        "7|a|The β-cell wall.",
        "7\t13\t19\tbeta-cell\tCell\tX:1",
        "7\t20\t24\twall\tPart\tX:2|X:3",
    ]
    lines += ["7\t2\t7\tTITLE\tWord\t-", "7\tCID\tX:1\tX:2"]
    with pytest.raises(IngestError, match=r"document p:7: 1 of p's annotations do not match"):
        load({"p.txt": "\r\n".join(lines)})
    assert gold(warehouse, "p") == [
        ("Word", "title", [(2, 7)]),
        ("X:2", "wall", [(20, 24)]),
        ("X:3", "wall", [(20, 24)]),
    ]


def test_real_samples(warehouse, shared):
    for name in ("bioc.xml", "bioc.json", "pubtator.txt"):
        warehouse.ingest(shared / f"formats/ncbi_disease_9.{name}", name=name)
    warehouse.ingest([*shared.glob("formats/bioc_*"), shared / "formats/bc5cdr_1.pubtator.txt"])
    assert gold(warehouse, "bioc.xml") == gold(warehouse, "bioc.json") != []
    assert [found[1:] for found in gold(warehouse, "pubtator.txt")] == [
        found[1:] for found in gold(warehouse, "bioc.xml")
    ]
    assert column(warehouse, "SELECT count(*) FROM documents") == [30]


def test_craft(warehouse, shared):
    warehouse.ingest(shared / "craft/craft.tar.xz")
    counted = "SELECT count(*) FROM annotations SEMI JOIN {} USING (doc_id) WHERE annotation_set = ?"
    for name, expected in {"GO_BP": (9280, 3681), "GO_CC": (4075, 1184), "GO_MF+extensions": (4070, 1822)}.items():
        assert (
            tuple(column(warehouse, counted.format(view), name)[0] for view in ("craft_train", "craft_test"))
            == expected
        )
    core = "annotation_set IN ('GO_BP', 'GO_CC', 'GO_MF')"
    assert rows(warehouse, f"SELECT count(*), count_if(len(spans) > 1) FROM annotations WHERE {core}") == [(18689, 859)]
    sizes = "SELECT (SELECT count(*) FROM craft_train), count(*), (SELECT count(*) FROM articles) FROM documents"
    assert rows(warehouse, sizes) == [(67, 97, 0)]
