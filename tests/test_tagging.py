import random
import re
import shutil
from dataclasses import replace
from itertools import product

import pyarrow as pa
import pytest

from biowarehouse import Warehouse
from biowarehouse.errors import EmptySubsetError, SettingError, WarehouseError
from biowarehouse.models.tagging.arrays.matching.pieces import Passages, split_pieces
from biowarehouse.models.tagging.arrays.ranking.constants import TaggerConstants
from biowarehouse.models.tagging.arrays.ranking.model_file import read_tagger, write_tagger
from tests.samples import citation, column, pubmed, rows, write

# So many that most are in one training document only, as real concepts are.
TAUGHT = ["".join(letters) + "n" for letters in product("bfgkmz", ["al", "or", "ug"], "ptv", "aou")]
ORGANS = [*TAUGHT, "liver", "lung", "cochlea", "bladder", "stomach"]
TERMS = [
    ("X:root", "process", ""),
    *((f"X:{organ}", f"{organ} development", "") for organ in ORGANS),
    ("X:regulation", "regulation", "alt_id: X:former\n"),
    ("X:sensing", "quorum sensing", 'synonym: "cell density signaling" EXACT []\nsynonym: "chatter" RELATED []\n'),
    ("X:repair", "nucleotide excision repair", 'synonym: "NER" EXACT []\n'),
    ("X:excision", "nucleotide excision", ""),
    ("X:catalase", "catalase activity", "namespace: function\n"),
    ("X:tgf", "TGF beta binding", "namespace: function\n"),
    ("X:gone", "samples", "is_obsolete: true\n"),
]
OBO = "format-version: 1.2\ndefault-namespace: process\n" + "".join(
    f"\n[Term]\nid: {concept}\nname: {name}\n{more}" + "is_a: X:root\n" * (concept != "X:root")
    for concept, name, more in TERMS
)
# Brackets mark the fragments of a sentence's one mention.
SENTENCES = [
    ("We studied [{} development] in mice.", "X:{}"),
    ("The [development of] the [{}] was slow.", "X:{}"),
    ("It impairs [{} formation] early.", "X:{}"),
    ("Both [{}] and limb [development] failed.", "X:{}"),
    ("The {} was weighed.", None),
    ("Hormones [control] the {} directly.", "X:former"),
    ("The control group kept its {}.", None),
    ("Loss of post[natal] {} mass was seen.", "X:birth"),
]


def brat_folder(folder, documents):
    folder.mkdir()
    for number, sentences in enumerate(documents):
        text, lines = "Ångström notes.\n", []
        for marked, concept in sentences:
            spans = []
            for i, part in enumerate(re.split(r"[\[\]]", marked + " ")):
                spans += [(len(text), len(text) + len(part))] * (i % 2)
                text += part
            if concept:
                offsets, quoted = ";".join(f"{a} {b}" for a, b in spans), " ".join(text[a:b] for a, b in spans)
                lines.append(f"T{len(lines) + 1}\t{concept} {offsets}\t{quoted}\n")
        write(folder, f"{number}.txt", text)
        write(folder, f"{number}.ann", "".join(lines))
    return folder


def generated(n_documents):
    choose, documents = random.Random(1).choice, []
    for _ in range(n_documents):
        organs = [choose(TAUGHT) for _ in SENTENCES]
        sentences = [(t.format(o), c and c.format(o)) for (t, c), o in zip(SENTENCES, organs, strict=True)]
        short, concept = f"{organs[0][0].upper()}D", f"X:{organs[0]}"
        defining = [(f"We studied [{organs[0]} development]", concept), (f"([{short}]) in mice.", concept)]
        documents.append([*sentences, *defining, (f"We studied [{short}] in mice.", concept)])
    return documents


@pytest.fixture(scope="module")
def trained_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tagging")
    with Warehouse(folder / "warehouse", progress=False) as warehouse:
        warehouse.ingest([write(folder, "x.obo", OBO), brat_folder(folder / "gold", generated(30))])
        warehouse.train("gold", "tagger", name="t", folds=3, trees=40)
    return folder / "warehouse"


@pytest.fixture
def trained(trained_folder, tmp_path):
    with Warehouse(shutil.copytree(trained_folder, tmp_path / "copy"), progress=False) as warehouse:
        yield warehouse


def add_titles(warehouse, *titles):
    records = (citation(pmid, title) for pmid, title in enumerate(titles, 1))
    warehouse.ingest(write(warehouse.path.parent, "new.xml", pubmed(*records)))


def found(warehouse, run, columns="text, concept_id"):
    return rows(warehouse, f"SELECT {columns} FROM mentions WHERE run = ? ORDER BY doc_id, spans, concept_id", run)


def test_dictionary_takes_the_longest_term_however_it_is_written(warehouse, load):
    load({"x.obo": OBO})
    add_titles(
        warehouse,
        "Å 𝛼 Nucleotide-excision repairs (NER), but not ner or NER2, need cell density signalling.",
        "TGFβ binding in samples; chatter. It was the quorum. Sensing came later. Catalase rose.",
    )

    assert found(warehouse, warehouse.train("all_corpus", "dictionary")) == [
        ("Nucleotide-excision repairs", "X:repair"),
        ("NER", "X:repair"),
        ("cell density signalling", "X:sensing"),
        ("TGFβ binding", "X:tgf"),
    ]
    loose = warehouse.train("all_corpus", "dictionary", synonyms="all", optional="activity")
    assert found(warehouse, loose)[-2:] == [("chatter", "X:sensing"), ("Catalase", "X:catalase")]
    narrow = warehouse.train("all_corpus", "dictionary", ontology="x", namespace="function")
    assert found(warehouse, warehouse.predict(narrow, "all_corpus")) == [("TGFβ binding", "X:tgf")]


def test_dictionary_says_what_it_lacks(warehouse, load):
    add_titles(warehouse, "Anything.")
    with pytest.raises(SettingError, match="Ingest an OBO file"):
        warehouse.train("all_corpus", "dictionary")
    load({"x.obo": OBO})
    with pytest.raises(SettingError, match="Valid: function, process"):
        warehouse.train("all_corpus", "dictionary", namespace="place")
    assert found(warehouse, warehouse.train("all_corpus", "dictionary")) == []


def test_tagger_finds_unseen_concepts_in_learned_wordings_without_its_annotations(trained):
    trained.drop("gold")
    add_titles(
        trained,
        "The development of the cochlea was slow.",
        "It impairs bladder formation early.",
        "Both stomach and limb development failed.",
        "We studied quorum sensing (QS) in mice. We studied QS in mice.",
        "We studied QS in mice. The stomach was weighed.",
        "Hormones control the liver directly. The control group kept its liver.",
        "Loss of postnatal lung mass was seen.",
    )

    assert found(trained, trained.predict("t", "all_corpus"), "text, concept_id, seen_in_training") == [
        ("development of ... cochlea", "X:cochlea", False),
        ("bladder formation", "X:bladder", False),
        ("stomach ... development", "X:stomach", False),
        ("quorum sensing", "X:sensing", False),
        ("QS", "X:sensing", False),
        ("QS", "X:sensing", False),
        ("control", "X:regulation", True),
        ("natal", "X:birth", True),
    ]
    assert column(trained, "SELECT stale FROM runs WHERE run = 't'") == [True]


def test_a_trained_tagger_is_scored_by_cross_validation(trained):
    trained.evaluate("t")
    trained.evaluate(trained.predict("t", "gold", name="again"))

    figures = rows(trained, "SELECT run, split, value FROM metrics WHERE metric = 'exact_f1' ORDER BY run")
    assert [row[:2] for row in figures] == [("again", "train"), ("t", "cross-validation")]
    assert min(value for *_, value in figures) > 0.9


def test_mentions_point_at_their_text_and_sentence_whatever_the_batches(trained, monkeypatch):
    whole = found(trained, trained.predict("t", "gold", name="whole"), "* EXCLUDE (run)")
    monkeypatch.setattr("biowarehouse.runs.passages._BATCH_WORDS", 100)

    assert found(trained, trained.predict("t", "gold", name="parts"), "* EXCLUDE (run)") == whole
    quoted = """
        SELECT m.text = array_to_string(
            [s.text[f.start_char - s.start_char + 1:f.end_char - s.start_char] FOR f IN spans], ' ... ')
        FROM mentions AS m JOIN sentences AS s USING (doc_id, sentence) WHERE run = 'parts'"""
    assert column(trained, quoted) == [True] * len(whole) != []


def test_corrections_teach_the_same_model_and_another_namespace_gets_its_own(trained, tmp_path):
    corrections = [[("We studied quorum sensing in mice.", None), ("It needs [mending].", "X:repair")]] * 4
    trained.ingest(brat_folder(tmp_path / "corrected", corrections))
    trained.ingest(brat_folder(tmp_path / "enzymes", [[("The [catalase] rose.", "X:catalase")]]))
    trained.sql("CREATE VIEW everything AS SELECT doc_id FROM annotated_documents")
    add_titles(trained, "We studied quorum sensing in mice. It needs mending. Catalase aids TGF beta binding.")

    trained.train("everything", "tagger", name="again", annotations="gold,corrected,enzymes", folds=0, trees=40)

    assert found(trained, trained.predict("again", "all_corpus")) == [
        ("mending", "X:repair"),
        ("Catalase", "X:catalase"),
        ("TGF beta binding", "X:tgf"),
    ]
    with pytest.raises(SettingError, match="was not cross-validated"):
        trained.evaluate("again")


def test_training_needs_annotated_documents(trained):
    add_titles(trained, "Liver development.")

    with pytest.raises(EmptySubsetError, match="no annotation in the view's documents"):
        trained.train("all_corpus", "tagger")


def test_a_damaged_model_is_named(trained):
    path = trained.path / "models/t/0.npz"
    path.write_bytes(path.read_bytes()[:-100])

    with pytest.raises(WarehouseError, match="model of run 't' is missing or damaged"):
        trained.predict("t", "gold")


def test_one_abstract_and_no_ontology_are_enough(warehouse, load):
    load({"tiny.pubtator": "1|t|Gout of the toe hurts.\n1\t0\t15\tGout of the toe\tDisease\tD1\n"})
    add_titles(warehouse, "Nothing here.", "He had gout of the toe.")

    run = warehouse.train("tiny", "tagger")

    assert found(warehouse, warehouse.predict(run, "all_corpus")) == [("gout of the toe", "D1")]
    assert found(warehouse, warehouse.predict(run, "all_corpus", where="pmid = 1")) == []


def test_a_model_predicts_with_the_constants_that_it_was_saved_with(trained_folder, tmp_path):
    saved = read_tagger(trained_folder / "models/t/0.npz")
    write_tagger(replace(saved, constants=replace(saved.constants, max_gap_words=0)), tmp_path / "no_gaps.npz")
    pieces = split_pieces(Passages.of(pa.array(["Both stomach and limb development failed."])))

    assert saved.constants == TaggerConstants()
    assert saved.tag(pieces).spans_and_texts(pieces)[1].to_pylist() == ["stomach ... development"]
    assert read_tagger(tmp_path / "no_gaps.npz").tag(pieces).spans_and_texts(pieces)[1].to_pylist() == []
