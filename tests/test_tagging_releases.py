"""Taggers use the ontology release in force. The file that came with an annotation set is for scoring."""

import zipfile

import pytest

from tests.samples import column, rows, write
from tests.test_tagging import add_titles, found

ROOT = "is_a: GO:0\n"
OLD = {
    "GO:0": ("biological process", ""),
    "GO:1": ("cell growth", ROOT),
    "GO:2": ("cell enlargement", ROOT),
    "GO:3": ("spore formation", ROOT),
    "GO:4": ("pathogenesis", ROOT),
}
NEW = {
    "GO:0": OLD["GO:0"],
    "GO:1": ("cell growth", f'{ROOT}alt_id: GO:2\nsynonym: "cell enlargement" EXACT []\n'),
    "GO:3": ("sporulation", ROOT),
    "GO:4": ("obsolete pathogenesis", "is_obsolete: true\n"),
    "GO:5": ("quorum sensing", ROOT),
    "GO:6": ("molecular function", "namespace: function\n"),
    "GO:7": ("annealing", "namespace: function\nis_a: GO:6\n"),
    "GO:8": ("catalase", "namespace: function\nis_a: GO:6\n"),
}
OWN_FILES = {
    "GO_BP": OLD,
    "GO_BP+extensions": OLD | {"GO_EXT:killing": ("killing", ROOT), "GO_EXT:breathing": ("breathing", ROOT)},
    "GO_MF": {"GO:7": ("annealing", "namespace: function\n")},
    "GO_MF+extensions": {"GO_EXT:6": ("bearer", ""), "GO_EXT:8": ("enzyme", "is_a: GO_EXT:6\n")},
}
TEXT = "Cell growth rose. Cell enlargement fell. Killing needs an enzyme, annealing and quorum sensing. Study {}."
GOLD = {
    "GO_BP": {"Cell growth": "GO:1", "Cell enlargement": "GO:2"},
    "GO_BP+extensions": {"Cell growth": "GO_EXT:1", "Cell enlargement": "GO:2", "Killing": "GO_EXT:killing"},
    "GO_MF": {"annealing": "GO:7"},
    "GO_MF+extensions": {"enzyme": "GO_EXT:8"},
}
TITLE = "Cell enlargement, sporulation, pathogenesis, quorum sensing, breathing, annealing, catalase, enzyme."


def obo(terms, release=None):
    header = "format-version: 1.2\ndefault-namespace: process\n" + (f"data-version: {release}\n" if release else "")
    return header + "".join(f"\n[Term]\nid: {key}\nname: {name}\n{more}" for key, (name, more) in terms.items())


def knowtator(mentions):
    entries = (
        f'<annotation><mention id="m{i}"/><span start="{TEXT.index(text)}" end="{TEXT.index(text) + len(text)}"/>'
        f"<spannedText>{text}</spannedText></annotation>"
        f'<classMention id="m{i}"><mentionClass id="{concept}">{text}</mentionClass></classMention>'
        for i, (text, concept) in enumerate(mentions.items())
    )
    return f"<annotations>{''.join(entries)}</annotations>"


@pytest.fixture
def craft(warehouse, tmp_path):
    """A small release in CRAFT's layout, with an ontology file of 2016 in each set."""
    root, pmids = tmp_path / "craft", (11, 12, 13, 14)
    for folder in ("txt", "ids"):
        (root / "articles" / folder).mkdir(parents=True)
    write(root / "articles/ids", "craft-ids-test.txt", "14\n")
    for pmid in pmids:
        write(root / "articles/txt", f"{pmid}.txt", TEXT.format(pmid))
    for name, terms in OWN_FILES.items():
        (folder := root / "concept-annotation" / name[:5] / name / "knowtator").mkdir(parents=True)
        with zipfile.ZipFile(folder.parent / "GO.obo.zip", "w") as archive:
            archive.writestr("GO.obo", obo(terms, "2016-02-16"))
        for pmid in pmids:
            write(folder, f"{pmid}.txt.knowtator.xml", knowtator(GOLD[name]))
    warehouse.ingest(root, workers=1)
    add_titles(warehouse, TITLE)
    return warehouse


def tagged(warehouse, annotations):
    run = warehouse.train("craft_train", "tagger", annotations=annotations, folds=0)
    return run, dict(found(warehouse, warehouse.predict(run, "all_corpus")))


def stale(warehouse, *runs):
    return [column(warehouse, "SELECT stale FROM runs WHERE run = ?", run)[0] for run in runs]


def test_the_tagger_uses_the_release_in_force_and_is_scored_in_the_sets_own(craft, load):
    load({"go.obo": obo(NEW, "2024-01-17")})

    run, mentions = tagged(craft, "GO_BP")

    # Quorum sensing is in every training document, where the annotators had no concept for it.
    assert mentions == {"Cell enlargement": "GO:1", "sporulation": "GO:3", "quorum sensing": "GO:5"}
    figures = dict(craft.evaluate(craft.predict(run, "craft_test")).select("metric, value").fetchall())
    assert (figures["craft_f1"], figures["n_gold_dropped"], figures["n_predicted_dropped"]) == (1, 0, 1)


def test_a_set_keeps_its_own_extension_classes_and_its_own_choice_of_concepts(craft, load):
    load({"go.obo": obo(NEW, "2024-01-17")})

    run, mentions = tagged(craft, "GO_BP+extensions")

    assert set(mentions.values()) == {"GO:1", "GO:3", "GO:5", "GO_EXT:breathing"}
    assert dict(craft.evaluate(craft.predict(run, "craft_test")).select("metric, value").fetchall())["craft_f1"] == 1
    assert tagged(craft, "GO_MF")[1] == {"annealing": "GO:7"}
    assert tagged(craft, "GO_MF+extensions")[1] == {"enzyme": "GO_EXT:8"}


@pytest.mark.parametrize("release", ["2024-01-17", "2015-01-01", None])
def test_a_sets_own_file_never_overrules_a_loaded_release(craft, load, release):
    load({"go.obo": obo(NEW, release)})

    run = craft.train("all_corpus", "dictionary", namespace="process")

    assert [concept for _, concept in found(craft, run) if concept.startswith("GO:")] == ["GO:1", "GO:3", "GO:5"]
    assert rows(craft, "FROM concept_aliases") == [("GO:2", "GO:1")]


@pytest.mark.parametrize("model", ["tagger", "dictionary", "rnn-tagger"])
def test_a_new_release_makes_a_model_stale_and_renames_its_mentions(craft, load, model):
    settings = {"tagger": {"annotations": "GO_BP", "folds": 0}, "dictionary": {}}.get(model)
    if settings is None:
        pytest.importorskip("torch")
        settings = {"annotations": "GO_BP", "hidden": 16, "char_hidden": 8, "learning_rate": 0.03, "threads": 1}
    run = craft.train("craft_train", model, settings)
    before = craft.predict(run, "craft_test", name="before")
    assert found(craft, before)[:2] == [("Cell growth", "GO:1"), ("Cell enlargement", "GO:2")]

    if model != "dictionary":  # That one tags with every loaded ontology.
        load({"other.obo": obo({"X:1": ("gout", "alt_id: X:2\n")})})
        assert stale(craft, run, before) == [False, False]
    load({"go.obo": obo(NEW, "2024-01-17")})

    after = craft.predict(run, "craft_test", name="after")
    assert stale(craft, run, before) == [True, True]
    assert found(craft, after)[:2] == [("Cell growth", "GO:1"), ("Cell enlargement", "GO:1")]


def test_concepts_that_shared_a_term_are_one_mention_once_merged(warehouse, load):
    load({"old.obo": obo({"X:1": ("growth", ""), "X:2": ("growth", "")}, "2016-01-01")})
    load({"new.obo": obo({"X:1": ("growth", "alt_id: X:2\n")}, "2024-01-01")})
    add_titles(warehouse, "Growth.")

    assert found(warehouse, warehouse.train("all_corpus", "dictionary", ontology="old")) == [("Growth", "X:1")]


def test_a_dictionary_turns_stale_when_a_term_is_edited(warehouse, load):
    load({"x.obo": obo({"X:1": ("growth", "")})})
    add_titles(warehouse, "Growth.")
    run = warehouse.train("all_corpus", "dictionary")

    load({"x.obo": obo({"X:1": ("cell growth", "")})})

    assert stale(warehouse, run) == [True]
