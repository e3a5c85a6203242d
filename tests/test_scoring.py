import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from biowarehouse.errors import EmptySubsetError, SettingError
from biowarehouse.formats.annotated import Mention
from biowarehouse.models.bootstrap import bootstrap_metrics
from biowarehouse.models.tagging.arrays.ontology import Concept, Ontology
from biowarehouse.models.tagging.arrays.scoring.spans import Reference, craft_scorer, pair_up
from biowarehouse.models.tagging.arrays.scoring.tokens import token_scorer
from tests.samples import rows

TREE = Ontology(
    [
        Concept("X:0", "root"),
        Concept("X:1", "growth", parents=["X:0"], alt_ids=["X:11"]),
        Concept("X:2", "cell growth", parents=["X:1"]),
        Concept("X:3", "death", genus=["X:0"]),
    ]
)
OBO = """format-version: 1.2
default-namespace: process

[Term]\nid: X:0\nname: root\n
[Term]\nid: X:1\nname: growth\nalt_id: X:11\nis_a: X:0\n
[Term]\nid: X:2\nname: cell growth\nis_a: X:1\n
[Term]\nid: X:3\nname: death\nis_a: X:0\n
[Term]\nid: X:4\nname: wall\nnamespace: place\nis_a: X:0
"""
TEXTS = {"1": "Cell growth precedes death. Growth stops.", "2": "Death follows growth of the wall.", "3": "Growth."}
GOLD = {
    "1": [("Cell growth", "X:2"), ("death", "X:3"), ("Growth", "X:1")],
    "2": [("Death", "X:3"), ("growth", "X:11"), ("follows", "X:99")],
    "3": [("Growth", "X:1")],
}
THEIRS = {
    "1": [("growth", "X:1"), ("death", "X:3"), ("stops", "X:3")],
    "2": [("Death", "X:1"), ("growth", "X:1")],
}
WANG_CHILD = (1 + 0.65 + 0.65 + 0.65**2) / (1 + 0.65 + 1 + 0.65 + 0.65**2)
WANG_SIBLING = 2 * 0.65 / (2 * 1.65)


def pubtator(mentions):
    lines = []
    for doc, found in mentions.items():
        lines.append(f"{doc}|t|{TEXTS[doc]}")
        for text, concept in found:
            at = TEXTS[doc].index(text)
            lines.append(f"{doc}\t{at}\t{at + len(text)}\t{text}\tProcess\t{concept}")
    return "\n".join(lines) + "\n"


def scores(warehouse, run, **settings):
    return dict(warehouse.evaluate(run, settings).select("metric, value").fetchall())


@pytest.fixture
def theirs(warehouse, load):
    load({"x.obo": OBO, "gold.pubtator": pubtator(GOLD)})
    load({"theirs.pubtator": pubtator(THEIRS)}, "predictions", name="theirs")
    warehouse.sql("CREATE VIEW taught AS SELECT doc_id FROM gold WHERE doc_id LIKE '%3'")
    return warehouse


def test_figures_match_a_calculation_by_hand(theirs):
    found = scores(theirs, "theirs", training_view="taught")

    matched = 6 / 11 * WANG_CHILD + 1 + WANG_SIBLING + 1
    expected = {
        "n_documents": 2,
        "n_gold": 6,
        "n_gold_dropped": 1,
        "exact_precision": 2 / 5,
        "exact_recall": 2 / 6,
        "craft_f1": 2 * matched / (5 + 5),
        "craft_ser": (5 - matched + 1) / 5,
        "macro_f1": (2 / 5 + 0 + 2 / 4 + 0) / 4,
        "unseen_recall": 1 / 4,
        "unseen_macro_recall": (0 + 1 / 2 + 0) / 3,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert found["exact_f1_low"] < found["exact_f1"] < found["exact_f1_high"]
    assert "top2_token_f1" not in found


def test_errors_are_a_table_that_a_new_evaluation_replaces(theirs):
    theirs.evaluate("theirs")
    found = scores(theirs, "theirs", training_view="taught", resamples=0)

    assert not any(name.endswith("_low") for name in found)
    query = "SELECT error, gold_text, predicted_text, seen_in_training, context FROM mention_errors ORDER BY ALL"
    assert rows(theirs, query) == [
        ("missed", "Growth", None, True, "Growth stops."),
        ("spurious", None, "stops", False, "Growth stops."),
        ("wrong concept", "Death", "Death", False, TEXTS["2"]),
        ("wrong span and concept", "Cell growth", "growth", False, "Cell growth precedes death."),
    ]
    theirs.drop("theirs")
    assert rows(theirs, "FROM mention_errors") == []


def test_a_dictionary_is_not_blamed_for_other_namespaces(theirs):
    found = scores(theirs, theirs.train("gold", "dictionary"))

    assert (found["n_out_of_scope"], found["exact_precision"], found["exact_recall"]) == (1, 1, 6 / 7)


def test_evaluation_says_what_it_lacks(theirs, load):
    load({"other.pubtator": "9|t|Growth again.\n9\t0\t6\tGrowth\tProcess\tX:1\n"})

    with pytest.raises(SettingError, match="Say which annotations"):
        theirs.evaluate("theirs")
    with pytest.raises(EmptySubsetError, match="none of its documents is annotated in other"):
        theirs.evaluate("theirs", annotations="other")
    with pytest.raises(SettingError, match="Did you mean 'taught'"):
        theirs.evaluate("theirs", annotations="gold", training_view="taugt")


def test_the_official_scorers_answers_are_reproduced(warehouse, shared, tmp_path):
    def wanted(member):
        return any(part in member.name for part in ("/ids/", "/txt/", "/CL/CL/", "/SO/SO/"))

    for name, keep in (("craft", wanted), ("scored-predictions", lambda m: m.name.endswith(".bionlp"))):
        with tarfile.open(shared / f"craft/{name}.tar.xz") as archive:
            for member in filter(keep, archive):
                archive.extract(member, tmp_path, filter="data")
    warehouse.ingest(tmp_path / "craft", workers=1)

    for name, answer in {"CL": (0.6994, 0.4309), "SO": (0.9054, 0.1405)}.items():
        warehouse.ingest(next(tmp_path.rglob(f"BIOBERT/{name}")), "predictions", name=f"biobert_{name}")
        found = scores(warehouse, f"biobert_{name}", annotations=name)
        assert (round(found["craft_f1"], 4), round(found["craft_ser"], 4)) == answer


def test_extension_classes_are_rewritten_unless_the_sets_own_ontology_has_them():
    own = Ontology([Concept("X_EXT:1", "bearer of growth")])

    assert Reference(TREE).identify("X_EXT:1") == "X:1"
    assert Reference(TREE, own).identify("X_EXT:1") == "X_EXT:1"
    assert Reference(TREE).knows("X_EXT:anything")
    assert not Reference(TREE, own).knows("X_EXT:anything")


def test_similarity_follows_the_genus():
    assert Reference(TREE).similarity("X:1", "X:3") == pytest.approx(WANG_SIBLING)


SPANS = st.lists(st.integers(0, 30), min_size=4, max_size=4, unique=True).map(sorted)
MENTIONS = st.sets(
    st.builds(
        lambda concept, at, gapped: Mention(concept, ((at[0], at[1]), (at[2], at[3]))[: 1 + gapped]),
        st.sampled_from(sorted(TREE.concepts)),
        SPANS,
        st.booleans(),
    ),
    min_size=1,
    max_size=6,
)


@given(MENTIONS, MENTIONS)
def test_each_mention_is_paired_once_and_only_a_copy_scores_one(gold, predicted):
    pairs = pair_up(gold, predicted, Reference(TREE))
    found = bootstrap_metrics(craft_scorer([pairs]), 1)

    assert sorted(pair.gold for pair in pairs if pair.gold) == sorted(gold)
    assert sorted(pair.predicted for pair in pairs if pair.predicted) == sorted(predicted)
    assert 2 * len(gold & predicted) / (len(gold) + len(predicted)) <= found["craft_f1"] + 1e-12
    assert (found["craft_f1"] == 1) == (gold == predicted)
    assert bootstrap_metrics(craft_scorer([pair_up(gold, gold, Reference(TREE))]), 1)["craft_ser"] == 0


def token_scores(gold, first, second, ontology):
    return bootstrap_metrics(token_scorer([(gold, first, second)], ontology), 1)


TAGS = st.sampled_from(["O", "B-X:1", "I-X:1", "B-X:2"])


@given(st.lists(st.tuples(TAGS, TAGS, TAGS), min_size=1, max_size=30))
def test_token_f1_is_scikit_learns_without_the_rightly_outside(tokens):
    found = token_scores(*map(list, zip(*tokens, strict=True)), TREE)

    for name, pairs in {
        "token_f1": [(gold, first) for gold, first, _ in tokens],
        "top2_token_f1": [(gold, second if second == gold else first) for gold, first, second in tokens],
    }.items():
        scored = [pair for pair in pairs if pair != ("O", "O")]
        expected = f1_score(*zip(*scored, strict=True), average="weighted", zero_division=0) if scored else None
        assert found[name] == pytest.approx(expected)


def test_jaccard_compares_ancestors():
    found = token_scores(["B-X:2", "B-X:1", "O", "O"], ["B-X:1", "I-X:1", "B-X:1", "O"], None, TREE)

    assert found["jaccard"] == pytest.approx((2 / 3 + 1 + 0) / 3)
