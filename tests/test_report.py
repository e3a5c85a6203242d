"""The HTML report and the notebook displays, read as a browser would parse them."""

import json
import os
import shutil
import subprocess
from base64 import b64encode
from hashlib import sha256

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from biowarehouse import Warehouse
from biowarehouse.errors import WarehouseError
from biowarehouse.report.charts import Chart
from biowarehouse.report.notebook import run_html
from biowarehouse.store.folder import Folder
from biowarehouse.store.quoting import identifier, literal
from biowarehouse.store.snapshot import Snapshot
from tests.samples import cli, column, rows

pytestmark = pytest.mark.xdist_group("demo")

NASTY = """</pre></svg></script><img src=x onerror="document.title='ran'"> it's "$run" {{ 7 * 7 }} &amp; \\"""


def read(path):
    return BeautifulSoup(path.read_text("utf-8"), "lxml")


def report(warehouse):
    return read(warehouse.report(warehouse.path.with_name(f"{warehouse.path.name}.html")))


def figures(page, title):
    return [figure for figure in page.select("figure") if figure.h4.text == title]


def texts(within, selector):
    return [found.text for found in within.select(selector)]


def tips(within, selector):
    return [dict(line.split("\t") for line in found["data-tip"].split("\n")) for found in within.select(selector)]


def length(share):
    return float(share.rstrip("%"))


def declare_study(warehouse, *tables):
    """Each table is its query, and its columns of study_tables."""
    listed = []
    for position, (sql, chosen) in enumerate(tables):
        about = {"study": "mine", "question": "Why?", "view_name": f"t{position}", "title": f"T{position}"} | chosen
        about = dict.fromkeys(("chart", "x", "y", "series", "facet", "low", "high")) | about
        cells = (f"{'NULL' if cell is None else literal(cell)}::VARCHAR AS {name}" for name, cell in about.items())
        listed.append(f"SELECT {position} AS position, {', '.join(cells)}")
        warehouse.sql(f"CREATE VIEW {identifier(about['view_name'])} AS {sql}")
    warehouse.sql(f"CREATE OR REPLACE VIEW study_tables AS {' UNION ALL BY NAME '.join(listed)}")


@pytest.fixture(scope="module")
def opened(demo):
    with Warehouse(demo, progress=False) as warehouse:
        yield warehouse


@pytest.fixture(scope="module")
def written(opened, tmp_path_factory):
    return opened.report(tmp_path_factory.mktemp("report") / "report.html")


@pytest.fixture(scope="module")
def page(written):
    return read(written)


def test_the_demo_has_every_section_and_needs_no_other_file(page):
    assert texts(page, "h2") == ["Corpus", "Word vectors", "Phenotypes", "Samples", "Mentions", "Runs"]
    assert not page.select(".warning, [src], link, [href]:not([href^='#'])")
    assert "url(" not in page.style.text


def test_every_figure_shows_sql_that_runs_as_it_stands(page, opened):
    assert len(page.select("figure")) > 20
    for figure in page.select("figure"):
        assert opened.sql(figure.pre.text).fetchall(), figure.h4.text


def test_bars_are_as_long_as_their_sql_says(page, opened):
    [subsets] = figures(page, "Subsets")
    expected = rows(opened, subsets.pre.text)
    assert expected[0] == ("all_corpus", 240)
    assert list(zip(texts(subsets, ".left span"), map(int, texts(subsets, ".right span")), strict=True)) == expected
    widths = [length(bar["width"]) for bar in subsets.select("rect")]
    assert [width / widths[0] for width in widths] == pytest.approx([size / 240 for _, size in expected], abs=0.001)


def test_the_map_keeps_a_topics_words_together(page):
    places = {word.text: complex(int(word["x"]), int(word["y"])) for word in page.select(".map text")}
    spores, nitrogen = (["endospores", "forespore", "Spo0A", "cortex"], ["nifH", "nodules", "ammonia", "legumes"])
    within = max(abs(places[a] - places[b]) for topic in (spores, nitrogen) for a in topic for b in topic)
    assert within < min(abs(places[a] - places[b]) for a in spores for b in nitrogen)
    assert len(set(places.values())) == len(places)


def test_predictions_come_with_the_evidence_that_sql_gives(page, opened):
    calls = [texts(row, "td") for row in figures(page, "Predictions with their evidence")[0].select("tbody tr")]
    [sentence] = [row[-1] for row in calls if row[:2] == ["Bacillus cereus", "sporulation"]]
    quoted = "SELECT text, doc_id FROM evidence('calls', 'Bacillus cereus', 'sporulation') WHERE kind = 'sentence'"
    assert sentence == "{} [{}]".format(*rows(opened, quoted)[0])


def test_passages_stay_text_and_have_each_kind_of_error_marked(warehouse, load):
    title = f"𝛼 {NASTY} growth, death, binding, budding and cell motility"
    terms = {"GO:1": "growth", "GO:2": "death", "GO:3": "gemmation", "GO:4": "motility", "GO:5": "cell movement"}
    gold = {"growth": "GO:1", "budding": "GO:3", "cell motility": "GO:4"}
    lines = [
        f"1\t{title.index(text)}\t{title.index(text) + len(text)}\t{text}\tGO\t{key}" for text, key in gold.items()
    ]
    stanzas = "".join(f"\n[Term]\nid: {key}\nname: {name}\nnamespace: process\n" for key, name in terms.items())
    load(
        {
            "go.obo": f"format-version: 1.2\n{stanzas}",
            "gold.txt": "\n".join([f"1|t|{title}", "1|a|More.", *lines]) + "\n",
        }
    )
    warehouse.evaluate(warehouse.train("gold", "dictionary", name="found"))

    page = report(warehouse)
    [passage] = page.select("blockquote p")
    assert passage.text == title and not page.select("img")
    marks = [(mark.text, *mark["class"]) for mark in passage.select("mark")]
    assert marks == [("growth", "mention"), ("death", "spurious"), ("budding", "missed"), ("motility", "wrong")]
    assert tips(passage, ".missed") == [{"missed": "GO:3 gemmation"}]
    assert texts(figures(page, "Scores on gold")[0], ".left span") == ["found"]


def test_an_empty_warehouse_says_so_and_the_command_says_where(warehouse, tmp_path):
    assert cli(warehouse, "report", cwd=tmp_path).stdout == f"{tmp_path / 'report.html'}\n"
    assert texts(read(tmp_path / "report.html"), "h2") == ["This warehouse is empty"]


def test_a_place_that_cannot_take_the_report_is_refused(warehouse, tmp_path):
    refusals = {
        tmp_path: "is a folder",
        tmp_path / "no/r.html": "no folder",
        warehouse.path / "warehouse.duckdb": "part",
    }
    for path, message in refusals.items():
        with pytest.raises(WarehouseError, match=message):
            warehouse.report(path)


@pytest.mark.parametrize("vectors", ["a 1 0", "a 0 0\nb 0 0", "a 1 0\n<b> 1 0\nc 1 0"])
def test_one_small_run_gets_a_map(warehouse, load, vectors):
    load({"few.vec": f"{vectors.count(chr(10)) + 1} 2\n{vectors}\n"})
    assert texts(report(warehouse), ".map text") == [line.split()[0] for line in vectors.split("\n")]


def test_unnamed_runs_are_told_apart_by_the_settings_that_differ(corpus):
    for dim in (4, 8):
        corpus.train("all_corpus", dim=dim, epochs=2, threads=1)
    mine = corpus.train("all_corpus", dim=4, epochs=2, threads=1, name="mine")
    page = report(corpus)
    [losses] = figures(page, "Training loss of word2vec")
    assert texts(losses, ".legend li") == ["mine", "word2vec dim=4", "word2vec dim=8"]
    assert "dim=4" in texts(BeautifulSoup(mine._repr_html_(), "lxml"), "code")
    assert len(page.select(".map")) == len(page.select("option")) == len(page.select(".curve")) == 3


def test_a_studys_tables_are_drawn_as_it_asks(warehouse):
    grid = """SELECT i % 2 AS arm, i % 3 AS panel, i AS size, i / 10 AS auc, auc - 1 AS lo, auc + 1 AS hi
        FROM range(12) t(i)"""
    declare_study(
        warehouse,
        (
            grid,
            {"chart": "line", "x": "size", "y": "auc", "series": "arm", "facet": "panel", "low": "lo", "high": "hi"},
        ),
        (grid, {"chart": "box", "x": "arm", "y": "auc"}),
        (f"{grid} LIMIT 2", {"chart": "dot", "x": "size", "y": "auc", "low": "lo", "high": "hi"}),
        ("SELECT 2024 AS year, 1234 AS n, 0.00001 AS p, true AS held, MAP {'a': 'b'} AS factors, NULL AS none", {}),
    )
    line, box, dot, table = report(warehouse).select("figure")
    assert texts(line, "h5") == ["0", "1", "2"] and texts(line, ".legend li") == ["0", "1"]
    assert [len(line.select(tag)) for tag in ("polyline", "polygon", "circle")] == [6, 6, 12]
    quartiles = {"least": "0.000", "first quartile": "0.250", "median": "0.500", "third quartile": "0.750"}
    assert tips(box, ".box")[0] == {"arm": "0", "values": "6", **quartiles, "most": "1.000"}
    interval, point = dot.select_one(".interval"), dot.select_one("circle")
    assert length(point["cx"]) == pytest.approx((length(interval["x1"]) + length(interval["x2"])) / 2, abs=0.01)
    assert texts(table, "td") == ["2024", "1,234", "1.0e-05", "yes", "a=b", ""]


def test_names_stay_text_in_labels_tooltips_and_sql(warehouse):
    name, text = identifier(NASTY), literal(NASTY)
    about = {"study": NASTY, "question": NASTY, "title": NASTY, "view_name": NASTY, "x": NASTY, "facet": NASTY}
    declare_study(warehouse, (f"SELECT {text} AS {name}, {text} AS doc_id, 1 AS n", about | {"chart": "bar", "y": "n"}))
    page = report(warehouse)
    [subsets], [study] = figures(page, "Subsets"), figures(page, NASTY)
    assert texts(page, "h3, h5, .left span, .group-head .note") == [NASTY] * 5
    assert tips(study, "rect")[0][NASTY] == NASTY
    assert rows(warehouse, subsets.pre.text) == [(NASTY, 1)] and rows(warehouse, study.pre.text) == [(NASTY, NASTY, 1)]
    assert not page.select("img") and len(page.select("script")) == 1


def test_a_view_that_fails_or_asks_for_a_job_spoils_only_its_figure(corpus):
    declare_study(
        corpus,
        ("SELECT train('all_corpus') AS doc_id", {}),
        ("SELECT 'a' AS x, 'b' AS y", {"chart": "bar", "x": "x", "y": "y"}),
        ("SELECT 1 AS x", {"chart": "line", "x": "x", "y": "gone"}),
        ("SELECT 1 AS x", {"chart": "pie", "x": "x", "y": "x"}),
    )
    page = report(corpus)
    causes = ("starts a job only", "needs numbers in 'y'", "Unknown column 'gone'", "Unknown chart 'pie'")
    assert all(cause in warning for cause, warning in zip(causes, texts(page, ".warning"), strict=True))
    assert figures(page, "Subsets") and "all_corpus" in corpus._repr_html_()
    assert column(corpus, "SELECT run FROM runs") == []


def test_the_file_stays_under_ten_megabytes_and_says_what_it_left_out(warehouse):
    long = "SELECT " + ", ".join(f"repeat('<', 1000) AS c{i}" for i in range(4)) + " FROM range(400)"
    declare_study(warehouse, *[(long, {})] * 6)  # Each takes about 2 MB, once it is escaped.
    warehouse.sql(
        """CREATE OR REPLACE VIEW runs AS
        FROM meta.runs UNION ALL BY NAME
        SELECT 'r' || i AS run, 'glove' AS model, 'done' AS status, epoch_ms(i) AS started FROM range(5000) t(i)"""
    )
    path = warehouse.report(warehouse.path.with_name("large.html"))
    assert path.stat().st_size < 10_000_000
    html = path.read_text("utf-8")
    assert all(text in html for text in ("5 more figures", "first 300 rows", "first 800 rows", "<b>r4999 "))


@given(
    st.sampled_from(["line", "bar", "dot", "box"]),
    st.lists(st.tuples(st.integers(-5, 5), st.none() | st.floats() | st.integers()), min_size=1, max_size=6),
)
def test_any_numbers_are_drawn_inside_their_axes(kind, pairs):
    for plot in Chart(kind, "x", "y")([{"x": x, "y": y} for x, y in pairs]).content["panels"].values():
        marks = [mark for group in plot.marks if group.tag == "g" for mark in group.inside]
        assert marks
        for mark in marks:
            assert all(-0.1 <= length(mark.attributes.get(name, "0")) <= 100.1 for name in ("cx", "x", "x1", "x2"))
            assert -0.5 <= mark.attributes.get("cy", 0) <= plot.height + 0.5


def test_a_warehouse_and_its_runs_display_in_a_notebook(opened, warehouse):
    whole = BeautifulSoup(opened._repr_html_(), "lxml")
    assert {"specific_corpus", "240", "taxon-finder"} <= {cell.strip() for cell in texts(whole, "td")}
    assert "documents" in warehouse._repr_html_()
    with Snapshot(Folder(opened.path)) as snapshot:
        micro, traits, gone = (BeautifulSoup(run_html(snapshot, run), "lxml") for run in ("micro", "traits", NASTY))
    assert "dim=32" in texts(micro, "code") and len(micro.polyline["points"].split()) == 20
    assert "mean_auc" in traits.table.text and "source = 'demo'" in traits.text
    assert gone.b.text == NASTY
    assert not any(display.script for display in (whole, micro, traits, gone))


PROBE = """
const shown = (selector) => [...document.querySelectorAll(selector)].filter((found) => found.checkVisibility());
const seen = {}, bar = document.querySelector("rect"), picker = shown("select").find((found) => found.length > 1);
bar.dispatchEvent(new PointerEvent("pointermove", { bubbles: true }));
seen.tip = shown("#tip span").map((found) => found.textContent);
seen.narrowest = Math.min(...shown(".plot > svg").map((found) => found.getBoundingClientRect().width));
seen.overflow = document.documentElement.scrollWidth - innerWidth;
picker.selectedIndex = 1;
picker.dispatchEvent(new Event("change"));
seen.titles = shown("h4").map((found) => found.textContent);
document.title = JSON.stringify(seen);
"""


def test_a_browser_lays_out_the_charts_and_works_the_tooltips_and_pickers(written, tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    allowed = f"script-src 'sha256-{b64encode(sha256(PROBE.encode()).digest()).decode()}' "
    intruder = "<script>document.title = 'ran'</script>"  # The page's policy must refuse it.
    html = written.read_text("utf-8").replace("script-src ", allowed)
    (probed := tmp_path / "probed.html").write_text(f"{html}<script>{PROBE}</script>{intruder}", "utf-8")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    flags += "--disable-component-update --disable-sync --window-size=1280,900 --dump-dom"
    flags += " --no-sandbox" * (os.geteuid() == 0)
    command = [chromium, *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", probed.as_uri()]
    done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120)

    seen = json.loads(BeautifulSoup(done.stdout, "lxml").title.text)
    assert seen["tip"] == ["year", "2010", "text", "full text", "articles", "4"]
    assert seen["narrowest"] > 150 and seen["overflow"] <= 0
    assert "AUC by trait" in seen["titles"] and "Predictions with their evidence" not in seen["titles"]
