"""Concepts, types and relations in PubTator, BioC and brat, and the account that each load gives."""

import json
import random

import pytest

from biowarehouse import IngestError
from biowarehouse.errors import SettingError
from biowarehouse.formats.concept_ids import concept_ids
from biowarehouse.progress import Reporter
from tests.samples import column, rows, tar, write

PUBTATOR = """1|t|A V600E change in mice.
1|a|Both MMP-2/-9 rose, with BRAF.
1\t2\t7\tV600E\tSequenceVariant\tp|SUB|V|600|E
1\t18\t22\tmice\tOrganismTaxon\t10090
1\t29\t37\tMMP-2/-9\tGene\t4313,4318
1\t49\t53\tBRAF\tGene\t673
1\tAssociation\tp|SUB|V|600|E\t673\tNovel
1\tBind\t4313,4318\tD017093

"""
MENTIONS = [
    ("p|SUB|V|600|E", "SequenceVariant", "V600E"),
    ("NCBITaxon:10090", "OrganismTaxon", "mice"),
    ("NCBIGene:4313", "Gene", "MMP-2/-9"),
    ("NCBIGene:4318", "Gene", "MMP-2/-9"),
    ("NCBIGene:673", "Gene", "BRAF"),
]
BIOTOPE = {
    "d.txt": "Listeria in cheese.\nL. mono grows in soft\n cheese, and never binds milk.",
    "d.a1": "T1\tTitle 0 19\tListeria in cheese.\nT2\tParagraph 20 72\tL. mono\nT3\tMicroorganism 0 8\tListeria\n",
    "d.a2": """T4\tHabitat 37 49\tsoft  cheese
T5\tMicroorganism 20 27\tL. mono
T6\tBinding 61 66\tbinds
T7\tHabitat 67 71\tmilk
T8\tRegulation 28 33\tgrows
N1\tNCBI_Taxonomy Annotation:T3 Referent:1637
N2\tOntoBiotope Annotation:T4 Referent:OBT:001480
N3\tOntoBiotope Annotation:T4 Referent:OBT:003428
N4\tReference T5 NCBI_Taxonomy:1639\tListeria monocytogenes
R1\tLives_In Microorganism:T3 Location:T4
E2\tRegulation:T8 Theme:E1
E1\tBinding:T6 Theme:T5 Theme2:T7
M1\tNegation E1
A1\tCertainty T7 High
*\tEquiv T3 T5
#1\tAnnotatorNotes T3\tCheck this
""",
}


def mentions(warehouse, name):
    query = "SELECT concept_id, mention_type, text FROM annotations WHERE annotation_set = ? ORDER BY doc_id, spans, 1"
    return rows(warehouse, query, name)


def relations(warehouse, name):
    arguments = (
        "list_transform(arguments, lambda a: (a.role, a.concept_ids, a.mention_type, a.text, a.relation_number))"
    )
    query = f"""SELECT relation, kind, {arguments}, list_transform(attributes, lambda a: (a.name, a.value))
        FROM annotated_relations WHERE annotation_set = ? ORDER BY doc_id, relation_number"""
    return rows(warehouse, query, name)


def notes(report):
    return " ".join(note.reason for note in report.notes)


@pytest.mark.parametrize(
    ("field", "mention_type", "expected"),
    [
        ("p|SUB|V|600|E", "SequenceVariant", ["p|SUB|V|600|E"]),
        ("c|DUP||CAG|", "DNAMutation", ["c|DUP||CAG|"]),
        ("|SUB|G|IVS9+1|A", "Mutation", ["|SUB|G|IVS9+1|A"]),
        ("p|SUB|V|600|E,p|SUB|V|600|K;rs12", "Variant", ["p|SUB|V|600|E", "p|SUB|V|600|K", "rs12"]),
        ("tmVar:p|SUB|V|600|E;HGVS:p.V600E;RS#:11", "Variant", ["tmVar:p|SUB|V|600|E;HGVS:p.V600E;RS#:11"]),
        ("c.[76A>C;83G>C]", "Variant", ["c.[76A>C;83G>C]"]),
        ("4313, 4318", "GeneOrGeneProduct", ["NCBIGene:4313", "NCBIGene:4318"]),
        ("NCBIGene:4313;4318", "Protein", ["NCBIGene:4313", "NCBIGene:4318"]),
        ("673(Tax:9606)", "Gene", ["NCBIGene:673"]),
        ("673", "Species", ["NCBITaxon:673"]),
        ("*9606", "Species", ["NCBITaxon:9606"]),
        ("TaxID:562", None, ["NCBITaxon:562"]),
        ("673", "Cell line", ["Cell_line:673"]),
        ("673", None, ["673"]),
        (" D001+D002|OMIM:3 ", "Disease", ["D001", "D002", "OMIM:3"]),
        ("MESH:D001,-,MESH:D001", "Disease", ["MESH:D001"]),
        ("CVCL_TT12,CVCL_0030", "CellLine", ["CVCL_TT12", "CVCL_0030"]),
        ("1,2-diol", "Chemical", ["1,2-diol"]),
        ("http://purl.obolibrary.org/obo/GO_0008150", "Process", ["GO:0008150"]),
        *[(nothing, "Gene", []) for nothing in ("", "-", "-1", "None", "MESH:-1")],
    ],
)
def test_concept_fields(field, mention_type, expected):
    assert list(concept_ids(field, mention_type)) == expected
    assert list(concept_ids(";".join(expected), mention_type)) == expected


def test_pubtator_keeps_types_and_relations(warehouse, load):
    report = load({"p.txt": PUBTATOR})
    assert mentions(warehouse, "p") == MENTIONS
    variant, braf = (["p|SUB|V|600|E"], "SequenceVariant", None, None), (["NCBIGene:673"], "Gene", None, None)
    both, unmentioned = (["NCBIGene:4313", "NCBIGene:4318"], "Gene", None, None), (["D017093"], None, None, None)
    assert relations(warehouse, "p") == [
        ("Association", "relation", [("Arg1", *variant), ("Arg2", *braf)], [("novel", "Novel")]),
        ("Bind", "relation", [("Arg1", *both), ("Arg2", *unmentioned)], []),
    ]
    assert "used 1 document, 4 mentions (in 5 rows, one for each concept), 2 relations" in notes(report)


def test_a_number_that_fits_a_gene_and_a_taxon_is_not_guessed(warehouse, load):
    load({"p.txt": PUBTATOR.replace("10090", "673") + "1\tassociate\tSpecies|673\tGene|673\n"})
    first, _, typed = relations(warehouse, "p")
    assert first[2][1][1:3] == (["673"], None)
    assert [argument[1:3] for argument in typed[2]] == [(["NCBITaxon:673"], "Species"), (["NCBIGene:673"], "Gene")]


def test_pubtator_full_text(warehouse, load):
    passages = "5|title|Spores \n5|abstract|Gout hurts.\t\t\n5|title|Methods\n5|body|It recurs.\n"
    load({"a.txt": passages + "5\t30\t36\trecurs\tCourse\tX:1\n", "b.txt": "# Mine\n6|front|Acne\n6|paragraph|Fades."})
    assert mentions(warehouse, "a") == [("X:1", "Course", "recurs")]
    assert column(warehouse, "SELECT document_text(doc_id) FROM b") == ["Acne\nFades."]


def bioc_document(doc_id, text="Gout hurts.", concept="D1", **more):
    annotation = {"id": "0", "infons": {"identifier": concept}, "locations": [{"offset": 0, "length": 4}]}
    return {"id": doc_id, "passages": [{"offset": 0, "text": text, "annotations": [annotation]}], **more}


def pubtator_document(doc_id, text="Gout hurts.", concept="D1"):
    return f"{doc_id}|t|{text}\n{doc_id}\t0\t4\t{text[:4]}\tDisease\t{concept}\n"


@pytest.mark.parametrize("document", [pubtator_document, lambda *given: json.dumps(bioc_document(*given)) + "\n"])
def test_a_repeated_document_costs_only_itself(warehouse, load, document):
    report = load({"a.txt": document(7) + document(7) + document(8) + document(7)}, name="s")
    assert "repeat an earlier one exactly: 7, 7 (2)" in notes(report)
    assert "exactly: 8 (1)" in notes(load({"b.txt": document(8) + document(9)}, name="s"))
    with pytest.raises(IngestError, match=r"(?s)2 failed.*document 7 came .* another file.*document 10 occurs twice"):
        load({"c.txt": document(7, "Acne") + document(10) + document(10, "Gout hurts.", "D2") + document(11)}, name="s")
    assert column(warehouse, "SELECT doc_id FROM s ORDER BY 1") == ["s:10", "s:11", "s:7", "s:8", "s:9"]
    assert [(concept, text) for concept, _, text in mentions(warehouse, "s")] == [("D1", "Gout")] * 5


def test_a_bad_line_or_document_costs_only_itself(warehouse, load):
    good = bioc_document(1)
    good["passages"][0]["annotations"] += [{"id": "x", "locations": [{"offset": "?"}]}, {"id": "whole"}]
    brat = {"b/1.txt": "Gout.", "b/1.ann": "T1\tD1 0 4\tGout\nT2\tD2 zero\nR1\tNear A:T1 B:T2\nE1\tX:T1 Theme:R1"}
    with pytest.raises(IngestError) as raised:
        load(
            {
                "p.txt": pubtator_document(1) + "1\t0\tfour\n2\t0\t4\tGout\tDisease\tD2\n" + pubtator_document(3),
                "j.json": json.dumps({"documents": [{"id": 0, "passages": [{"text": "No offset."}]}, good]}),
                "b.tar": tar(brat | {"b/2.ann": "T1\tD1 0 4\tAcne"}),
            }
        )
    report = raised.value.report
    assert report.loaded == {"pubtator": 2, "bioc": 1, "brat": 1}
    assert column(warehouse, "SELECT concept_id FROM annotations") == ["D1"] * 4
    reasons = [failure.reason for failure in report.failures]
    places = ["line 3: expected", "line 4: it does not", "document 0:", "annotation x:", "2.ann, no .txt"]
    places += ["1.ann, line 2: expected T1", "1.ann, line 3: an argument", "1.ann, line 4: an argument"]
    assert [sum(place in reason for reason in reasons) for place in places] == [1] * len(reasons)
    assert "annotations with no place in the text (1)" in notes(report)


def test_bioc_offsets_in_bytes_that_nearly_fit_as_characters(warehouse, load):
    annotation = {"infons": {"type": "Gene"}, "text": "(BRAF)", "locations": [{"offset": 3, "length": 6}]}
    load(
        {"b.json": json.dumps({"id": 1, "passages": [{"offset": 0, "text": "é (BRAF).", "annotations": [annotation]}]})}
    )
    assert mentions(warehouse, "b") == [("Gene", "Gene", "(BRAF)")]


def test_bioc_relations_as_each_corpus_writes_them(warehouse, load):
    def passage(offset, text, **infons):
        place = {"offset": offset, "length": len(text)}
        relation = {"infons": {"type": "Self"}, "nodes": [{"refid": "0", "role": ""}, {"refid": "0", "role": "It"}]}
        annotation = {"id": "0", "infons": infons, "locations": [place]}
        return {"offset": offset, "text": text, "annotations": [annotation], "relations": [relation]}

    gene, disease = {"type": "Gene", "identifier": "673"}, {"type": "Disease", "identifier": "MESH:D1"}
    stated = [
        {"infons": {"type": "BioRED", "entity1": "673", "entity2": "D1", "novel": "No"}},
        {"infons": {"relation": "CDR", "Gene": "673", "Disease": "D1"}},
        {"infons": {"type": "XML", "role1": "Gene|673", "role2": "Disease|MESH:D1"}, "nodes": [{"refid": "0"}]},
        {"infons": {"type": "JSON", "role1": gene, "role2": disease}, "nodes": [{"refid": "0", "role": "0,1"}]},
    ]
    passages = [passage(0, "BRAF", ncbi_homologene="3197", **gene), passage(5, "Gout", **disease)]
    load({"b.json": json.dumps({"id": 1, "passages": passages, "relations": stated})})
    between = [(["NCBIGene:673"], "Gene", None), (["MESH:D1"], "Disease", None)]
    assert [(name, [a[1:4] for a in arguments]) for name, _, arguments, _ in relations(warehouse, "b")] == [
        *((name, between) for name in ("BioRED", "CDR", "XML", "JSON")),
        ("Self", [(["NCBIGene:673"], "Gene", "BRAF")] * 2),
        ("Self", [(["MESH:D1"], "Disease", "Gout")] * 2),
    ]


@pytest.fixture
def biotope(warehouse, tmp_path):
    for name, content in (BIOTOPE | {"test.txt": "Withheld.", "test.a1": "T1\tTitle 0 9\tWithheld."}).items():
        write(tmp_path / "bb", name, content)
    return warehouse.ingest(tmp_path / "bb")


def test_bionlp_files(warehouse, biotope):
    assert column(warehouse, "SELECT concept_id FROM annotations ORDER BY spans, 1") == [
        *("NCBITaxon:1637", "NCBITaxon:1639", "Regulation", "OBT:001480", "OBT:003428", "Binding", "Habitat")
    ]
    listeria = ["NCBITaxon:1637"], "Microorganism", "Listeria", None
    short = ["NCBITaxon:1639"], "Microorganism", "L. mono", None
    cheese = ["OBT:001480", "OBT:003428"], "Habitat", "soft\n cheese", None
    grows, binds, milk = (
        ([t], t, w, None) for t, w in (("Regulation", "grows"), ("Binding", "binds"), ("Habitat", "milk"))
    )
    assert relations(warehouse, "bb") == [
        ("Lives_In", "relation", [("Microorganism", *listeria), ("Location", *cheese)], []),
        ("Regulation", "event", [("Trigger", *grows), ("Theme", None, None, None, 3)], []),
        ("Binding", "event", [("Trigger", *binds), ("Theme", *short), ("Theme2", *milk)], [("Negation", "true")]),
        ("Equiv", "equivalence", [("Member", *listeria), ("Member", *short)], []),
    ]
    assert column(warehouse, "SELECT count(*) FROM sentences WHERE doc_id = 'bb:d'") == [2]
    assert column(warehouse, "SELECT doc_id FROM bb ANTI JOIN annotated_documents USING (doc_id)") == ["bb:test"]
    for part in ("not gold annotations (1)", "no mentions (3)", "comments (1)", "attributes of mentions (1)"):
        assert part in notes(biotope)


def test_answers_named_alone_or_copied_into_an_ann_file(warehouse, biotope, tmp_path):
    warehouse.ingest(tmp_path / "bb/d.a2", name="alone")
    write(tmp_path / "bb", "d.ann", BIOTOPE["d.a1"] + BIOTOPE["d.a2"])
    warehouse.ingest(tmp_path / "bb", name="copied")
    for read in (mentions, relations):
        assert read(warehouse, "alone") == read(warehouse, "copied") == read(warehouse, "bb")


def test_types_and_relations_survive_an_export(warehouse, biotope, load, tmp_path):
    load({"p.txt": PUBTATOR})
    for name, suffixes in {"bb": ("xml", "json", "zip"), "p": ("xml", "json", "pubtator")}.items():
        for suffix in suffixes:
            warehouse.export(name, tmp_path / f"{name}.{suffix}")
            warehouse.ingest(tmp_path / f"{name}.{suffix}", name=(back := f"{name}_{suffix}"))
            assert mentions(warehouse, back) == mentions(warehouse, name)
            assert relations(warehouse, back) == relations(warehouse, name)


def test_bioc_comes_back_with_its_offsets(warehouse, load, tmp_path):
    load({"p.txt": "1|t|Ångström.\n1|a|Gout.\n1\t10\t14\tGout\tDisease\tD1\n"})
    warehouse.export("p", tmp_path / "back.xml")
    warehouse.ingest(tmp_path / "back.xml")
    assert column(warehouse, "SELECT spans[1].start_char FROM annotations") == [10, 10]


def test_an_export_says_which_relations_its_format_cannot_hold(warehouse, biotope, load, tmp_path, monkeypatch):
    load({"p.txt": PUBTATOR})
    said = []
    monkeypatch.setattr(Reporter, "note", lambda _, note: said.append(note))
    warehouse.export("p", tmp_path / "p.zip")
    warehouse.export("bb", tmp_path / "bb.pubtator")
    assert "brat cannot hold 2 relations" in said[0]
    assert "pubtator cannot hold 3 relations: events" in said[-1]
    assert "\tLives_In\tNCBITaxon:1637\tOBT:003428\n" in (tmp_path / "bb.pubtator").read_text()
    warehouse.ingest(tmp_path / "p.zip", name="back")
    assert mentions(warehouse, "back") == MENTIONS


def test_predictions_match_their_gold_set_however_they_spell_its_concepts(warehouse, load):
    load({"gold.txt": PUBTATOR})
    theirs = PUBTATOR.replace("\tGene\t673", "\tEntity\t673").replace("OrganismTaxon\t", "Species\tTaxID:")
    with pytest.raises(IngestError, match="document 9 is not in the warehouse") as raised:
        load({"theirs.txt": theirs + pubtator_document(9)}, "predictions")
    assert "relations, which a run of mentions does not hold (2)" in notes(raised.value.report)
    assert column(warehouse, "SELECT concept_id FROM mentions ORDER BY spans, 1") == [row[0] for row in MENTIONS]
    load({"wrong.txt": PUBTATOR.replace("\tGene\t673", "\tOrganismTaxon\t673")}, "predictions")
    assert "NCBITaxon:673" in column(warehouse, "SELECT concept_id FROM mentions WHERE run = 'wrong'")


def test_bionlp_predictions_join_their_files(warehouse, biotope, tmp_path):
    warehouse.ingest(tmp_path / "bb", "predictions", name="theirs")
    columns = "SELECT doc_id, concept_id, spans FROM"
    assert rows(warehouse, f"{columns} mentions ORDER BY ALL") == rows(warehouse, f"{columns} annotations ORDER BY ALL")


def test_a_brat_export_leaves_the_users_files_alone(warehouse, load, tmp_path):
    load({"p.txt": pubtator_document(1) + pubtator_document("x" * 300)})
    kept = write(tmp_path / "mine", ".notes", "Mine.")
    for place in (kept.parent, kept):
        with pytest.raises(SettingError, match="may hold corrections"):
            warehouse.export("p", place, format="brat")
    with pytest.raises(SettingError, match="Cannot write"):
        warehouse.export("p", tmp_path / "mine/new", format="brat")
    assert list(kept.parent.iterdir()) == [kept]
    assert kept.read_text() == "Mine."


def test_brat_lines_may_come_in_any_order(warehouse, load):
    lines = (BIOTOPE["d.a1"] + BIOTOPE["d.a2"]).splitlines()
    files = {}
    for seed in range(20):
        files |= {
            f"s/{seed}.txt": BIOTOPE["d.txt"],
            f"s/{seed}.ann": "\n".join(random.Random(seed).sample(lines, len(lines))),
        }
    load({"s.tar": tar(files)})
    assert set(column(warehouse, "SELECT count(*) FROM annotations GROUP BY concept_id, mention_type, spans")) == {20}
    assert column(warehouse, "SELECT count(*) FROM annotated_relations GROUP BY relation, len(attributes)") == [20] * 4


def test_real_corpora(warehouse, shared):
    names = ("diseases/BioRED_Dev.PubTator.gz", "diseases/NCBItrainset_corpus.txt.gz", "biotope/bb-kb-ner.tar.xz")
    warehouse.ingest([shared / name for name in names])
    counted = "SELECT count(DISTINCT doc_id), count(DISTINCT (doc_id, spans, mention_type)) FROM annotations"
    assert rows(
        warehouse, f"{counted} WHERE doc_id LIKE 'BioRED%' OR doc_id LIKE 'NCBI%' GROUP BY doc_id[1] ORDER BY 1"
    ) == [*((100, 3533), (592, 5134))]
    assert column(warehouse, "SELECT count(*) FROM annotations WHERE doc_id LIKE 'BioNLP%'") == [739 + 1569]
    kinds = "SELECT if(doc_id LIKE 'BioRED%', 'BioRED', relation), count(*) FROM annotated_relations GROUP BY 1"
    assert dict(rows(warehouse, kinds)) == {"BioRED": 1162, "Lives_In": 795, "Exhibits": 302, "Equiv": 15}
