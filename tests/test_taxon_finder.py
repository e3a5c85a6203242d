"""`taxon-finder` on a small taxonomy that has homonyms, viruses, strains and common names."""

import csv
import io
import re
import shutil

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biowarehouse import Warehouse
from biowarehouse.errors import EmptySubsetError
from biowarehouse.models.taxa.arrays import document, finder
from tests.samples import column, rows, tar, write
from tests.test_species_inputs import dump

pytestmark = pytest.mark.xdist_group("taxon-finder")

# Indentation gives the tree. After the bar come other names, each with a letter for its class.
TREE = """
2 superkingdom Bacteria
 1386 genus Bacillus
  1423 species Bacillus subtilis
 561 genus Escherichia
  562 species Escherichia coli | c E. coli
   83334 no_rank Escherichia coli O157:H7
   511145 no_rank Escherichia coli str. K-12 substr. MG1655
 590 genus Salmonella
  28901 species Salmonella enterica
   90371 no_rank Salmonella enterica subsp. enterica serovar Typhimurium
 1279 genus Staphylococcus
  1280 species Staphylococcus aureus
   46170 subspecies Staphylococcus aureus subsp. aureus
  1292 species Staphylococcus warneri
 40323 genus Stenotrophomonas
  40324 species Stenotrophomonas maltophilia | s Pseudomonas betle
 338 genus Xanthomonas
  347 species Xanthomonas oryzae
   64187 no_rank Xanthomonas oryzae pv. oryzae
 583 genus Proteus
  584 species Proteus mirabilis
 34019 genus Candidatus Liberibacter
  34021 species Candidatus Liberibacter asiaticus
 1142 genus Synechocystis
  1148 species Synechocystis sp. PCC 6803
 1654 genus Actinomyces
  1660 species Schaalia odontolytica
   411466 no_rank Schaalia odontolytica ATCC 17982 | s Actinomyces odontolyticus ATCC 17982
2759 superkingdom Eukaryota
 55087 genus Bacillus
  7032 species Bacillus rossius
 210425 genus Proteus
  221568 species Proteus anguinus | c olm
 5758 genus Entamoeba
  5759 species Entamoeba histolytica
  110766 species Entamoeba coli
 7158 genus Aedes
  7159 species Aedes aegypti | c yellow fever mosquito
 9605 genus Homo | c humans
  9606 species Homo sapiens | c human
 9822 genus Sus
  9823 species Sus scrofa | c pigs
 10088 genus Mus | c mice
  10090 species Mus musculus | c house mouse
 4527 genus Oryza
  4530 species Oryza sativa | c rice
 4587 genus Zizania | c wild rice
 3932 genus Eucalyptus
  87669 species Eucalyptus intertexta | c red box
 8028 genus Salmo
  8032 species Salmo trutta | c river trout
  33515 species Salmo marmoratus | c marble trout
 3660 genus Cucurbita
  3663 species Cucurbita pepo | c marrow
 6754 genus Cancer
  6755 species Cancer pagurus
10239 superkingdom Viruses
 12721 species Human immunodeficiency virus
 11676 species Human immunodeficiency virus 1 | a HIV-1
 10266 species Sheeppox virus
 11152 species Turkey coronavirus
 46221 species Porcine circovirus | a PCV
 10665 species Escherichia virus T4 | s Bacteriophage T4
 10535 species unidentified adenovirus | s Adenovirus
"""
CLASSES = {"s": "synonym", "c": "genbank common name", "a": "acronym"}

# Each mention is in braces, with its tax id and, unless it is a species, its rank.
CASES = """
{Humans|9606} and {mice|10090} eat {rice|4530}, but Rice University's {murine|10090} bone marrow does not.
A red box marks wild rice and wild-type {rice|4530}.
The rice weevil, a cancer and Cancer Research are no organisms here, nor is an adenovirus.
{Yellow fever mosquitoes|7159} are {Aedes (Stegomyia) aegypti|7159}, or {Ae. aegypti|7159}.
We caught {speckled lake trout|8032} ({Salmo trutta|8032}). One {speckled lake trout|8032} escaped.
Eggs of {Bacillus|55087|genus} hatch late. The stick insect {Bacillus rossius|7032} needs no males.
Spores of {Bacillus|1386|genus} survive, as {Proteus|583|genus} does not.
The {olm|221568}, {Proteus anguinus|221568}, is blind. {Proteus|210425|genus} can fast.
{E. coli|562} and {S. aureus|1280} grew, and so did {S. warneri|1292}. U.S. citizens took vitamin E daily.
{Entamoeba histolytica|5759} was seen. {E. coli|562} {O157:H7|83334|strain} was cultured.
Cysts of {Entamoeba histolytica|5759} and {E. coli|110766} were seen.
{Entamoeba histolytica|5759} was fed on {E. coli|}.
{Turkey coronavirus|11152} reached Turkey.
{Pterolestes mirabilis|} eats grain. We reared {P. mirabilis|}.
Leaves of {P. betle|} are chewed.
{Staphylococcus aureus|1280}-induced and anti-{Escherichia  coli|562} sera, from {ESCHERICHIA COLI|562} or {E.coli|562}.
{Staphylococcus aureus subsp. aureus|46170|subspecies} and other {staphylococci|1279|genus} are cocci.
{Salmonella enterica|28901} serovar {Typhimurium|90371|strain} is {S. Typhimurium|90371}.
'{Candidatus Liberibacter asiaticus|34021}' is '{Ca. L. asiaticus|34021}'.
{Escherichia colli|} differs from {Bacillus subtillis|1423} and {Escherichiacoli|562}.
{Actinomyces odontolyticus|1660} has moved.
{HIV-1|11676}-infected and {HIV1|11676} cells, {sheep poxvirus|10266}, and {bacteriophage T4|10665}.
{Porcine circovirus|46221} ({PCV|46221}) spreads. {PCV|46221} is small.
{Porcine circovirus|46221} lowers the packed cell volume (PCV). PCV recovers.
{Lake Tana reovirus|} ({LTRV|}) is new. {LTRV|} is round.
Enterohaemorrhagic {Escherichia coli|562} ({EHEC|562}) and resistant {Staphylococcus aureus|1280} ({RSA|1280}).
{Staphylococcus aureus|1280} ({MRSA|1280}) infects {pigs|9823}, and {MRSA|1280} spreads. Vitamin D. major effects.
'{Candidatus Liberibacter asiaticus|34021}' ({CLas|34021}) and {P .mirabilis|584} are rods.
{Xanthomonas oryzae|347} pv. {oryzae|64187|strain} ({Xoo|64187|strain}) strain list. {Xoo|64187|strain} grew.
Strains {A12|1423|strain} and {B13|1423|strain} of {Bacillus subtilis|1423}, and {ATCC 17982|411466|strain}.
{Escherichia coli|562} {BL21(DE3)|562|strain} and {JM109|562|strain} lack {Escherichia coli|562} HopZ1a.
To study the strain tlr2, we had to isolate Capn2 cells.
Oil of {Oryza sativa|4530} (OOS) is no organism.
Strain {WSC-6T|1423|strain} is red. {Bacillus subtilis|1423} {WSC-6T|1423|strain} (={DSM 123T|1423|strain}) too.
{Escherichia coli|562} {MG1655|511145|strain} has the {Escherichia coli|562} T7 promoter. {MG1655|511145|strain} grew.
{Synechocystis|1142|genus} sp. strain {PCC6803|1148|strain} is green. Strain construction was slow.
{Novibacillus fontis|} gen. nov., sp. nov., is hot. {N. fontis|} has the type strain {AB-12||strain}(T).
{Bacillus|1386|genus} spores, {Salmonella|590|genus} bacteremia and the Lamina propria are no binomials.
""".strip().splitlines()
MARKED = re.compile(r"\{(.*?)\|(\d*)(?:\|(\w+))?\}")


def taxdump():
    nodes, names, path = [(1, 1, "no rank")], [(1, "root", "", "scientific name")], [1]
    for line in TREE.strip("\n").splitlines():
        (tax_id, rank, name), *others = (part.split(maxsplit=2 - bool(at)) for at, part in enumerate(line.split(" | ")))
        path[len(line) - len(line.lstrip()) + 1 :] = [tax_id]
        nodes.append((tax_id, path[-2], rank.replace("_", " ")))
        names += [(tax_id, name, "", "scientific name"), *((tax_id, other, "", CLASSES[key]) for key, other in others)]
    return tar({"nodes.dmp": dump(*nodes), "names.dmp": dump(*names), "merged.dmp": dump((662101, 562))})


def as_csv(texts):
    file = io.StringIO()
    csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
    return file.getvalue()


@pytest.fixture(scope="module")
def taxa(tmp_path_factory, blank):
    folder = tmp_path_factory.mktemp("taxa")
    with Warehouse(shutil.copytree(blank, folder / "warehouse"), progress=False) as opened:
        opened.ingest(write(folder, "taxdump.tar.gz", taxdump()))
        yield opened


def find(warehouse, name, texts):
    warehouse.ingest(write(warehouse.path.parent, f"{name}.csv", as_csv(texts)), "documents")
    return warehouse.train(name, "taxon-finder", name=f"in_{name}", most_passages=0)


def test_each_case_has_the_mentions_that_it_marks(taxa):
    run = find(taxa, "cases", [MARKED.sub(r"\1", case) for case in CASES])
    query = """SELECT split_part(doc_id, ':', 2)::INT, start_char, end_char, tax_id, rank
        FROM taxon_mentions WHERE run = ? ORDER BY 1, 2 DESC"""
    marked = [MARKED.sub(r"\1", case) for case in CASES]
    for number, start, end, tax_id, rank in rows(taxa, query, run):
        text = marked[number]
        mark = f"{{{text[start:end]}|{tax_id or ''}{f'|{rank}' * (rank != 'species')}}}"
        marked[number] = text[:start] + mark + text[end:]
    assert [text for text in marked if text not in CASES] == []

    query = "SELECT DISTINCT unlisted_name FROM taxon_mentions WHERE run = ? AND text IN ('N. fontis', 'AB-12')"
    assert column(taxa, query, run) == ["Novibacillus fontis"]


def test_the_corpus_settles_an_abbreviation_that_its_document_leaves_open(taxa):
    texts = ["P. mirabilis or P. anguinus, and P. betle.", "Proteus anguinus, Piper betle and P. betle."]
    trained = find(taxa, "open_names", texts)
    query = """SELECT text, tax_id, unlisted_name FROM taxon_mentions
        WHERE run = ? AND doc_id LIKE '%:0' ORDER BY start_char"""
    expected = [("P. mirabilis", 584, None), ("P. anguinus", 221568, None), ("P. betle", None, "Piper betle")]
    assert rows(taxa, query, trained) == expected

    rival = find(taxa, "rival", ["Piper nigrum, P. nigrum and P. anguinus.", texts[1]])
    assert rows(taxa, query, rival)[2] == ("P. anguinus", None, "P. anguinus")

    alone = find(taxa, "alone", texts[:1])
    assert rows(taxa, query, alone)[1:] == [("P. anguinus", None, "P. anguinus"), ("P. betle", None, "P. betle")]
    assert rows(taxa, query, taxa.predict(trained, "alone")) == expected


def test_a_host_that_is_named_in_passing_gets_no_text_and_takes_no_sentence(taxa):
    text = "Escherichia coli infects mice. It swims."
    taxa.ingest(write(taxa.path.parent, "hosts.csv", as_csv([text])), "documents")
    run = taxa.train("hosts", "taxon-finder")
    assert rows(taxa, "SELECT tax_id, document_text(doc_id) FROM species_texts WHERE source = ?", run) == [(562, text)]


def test_a_long_checklist_gives_what_its_scans_would(taxa, monkeypatch):
    texts = [" ".join(MARKED.sub(r"\1", case) for case in CASES)]
    scanned = find(taxa, "scanned", texts)
    monkeypatch.setattr(document, "_MAX_SCANS", 0)
    monkeypatch.setattr(document, "_LONG_TEXT", 0)
    query = "SELECT * EXCLUDE (run, doc_id) FROM taxon_mentions WHERE run = ? ORDER BY start_char"
    assert rows(taxa, query, find(taxa, "indexed", texts)) == rows(taxa, query, scanned) != []


@pytest.fixture(scope="module")
def lexicon_file(taxa):
    (path,) = column(taxa, "SELECT path FROM meta.parts WHERE table_name = 'taxon_lexicon'")
    return taxa.path / path


PIECES = sorted({piece for case in CASES for piece in re.findall(r"\w+\.?|\W", MARKED.sub(r"\1", case))})
PHRASES = [match[1] for case in CASES for match in MARKED.finditer(case)]
TEXTS = st.lists(
    st.sampled_from([*PIECES, "😀", "é"]) | st.sampled_from(PHRASES) | st.just(" "), min_size=1, max_size=40
)


@given(st.lists(TEXTS.map("".join), min_size=1, max_size=12))
def test_mentions_quote_their_passages_and_never_overlap(lexicon_file, texts):
    starts = [sum(len(text) + 2 for text in texts[at // 3 * 3 : at]) for at in range(len(texts))]
    columns = {"record": [at // 3 for at in range(len(texts))], "passage": list(range(len(texts)))}
    columns |= {"doc_id": list(map(str, columns["record"])), "start_char": starts, "text": texts}
    batch = pa.table(columns | {"first_sentence": columns["passage"], "sentence_starts": [[0]] * len(texts)})
    previous = ("", 0)
    for row in finder.find_in_batch(lexicon_file, batch).to_pylist():
        start = starts[row["passage"]]
        assert texts[row["passage"]][row["start_char"] - start : row["end_char"] - start] == row["text"] != ""
        assert row["sentence"] == row["passage"] and previous <= (row["doc_id"], row["start_char"])
        previous = (row["doc_id"], row["end_char"])


def test_a_run_is_scored_by_span_and_by_taxon_with_its_errors_as_rows(taxa):
    text = "Escherichia coli, Bacillus subtilis, wild mice, yeast, rice and Salmonella."
    gold = [("Species", "Escherichia coli", 662101), ("Species", "Bacillus subtilis", 1396)]
    gold += [("Species", "wild mice", 10090), ("Species", "yeast", None), ("Genus", "Salmonella", 590)]
    lines = []
    for number, (kind, name, tax_id) in enumerate(gold, 1):
        lines.append(f"T{number}\t{kind} {text.index(name)} {text.index(name) + len(name)}\t{name}")
        lines += [f"N{number}\tReference T{number} Taxonomy:{tax_id}\t{name}"] * bool(tax_id)
    (folder := taxa.path.parent / "gold").mkdir()
    write(folder, "1.txt", text)
    write(folder, "1.ann", "\n".join(lines))
    taxa.ingest(folder, name="gold")
    run = taxa.train("gold", "taxon-finder", most_passages=0)
    taxa.evaluate(run)

    figures = dict(rows(taxa, "SELECT metric, value FROM metrics WHERE run = ?", run))
    wanted = {"species_n_gold": 4, "species_span_f1": 0.5, "species_taxon_recall": 0.5, "genus_taxon_f1": 1}
    assert {metric: figures[metric] for metric in wanted} == wanted
    assert not any(metric.startswith("strain") for metric in figures)
    query = "SELECT error, gold_text, predicted_concept_id, context FROM mention_errors WHERE run = ? ORDER BY error"
    assert rows(taxa, query, run) == [
        ("missed", "yeast", None, text),
        ("spurious", None, "NCBITaxon:4530", text),
        ("wrong concept", "Bacillus subtilis", "NCBITaxon:1423", text),
        ("wrong span", "wild mice", "NCBITaxon:10090", text),
    ]
    taxa.export(run, exported := folder.parent / "found.pubtator")
    assert "\t0\t16\tEscherichia coli\tSpecies\tNCBITaxon:562\n" in exported.read_text()
    with pytest.raises(EmptySubsetError, match="annotates no species"):
        taxa.evaluate(find(taxa, "unannotated", ["Escherichia coli"]))
