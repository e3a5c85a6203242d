import pytest

from biowarehouse import IngestError
from tests.samples import article, column, rows

MATH = "<mml:math><mml:mi>x</mml:mi><mml:mo>=</mml:mo><mml:mn>2</mml:mn></mml:math>"
TEX = r"<tex-math>\documentclass{minimal}\begin{document}$x=2$\end{document}</tex-math>"


def ref(text):
    return f'<xref ref-type="bibr" rid="b1">{text}</xref>'


PROSE = [
    ("H<sub>2</sub>O and <italic>E. coli</italic>-like cells", "H2O and E. coli-like cells"),
    ("<italic>Bacillus</italic> <italic>subtilis</italic>", "Bacillus subtilis"),
    ("10<sup>6</sup> cells at 10<sup>−3</sup> per m<sup>2</sup>", "10^6 cells at 10^−3 per m^2"),
    ("Ca<sup>2+</sup>, CD4<sup>+</sup>, <sup>13</sup>C, 2<sup>nd</sup>", "Ca2+, CD4+, 13C, 2nd"),
    (f"in spores{ref(12)} and cells<sup>{ref(1)},{ref(2)}</sup>.", "in spores and cells."),
    (f"as shown [{ref(1)}–{ref(3)}], [{ref(7)}], it grew", "as shown, it grew"),
    (f"it grew ([{ref(1)}]; Fig. 5) twice ([{ref(2)}]).", "it grew (Fig. 5) twice."),
    (f"It grew.{ref('<sup>4</sup>')} It died.<sup>5,6</sup> It rose.", "It grew. It died. It rose."),
    (f"it grew (see {ref('Lee, 2010')}; {ref('Kim et al., 2011')}).", "it grew."),
    (f"it grew (Fig. 2; van Dijk and Lee, {ref(2010)}; Kim et al., {ref('2011a')},b).", "it grew (Fig. 2)."),
    (f"{ref('Tsai et al. (2014)')} saw spores", "Tsai et al. saw spores"),
    ('as <xref ref-type="fig">Figure 1</xref> shows', "as Figure 1 shows"),
    (f"so <inline-formula><alternatives>{MATH}{TEX}</alternatives></inline-formula> holds", "so holds"),
    (f"so <disp-formula><label>(1)</label>{TEX}</disp-formula> holds", "so holds"),
    ("<inline-formula><mml:math><mml:mi>β</mml:mi></mml:math></inline-formula>-actin", "β-actin"),
    ("a note<fn><p>Left out.</p></fn>, then", "a note, then"),
    ("&alpha;&nbsp;&lt; 5&percnt; &bgr; &#x3b3; <![CDATA[<b> &bgr;]]>", "α < 5% β γ <b> &bgr;"),
    ("P&amp;lt;0.05&amp;nbsp;in Ob&amp;#353;ov&amp;amp;#xE1; (H&amp;E; R&amp;D)", "P<0.05 in Obšová (H&E; R&D)"),
    ("one\n\t two<!-- not this --> three<?pi nor this?>", "one two three"),
]


def test_inline_markup_is_read_through_and_citations_and_formulas_are_left_out(warehouse, load):
    load({"a.xml": article("".join(f"<p>{markup}</p>" for markup, _ in PROSE))})
    assert column(warehouse, "SELECT text FROM passages WHERE passage > 0 ORDER BY passage") == [t for _, t in PROSE]


def test_each_paragraph_and_caption_comes_once_in_order_without_tables_or_references(warehouse, load):
    body = """<p>Loose.</p>
        <sec><label>2</label><title>2. Materials and Methods</title><sec><title>Results of a pilot</title>
            <p>Before: <list><list-item><label>a</label><p>Item.</p></list-item></list> after.</p>
            <p>Split <fig><label>Fig 1</label><caption><title>Figure.</title><p>Legend.</p></caption></fig>sentence.</p>
            <table-wrap><caption><p>Table.</p></caption><table><tr><td><p>Cell</p></td></tr></table>
                <table-wrap-foot><p>Foot</p></table-wrap-foot></table-wrap></sec></sec>
        <sec sec-type="results"><title>What we saw</title><p>Seen.</p></sec>
        <sec><title>References</title><ref-list><ref><mixed-citation>Cited</mixed-citation></ref></ref-list></sec>"""
    after = (
        "<back><ack><p>Thanks</p></ack></back><floats-group><fig><caption><p>Float.</p></caption></fig></floats-group>"
    )
    load({"a.xml": article(body, after=after)})
    assert rows(warehouse, "SELECT kind, section, section_type, text FROM passages ORDER BY passage") == [
        ("title", None, "title", "A title"),
        ("paragraph", None, "other", "Loose."),
        ("heading", "2. Materials and Methods", "methods", "2. Materials and Methods"),
        *(
            (kind, "Results of a pilot", "methods", text)
            for kind, text in [
                ("heading", "Results of a pilot"),
                *(("paragraph", text) for text in ("Before:", "Item.", "after.", "Split sentence.")),
                *(("caption", text) for text in ("Figure.", "Legend.", "Table.")),
            ]
        ),
        ("heading", "What we saw", "results", "What we saw"),
        ("paragraph", "What we saw", "results", "Seen."),
        ("caption", None, "other", "Float."),
    ]


def test_sub_articles_and_responses_are_not_the_main_article(warehouse, load):
    author = '<contrib-group><contrib contrib-type="{}"><name><surname>{}</surname></name></contrib></contrib-group>'
    review = article("<p>A review.</p>", meta=author.format("author", "Reviewer"), doi="10.1/review")
    inner = review.removesuffix("</article>").partition(">")[2]
    after = f"<sub-article>{inner}</sub-article><response>{inner}</response>"
    load({"a.xml": article(meta=author.format("author", "Writer") + author.format("editor", "Editor"), after=after)})
    assert rows(warehouse, "SELECT doc_id, doi, authors FROM articles") == [("pmc:PMC1", None, ["Writer"])]
    assert column(warehouse, "SELECT document_text('pmc:PMC1')") == ["A title\n\nSome text."]


def test_metadata(warehouse, load):
    meta = """<contrib-group><contrib contrib-type="author"><name><surname>Ng</surname><given-names>A B</given-names>
        </name></contrib><contrib contrib-type="author"><collab>The Spore Group<contrib-group><contrib><name>
        <surname>Member</surname></name></contrib></contrib-group></collab></contrib></contrib-group>
        <pub-date pub-type="pmc-release"><day>1</day><month>1</month><year>2019</year></pub-date>
        <pub-date pub-type="ppub"><day>15</day><month>2</month><year>2017</year></pub-date>
        <pub-date pub-type="epub"><month>12</month><year>2016</year></pub-date>
        <permissions><license xlink:href="https://creativecommons.org/licenses/by-nc/4.0/"/></permissions>
        <abstract abstract-type="teaser"><p>Teaser.</p></abstract>
        <abstract><sec><title>Aim</title><p>First.</p></sec><sec><title>End:</title><p>Last.</p></sec></abstract>
        <kwd-group><kwd><italic>B. subtilis</italic></kwd><kwd>spores</kwd></kwd-group>"""
    load({"a.xml": article(meta=meta, pmc="5", doi="https://doi.org/10.1/ABC")})
    query = (
        "SELECT pmid, doi, authors, year, published, license, abstract, other_abstracts, keywords, publication_types"
    )
    assert rows(warehouse, f"{query} FROM articles") == [
        (
            *(None, "10.1/abc", ["Ng, A B", "The Spore Group"], 2016, "2016-12", "CC BY-NC"),
            *("Aim: First.\nEnd: Last.", ["Teaser."], ["B. subtilis", "spores"], ["research-article"]),
        )
    ]


def test_spellings_and_versions_of_a_pmcid_are_one_article(warehouse, load):
    load(
        {
            "new.xml": article("<p>New.</p>", pmcid="PMC7", pmcid_ver="PMC7.2"),
            "old.xml": article("<p>Old, and rather longer.</p>", pmc="7"),
            "PMC7.1.xml": article("<p>Named by its file.</p>", publisher_id="x"),
        }
    )
    assert rows(warehouse, "SELECT doc_id, document_text(doc_id) FROM articles") == [("pmc:PMC7", "A title\n\nNew.")]


def test_no_body_means_no_full_text(warehouse, load):
    load({"a.xml": article(None), "b.xml": article(pmc="2")})
    assert column(warehouse, "SELECT has_full_text FROM articles ORDER BY doc_id") == [False, True]


def test_wrappers_namespaces_and_encodings(warehouse, load):
    namespaced = article(pmc="3").replace("<article ", '<article xmlns="https://jats.nlm.nih.gov/ns/archiving/1.3/" ')
    latin = '<?xml version="1.0" encoding="ISO-8859-1"?>' + article(title="Café", pmc="5")
    load(
        {
            "set.xml": f"<pmc-articleset>{article()}<!-- <article> -->{article(pmc='2')}</pmc-articleset>",
            "oai.xml": f"<OAI-PMH><record><metadata>{namespaced}</metadata></record></OAI-PMH>",
            "prefixed.xml": article(pmc="4").replace("<", "<ns0:").replace("<ns0:/", "</ns0:"),
            "latin.xml": latin.encode("latin-1"),
            "windows.xml": article(title="Café", pmc="6").encode("utf-16"),
        }
    )
    assert column(warehouse, "SELECT title FROM articles ORDER BY doc_id") == ["A title"] * 4 + ["Café"] * 2


def test_entities_are_never_fetched_and_never_multiply(warehouse, load, tmp_path):
    (tmp_path / "secret").write_text("hidden")
    laughs = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 10))
    doctype = f'<!DOCTYPE article [<!ENTITY own "B. cereus"><!ENTITY far SYSTEM "file://{tmp_path}/secret">{laughs}]>'
    load({"a.xml": doctype + article("<p>&own; &far; &e9;</p>")})
    assert column(warehouse, "SELECT text FROM passages WHERE passage = 1") == ["B. cereus &far; " + "&e8;" * 10]


def test_deep_nesting_is_refused(load):
    with pytest.raises(IngestError, match=r"deep\.xml: line 1: elements nest"):
        load({"deep.xml": article("<sec>" * 200_000 + "</sec>" * 200_000)})


def test_a_notice_flags_the_paper_and_not_itself(warehouse, load):
    link = '<related-article related-article-type="retracted-article" xlink:href="info:doi/10.1/bad"/>'
    load(
        {
            "notice.xml": article(title="Retracted: A title", kind="retraction", meta=link),
            "paper.xml": article(pmc="2", doi="10.1/BAD"),
            "stamped.xml": article(pmc="3", title="RETRACTED ARTICLE: A title"),
        }
    )
    assert column(warehouse, "SELECT doc_id FROM all_corpus") == ["pmc:PMC1"]


def test_authors_in_every_markup(warehouse, load):
    names = {
        "<name-alternatives><name><surname>王</surname></name><name><surname>Wang</surname><given-names>L</given-names>"
        "</name></name-alternatives>": "Wang, L",
        "<string-name>B <surname>Beta</surname></string-name>": "B Beta",
        "<name><given-names>Gamma</given-names></name>": "Gamma",
        "<collab-wrap><collab-name>Spore Network</collab-name><xref>1</xref></collab-wrap>": "Spore Network",
        "<collab>The <italic>Soil</italic> Staff<contrib-group><contrib><string-name>Member</string-name></contrib>"
        "</contrib-group></collab>": "The Soil Staff",
        "<name/><string-name>E Epsilon</string-name>": "E Epsilon",
        "<anonymous/>": "Anonymous",
    }
    others = '<contrib contrib-type="editor"><collab>No</collab></contrib></contrib-group><contrib-group>'
    others += '<contrib contrib-type="Author"><collab>Last</collab></contrib>'
    listed = "".join(f"<contrib>{name}</contrib>" for name in names)
    load({"a.xml": article(meta=f'<contrib-group content-type="authors">{listed}{others}</contrib-group>')})
    assert column(warehouse, "SELECT authors FROM articles") == [[*names.values(), "Last"]]


def test_placeholders_are_neither_title_nor_abstract(warehouse, load):
    translated = (
        "</article-title><trans-title-group><trans-title>Sporen</trans-title></trans-title-group><article-title>"
    )
    load({"a.xml": article(title=f"[Not Available]{translated}", meta="<abstract><p>No abstract.</p></abstract>")})
    assert rows(warehouse, "SELECT title, abstract FROM articles") == [("Sporen", None)]
