"""CRAFT releases in each of their layouts, and links in ontologies that hold only in a context."""

import pytest

from biowarehouse import IngestError
from tests.samples import article, column, rows, tar

KNOWTATOR = """<annotations><annotation><mention id="m"/><span start="0" end="4"/></annotation>
    <classMention id="m"><mentionClass id="CL:1"/></classMention></annotations>"""
KNOWTATOR_2 = """<knowtator-project><document id="1" text-file="1.txt"><annotation id="1-1" type="identity">
    <class id="http://purl.obolibrary.org/obo/MONDO_0004992" label="cancer"/>
    <span start="5" end="9">skin</span><span start="18" end="24">cancer</span>
    </annotation></document></knowtator-project>"""
TEXT = {"articles/nxml/a.nxml": article(), "articles/txt/1.txt": "Cell skin and eye cancer."}


def release(folder, files):
    return tar({f"{folder}/{name}": content for name, content in (TEXT | files).items()})


def test_every_set_is_loaded_or_named(warehouse, load):
    files = {
        ".knowtator2/Default.xml": "<knowtator-project><profile/></knowtator-project>",
        "concept-annotation/CL/CL/knowtator/1.txt.knowtator.xml": KNOWTATOR,
        "concept-annotation/MONDO/MONDO_with/knowtator-2/1.xml": KNOWTATOR_2,
        "concept-annotation/MONDO/MONDO_with/mondo.owl": "<rdf:RDF/>",
        "concept-annotation/NEW/NEW/brat/1.ann": "",
        "coreference-annotation/knowtator-2/1.xml": KNOWTATOR_2,
    }
    (note,) = load({"corpus.tar.gz": release("v5", files)}).notes
    assert rows(warehouse, "SELECT annotation_set, concept_id, text FROM annotations ORDER BY 1") == [
        *(("CL", "CL:1", "Cell"), ("MONDO_with", "MONDO:0004992", "skin ... cancer"))
    ]
    for part in ("NEW/NEW ending in .ann (1)", "ending in .owl (1)", "coreference-annotation", "no split files"):
        assert part in note.reason
    assert column(warehouse, "SELECT doc_id FROM documents") == column(warehouse, "FROM craft_train") == ["craft:1"]


def test_the_layout_of_release_3(warehouse, load):
    files = {
        "ontology-concepts/CL/CL/annotations/knowtator-2/Annotations/1.txt.knowtator.xml": KNOWTATOR_2,
        "ontology-concepts/CL/CL/annotations/knowtator/1.txt.knowtator.xml": KNOWTATOR,
        "ontology-concepts/CL/CL/annotations/knowtator/2.txt.knowtator.xml": KNOWTATOR,
        "coreference/brat/1.ann": "",
    }
    with pytest.raises(IngestError, match=r"1 failed.*\n.*add articles/txt/2\.txt"):
        load({"CRAFT-3.0.tar.gz": release("CRAFT-3.0", files)})
    assert rows(warehouse, "SELECT annotation_set, concept_id FROM annotations") == [("CL", "CL:1")]


def test_a_link_that_holds_only_under_a_condition_is_not_followed(warehouse, load):
    obo = """format-version: 1.2\n[Term]\nname: no id\n[Term]\nid: X:1
        is_a: X:2 {gci_relation="part_of", gci_filler="X:9"} ! gut cell
        is_a: X:3 {source="a, b! {c}", gci_filler="X:9", gci_relation="part_of"}
        is_a: X:4 {source="not, gci_filler=this"} ! {gci_filler="nor this"}
        is_a: X:4 {gci_filler=X:9}
        intersection_of: X:5 {gci_relation="part_of"}
        relationship: part_of X:6 {gci_relation="part_of", gci_filler="NCBITaxon:9606"}
        relationship: part_of X:7 {cardinality="0"}
        relationship: BFO:0000050 X:8 {all_only="true"}
        relationship: part_of X:9 {cardinality="1"}"""
    with pytest.raises(IngestError, match="line 2: a term without an id") as raised:
        load({"x.obo": obo})
    assert rows(warehouse, "SELECT parents, genus, part_of FROM concepts") == [(["X:4"], [], ["X:9"])]
    assert "only under a condition (7)" in raised.value.report.notes[0].reason
