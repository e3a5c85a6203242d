"""The recurrent tagger, through a warehouse of invented abstracts."""

import random
import signal
import threading
import time

import numpy as np
import pytest

from biowarehouse import Warehouse
from biowarehouse.errors import EmptySubsetError, SettingError, WarehouseError
from biowarehouse.models.tagging.arrays.levels import generalise
from biowarehouse.models.tagging.arrays.ontology import Concept, Ontology
from biowarehouse.progress import Reporter

torch = pytest.importorskip("torch")

PHRASES = {"cell division": "T:3", "apoptosis": "T:4", "biofilm formation": "T:5"}
FRAMES = ["We measured {} in mice.", "The mutant showed {} early.", "Here {} was rare.", "It blocks {}."]
DECOYS = ["cell counts", "rock formation", "weight"]
PARENTS = {"T:1": None, "T:2": "T:1", "T:3": "T:2", "T:4": "T:2", "T:5": "T:1"}
SMALL = {"annotations": "gold", "hidden": 16, "word_dim": 16, "char_dim": 8, "char_hidden": 12, "threads": 1}
SMALL |= {"learning_rate": 0.03, "epochs": 3, "final_epochs": 1}
TRAIN = "doc_id IN (SELECT doc_id FROM gold ORDER BY 1 LIMIT 24)"


def write_abstracts(path, phrases=PHRASES):
    lines, draw = [], random.Random(1)
    for number in range(100, 130):
        text, mentions = f"Study {number}.", []
        for _ in range(6):
            frame, phrase = draw.choice(FRAMES), draw.choice([*phrases, *DECOYS])
            start = len(text) + 1 + frame.index("{")
            text += " " + frame.format(phrase)
            if phrase in phrases:
                mentions.append(f"{number}\t{start}\t{start + len(phrase)}\t{phrase}\tProcess\t{phrases[phrase]}")
        lines += [f"{number}|t|{text[:10]}", f"{number}|a|{text[11:]}", *mentions, ""]
    path.write_text("\n".join(lines))
    return path


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.fixture(scope="module")
def annotated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rnn")
    terms = (f"[Term]\nid: {c}\nname: term {c}\n" + (f"is_a: {p}\n" if p else "") for c, p in PARENTS.items())
    (folder / "toy.obo").write_text("format-version: 1.2\nontology: toy\n\n" + "\n".join(terms))
    with Warehouse(folder / "warehouse", progress=False) as warehouse:
        warehouse.ingest(folder / "toy.obo")
        warehouse.ingest(write_abstracts(folder / "gold.txt"), name="gold")
        yield warehouse


def train(warehouse, name=None, **settings):
    return warehouse.train("gold", "rnn-tagger", SMALL | settings, where=TRAIN, name=name)


def predict(warehouse, run):
    return warehouse.predict(run, "gold", where=f"NOT {TRAIN}")


def scores(warehouse, run):
    return {metric: value for _, _, metric, value in warehouse.evaluate(run).fetchall()}


def weights(warehouse, run):
    with np.load(warehouse.path / "models" / run / "tagger.npz", allow_pickle=False) as arrays:
        return dict(arrays)


def interrupt_at(monkeypatch, prefix):
    """Make the first note that starts with `prefix` raise, as Ctrl-C would. Returns the notes made."""
    notes = []

    def note(_, text):
        notes.append(text)
        if text.startswith(prefix) and sum(made.startswith(prefix) for made in notes) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(Reporter, "note", note)
    return notes


@pytest.mark.parametrize("cell", ["gru", "lstm"])
def test_finds_the_mentions_of_other_documents(annotated, cell):
    run = predict(annotated, train(annotated, cell=cell))

    found = scores(annotated, run)

    assert found["exact_f1"] == found["token_f1"] == found["top2_token_f1"] == 1
    query = "SELECT DISTINCT text, concept_id FROM mentions WHERE run = ? AND seen_in_training AND score > 0.5"
    assert dict(annotated.sql(query, [run]).fetchall()) == PHRASES


def test_every_token_has_two_different_tags_in_order_of_probability(annotated):
    run = predict(annotated, train(annotated, cell="gru"))

    tagged = annotated.sql(
        """SELECT doc_id, sentence, position, word FROM predicted_tags WHERE run = ? GROUP BY ALL
        HAVING list(rank ORDER BY probability DESC) = [1, 2] AND count(DISTINCT tag) = 2
            AND sum(probability) BETWEEN 0.5 AND 1.0001
        ORDER BY ALL""",
        [run],
    )

    tokens = f"SELECT doc_id, sentence, position, word FROM tokens WHERE NOT {TRAIN} ORDER BY ALL"
    assert tagged.fetchall() == annotated.sql(tokens).fetchall()


def test_predictions_do_not_depend_on_how_documents_are_grouped(annotated, monkeypatch):
    model = train(annotated, cell="gru")
    together = predict(annotated, model)
    monkeypatch.setattr("biowarehouse.models.tagging.document_groups._GROUP_WORDS", 50)

    apart = annotated.predict(model, "gold", where=f"NOT {TRAIN}", name="apart")

    query = "SELECT doc_id, sentence, spans, concept_id FROM mentions WHERE run = ? ORDER BY ALL"
    assert annotated.sql(query, [apart]).fetchall() == annotated.sql(query, [together]).fetchall() != []


def test_level_generalises_what_is_learned_and_scored(annotated):
    run = predict(annotated, train(annotated, level=1))

    found = annotated.sql("SELECT DISTINCT text, concept_id FROM mentions WHERE run = ?", [run]).fetchall()

    assert dict(found) == {phrase: PARENTS[concept] for phrase, concept in PHRASES.items()}
    assert scores(annotated, run)["token_f1"] == 1


@pytest.mark.parametrize("parents", [("root", "b", "a"), ("a", "b", "root")])
def test_generalising_takes_the_most_specific_parent_in_any_order(parents):
    middle = [Concept(name, "", parents=["root"]) for name in "ab"]
    ontology = Ontology([Concept("root", ""), *middle, Concept("leaf", "", parents=parents, alt_ids=["old"])])

    assert [generalise(ontology, "old", level) for level in range(4)] == ["leaf", "a", "root", "root"]
    assert generalise(ontology, "unknown", 2) == "unknown"


def test_stops_when_held_out_articles_stop_gaining(annotated):
    run = train(annotated, epochs=50, patience=2)

    query = "SELECT value FROM metrics WHERE run = ? AND metric = ? AND split = ? ORDER BY epoch"
    held_out = annotated.sql(query, [run, "token_f1", "validation"]).fetchall()

    assert len(held_out) == held_out.index(max(held_out)) + 1 + 2 < 50
    assert len(annotated.sql(query, [run, "loss", "train"]).fetchall()) == len(held_out) + 1


def test_paper_protocol_scores_its_held_out_sentences(annotated):
    run = train(annotated, protocol="paper", epochs=5)

    found = scores(annotated, run)

    assert found.keys() == {"token_f1", "top2_token_f1", "jaccard"}
    assert found["top2_token_f1"] >= found["token_f1"] > 0.9


@pytest.mark.parametrize("epoch", [2, 4])
def test_interrupted_training_resumes_to_the_same_model(annotated, monkeypatch, epoch):
    whole = train(annotated, final_epochs=2)
    cached = set(annotated.path.glob("cache/*"))
    notes = interrupt_at(monkeypatch, f"Epoch {epoch}")
    with pytest.raises(KeyboardInterrupt):
        train(annotated, final_epochs=2, name=f"resumed_{epoch}")

    resumed = train(annotated, final_epochs=2, name=f"resumed_{epoch}")

    assert [note[:7] for note in notes if note.startswith("Epoch")] == [f"Epoch {i}" for i in range(1, 6)]
    np.testing.assert_equal(weights(annotated, resumed), weights(annotated, whole))
    assert set(annotated.path.glob("cache/*")) == cached


def test_corrected_annotations_make_a_run_stale_and_a_training_start_afresh(warehouse, tmp_path, monkeypatch):
    warehouse.ingest(write_abstracts(tmp_path / "gold.txt"), name="gold")
    run = train(warehouse, epochs=1, final_epochs=0)
    notes = interrupt_at(monkeypatch, "Epoch 1")
    with pytest.raises(KeyboardInterrupt):
        train(warehouse, epochs=1)

    warehouse.ingest(write_abstracts(tmp_path / "gold.txt", PHRASES | {"apoptosis": "T:2"}), name="gold")
    train(warehouse, epochs=1)

    assert warehouse.sql("SELECT stale FROM runs WHERE run = ?", [run]).fetchall() == [(True,)]
    assert sum(note.startswith("Epoch 1") for note in notes) == 2


def test_ctrl_c_stops_training_within_two_seconds(annotated, monkeypatch):
    pressed = []

    def press():
        pressed.append(time.process_time())  # Unlike the clock, it does not count a busy machine's other work.
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    timer = threading.Timer(0.05, press)
    monkeypatch.setattr(Reporter, "note", lambda _, text: text.startswith("Epoch 1:") and timer.start())
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # Background commands ignore it.
    try:
        with pytest.raises(KeyboardInterrupt):
            train(annotated, epochs=1000, held_out=0, name="stopped")
    finally:
        signal.signal(signal.SIGINT, before)

    assert time.process_time() - pressed[0] < 2
    assert annotated.sql("SELECT status FROM runs WHERE run = 'stopped'").fetchall() == [("interrupted",)]


def test_a_damaged_model_is_named(annotated):
    run = train(annotated, epochs=1, final_epochs=0)
    (annotated.path / "models" / run / "tagger.npz").write_bytes(b"PK")

    with pytest.raises(WarehouseError, match="missing or damaged"):
        predict(annotated, run)


def test_errors_say_what_to_do(annotated, warehouse, tmp_path):
    with pytest.raises(SettingError, match="Predict with it"):
        annotated.evaluate(train(annotated, cell="gru"))
    with pytest.raises(SettingError, match=r"Unknown encoding 'glove'.*train or ingest it first"):
        train(annotated, encoding="glove")
    with pytest.raises(SettingError, match="holds no encoder"):
        train(annotated, encoding=tmp_path)
    warehouse.ingest(write_abstracts(tmp_path / "gold.txt"), name="gold")
    (tmp_path / "other.txt").write_text("7|t|Nothing to see.\n7|a|Nothing at all.\n")
    warehouse.ingest(tmp_path / "other.txt", name="other")
    with pytest.raises(EmptySubsetError, match="no annotation to learn from"):
        warehouse.train("other", "rnn-tagger", SMALL)
