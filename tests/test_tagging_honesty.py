"""A tagger's scores do not flatter it, and it accounts for what it leaves out."""

import pytest

from biowarehouse.errors import SettingError
from biowarehouse.progress import Reporter
from tests.samples import column, rows, write
from tests.test_tagging import OBO, brat_folder, found, generated

EVERYTHING = "* EXCLUDE (run)"
SMALL = {"folds": 3, "trees": 20}


@pytest.fixture
def notes(monkeypatch):
    made = []
    monkeypatch.setattr(Reporter, "note", lambda _, text: made.append(text))
    return made


def splits(warehouse, run):
    return column(warehouse, "SELECT DISTINCT split FROM metrics WHERE run = ?", run)


def test_a_held_out_documents_answers_change_nothing_in_its_predictions(warehouse, load, tmp_path):
    load({"x.obo": OBO})
    documents = generated(12)
    documents[0] += [("Its [catalase] rose.", None), ("It needs [mending].", None), ("[Liver growth] fell.", None)]
    # A new namespace, a new phrase, a new rewording, a concept of no ontology, and none of its former answers.
    answers = ["X:catalase", "X:repair", "X:liver"]
    changed = [(text, "Y:other" if "natal" in text else None) for text, _ in documents[0][:-3]]
    changed += [(text, concept) for (text, _), concept in zip(documents[0][-3:], answers, strict=True)]

    predicted = []
    for name, first in (("before", documents[0]), ("after", changed)):
        warehouse.ingest(brat_folder(tmp_path / name, [first, *documents[1:]]))
        run = warehouse.train(name, "tagger", SMALL, annotations=name, threshold=0.01)
        predicted.append(found(warehouse, run, "split_part(doc_id, ':', 2), * EXCLUDE (run, doc_id)"))

    before, after = ([row for row in mentions if row[0] == "0"] for mentions in predicted)
    assert before == after != []
    assert predicted[0] != predicted[1]  # The other folds do learn from it.


def test_a_fold_is_tagged_as_by_a_model_that_was_trained_without_it(warehouse, load, tmp_path):
    load({"x.obo": OBO})
    warehouse.ingest(brat_folder(tmp_path / "gold", generated(5)))

    validated = warehouse.train("gold", "tagger", folds=5, trees=20)
    without = warehouse.train("gold", "tagger", where="doc_id <> 'gold:3'", folds=0, trees=20)

    expected = found(warehouse, warehouse.predict(without, "gold", where="doc_id = 'gold:3'"), EVERYTHING)
    assert [row for row in found(warehouse, validated, EVERYTHING) if row[0] == "gold:3"] == expected != []


def test_copies_of_a_text_are_held_out_together_and_are_no_test_set(warehouse, tmp_path, notes):
    documents = [[("It is [growth].", "X:1"), (f"We saw [{word}].", f"X:{word}")] for word in ("gout", "flu", "pox")]
    for name in ("gold", "copy"):
        warehouse.ingest(brat_folder(tmp_path / name, documents))
    warehouse.sql("CREATE VIEW everything AS SELECT doc_id FROM annotated_documents")

    both = warehouse.train("everything", "tagger", annotations="gold,copy", folds=6)
    assert found(warehouse, both) == [("growth", "X:1")] * 6

    model = warehouse.train("gold", "tagger", where="doc_id <> 'gold:0'", annotations="gold", folds=0)
    run = warehouse.predict(model, "copy")
    figures = dict(warehouse.evaluate(run, annotations="copy").select("metric, value").fetchall())
    assert (splits(warehouse, run), figures["n_documents_trained_on"]) == (["train"], 2)
    assert any("learned from 2 of the 3 scored documents" in note for note in notes)


def test_a_run_is_called_a_test_only_if_that_is_known(warehouse, load, tmp_path):
    load({"x.obo": OBO})
    warehouse.ingest(brat_folder(tmp_path / "gold", generated(3)))
    warehouse.ingest(tmp_path / "gold", "predictions", name="theirs")
    warehouse.sql("CREATE VIEW last AS FROM gold WHERE doc_id = 'gold:2'")
    warehouse.train("gold", "tagger", where="doc_id = 'gold:0'", name="t")
    warehouse.predict("t", "gold", where="doc_id = 'gold:0'", name="same")
    warehouse.predict("t", "last", name="other")

    for run in ("theirs", "other"):
        warehouse.evaluate(run)
    warehouse.evaluate("same", training_view="last")
    assert [splits(warehouse, run) for run in ("theirs", "other", "same")] == [["test"], ["test"], ["train"]]

    warehouse.drop("t")
    warehouse.train("last", "tagger", name="t")
    warehouse.evaluate("same")
    assert splits(warehouse, "same") == ["unknown"]


def test_cross_validation_is_scored_only_on_the_documents_that_it_tagged(warehouse, tmp_path):
    warehouse.ingest(brat_folder(tmp_path / "gold", generated(1)))
    warehouse.ingest(write(tmp_path, "notes.csv", "id,text\n1,Nobody annotated this.\n"), "documents")

    run = warehouse.train("documents", "tagger")

    with pytest.raises(SettingError, match="was not cross-validated"):
        warehouse.evaluate(run)


@pytest.fixture
def awkward(warehouse, load):
    """A document that no set covers, and mentions that overlap, cut a word, repeat or have no concept."""
    mentions = [(0, 17, "X:liver"), (6, 17, "X:root"), (22, 25, "X:lung"), (29, 39, "X:former")]
    mentions += [(29, 39, "X:regulation"), (43, 47, "X:unheard")]
    text = "Liver development and lungs, regulation of gout."
    lines = [f"1\t{start}\t{end}\t{text[start:end]}\tProcess\t{concept}\n" for start, end, concept in mentions]
    load({"x.obo": OBO, "gold.pubtator": f"1|t|{text}\n{''.join(lines)}"})
    load({"notes.csv": "id,text\n1,Nobody annotated this.\n"}, "documents")
    return warehouse


COVERAGE = "gold: 1 of the run's 2 documents are annotated; 1 are not, and are left out."
UNDEFINED = "gold: 1 mentions are of 1 concepts, such as X:unheard, that are in no loaded ontology."


def test_the_tagger_and_its_evaluation_account_for_documents_and_mentions(awkward, notes):
    run = awkward.train("documents", "tagger")

    assert notes[0] == COVERAGE
    assert notes[1].startswith("gold: the model learns from 4 of 6 mentions; 1 repeat another")
    assert "; 1 are no phrase that it can propose" in notes[1]
    assert notes[2].startswith(UNDEFINED)

    predicted = awkward.predict(run, "documents")
    notes.clear()
    awkward.evaluate(predicted)

    assert notes[0] == COVERAGE
    assert notes[-1].startswith("gold: scored 5 gold mentions and ")
    assert "; 1 gold mentions have a concept that the ontology lacks" in notes[-1]
    assert "; 1 gold mentions overlap a longer one" in notes[-1]


def test_the_network_accounts_for_documents_mentions_and_sentences(awkward, notes):
    pytest.importorskip("torch")

    awkward.train("documents", "rnn-tagger", epochs=1, final_epochs=0, hidden=4, char_hidden=4, threads=1)

    assert notes[:2] == [
        COVERAGE,
        "gold: 4 of 6 mentions become tags; 1 of those are widened to whole tokens; 1 others overlap a longer one; "
        "1 others repeat one under the identifier that is learned.",
    ]
    assert notes[2].startswith(UNDEFINED)
    assert "The model learns from 1 of 1 sentences." in notes


def test_the_dictionary_accounts_for_its_concepts(warehouse, load, notes):
    load({"x.obo": "format-version: 1.2\n\n[Term]\nid: X:1\nname: growth\n\n[Term]\nid: X:2\nname: all\n"})
    load({"notes.csv": "id,text\n1,All growth stops.\n"}, "documents")

    run = warehouse.train("documents", "dictionary")

    assert rows(warehouse, "SELECT text FROM mentions WHERE run = ?", run) == [("growth",)]
    assert any(note.startswith("The dictionary has 1 of the 2 concepts") and "(2 from x)" in note for note in notes)
