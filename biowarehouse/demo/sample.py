"""Write the demo's files. MeSH, GO and taxonomy identifiers are real; every sentence, article and sample is invented.

The hierarchies are shortened, and the PMIDs and PMCIDs lie far above any that has been assigned.
"""

import csv
import random
from dataclasses import dataclass
from pathlib import Path

NOTICE = "Invented for the biowarehouse demo."

_FIRST_ID = 900_000_001
_N_ARTICLES = 240
_N_ANNOTATED = 60


@dataclass(frozen=True)
class _Topic:
    ui: str
    heading: str
    tree_number: str
    concept_id: str
    concept: str
    words: str


_TOPICS = (
    _Topic("D013171", "Spores, Bacterial", "A11.870.700", "GO:0043934", "sporulation",
           "endospores forespore Spo0A coat cortex dormancy starvation germination"),
    _Topic("D009586", "Nitrogen Fixation", "G06.625", "GO:0009399", "nitrogen fixation",
           "nitrogenase nifH nodules ammonia legumes diazotrophs molybdenum rhizobia"),
    _Topic("D018441", "Biofilms", "G06.120", "GO:0042710", "biofilm formation",
           "matrix adhesion catheters exopolysaccharide microcolonies dispersal pili autoinducers"),
    _Topic("D002633", "Chemotaxis", "G04.198.424", "GO:0006935", "chemotaxis",
           "flagella CheY tumbling attractants gradients swimming receptors motors"),
    _Topic("D010788", "Photosynthesis", "G02.111.669", "GO:0015979", "photosynthesis",
           "chlorophyll leaves light stomata Rubisco thylakoids canopy carbon"),
)  # fmt: skip
_GENERAL = (("D001419", "Bacteria", "B03"), ("D010944", "Plants", "B01.650"))
_MORE_DESCRIPTORS = (("D002477", "Cells", "A11"), ("D013170", "Spores", "A11.870"))
_SENTENCES = (
    "In {organism}, {concept} depended on {0} and {1}.",
    "We measured {0}, {1} and {2} during {concept}.",
    "Mutants without {0} showed little {concept}, and {1} was unchanged.",
    "Both {0} and {1} rose as {concept} began in {organism}.",
    "The link between {0} and {1} held for {organism} as well as for {2}.",
)
_TRAIT_PHRASES = {
    "sporulation": ("It forms no resting cells.", "It survives drought as endospores."),
    "motility": ("The cells are non-motile.", "The cells swim with flagella."),
    "thermophilic": ("It grows best in mild conditions.", "It thrives in hot springs and compost."),
}


# Reads in the samples soil, hot_spring and skin. A lineage may stop at its genus, as those of 16S reads do.
_PROFILE = {
    "p__Firmicutes; g__Bacillus; s__Bacillus_subtilis": (310, 20, 10),
    "p__Firmicutes; g__Bacillus; s__Bacillus_cereus": (90, 0, 0),
    "p__Firmicutes; g__Clostridium; s__uncultured_bacterium": (120, 0, 0),
    "p__Firmicutes; g__Geobacillus": (10, 260, 0),
    "p__Firmicutes; g__Staphylococcus; s__Staphylococcus_epidermidis": (0, 0, 720),
    "p__Firmicutes; g__Streptococcus": (0, 0, 160),
    "p__Proteobacteria; g__Pseudomonas": (280, 10, 60),
    "p__Deinococcus-Thermus; g__Thermus; s__Thermus_aquaticus": (0, 590, 0),
    "p__Proteobacteria; g__uncultured": (140, 80, 20),
}


def write_sample(folder: Path) -> None:
    rng = random.Random(1)
    with Path(__file__).with_name("species.tsv").open(encoding="utf-8") as file:
        species = list(csv.DictReader(file, delimiter="\t"))
    files = _mesh() | _ontology() | _taxonomy(species) | _species_texts(species, rng) | _profile()
    files |= _literature([row["species"] for row in species], rng)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def _paragraph(topic: _Topic, organism: str, rng: random.Random) -> str:
    templates = rng.sample(_SENTENCES, 4)
    return " ".join(
        t.format(*rng.sample(topic.words.split(), 3), organism=organism, concept=topic.concept) for t in templates
    )


def _literature(species: list[str], rng: random.Random) -> dict[str, str]:
    files, citations, annotated = {}, [], []
    for number in range(_N_ARTICLES):
        key, topic = _FIRST_ID + number, _TOPICS[number % len(_TOPICS)]
        is_plant = topic is _TOPICS[-1]
        organism = "rice" if is_plant else rng.choice(species)
        title, abstract = f"An invented study of {topic.concept} in {organism}", _paragraph(topic, organism, rng)
        sections = "".join(
            f"<sec><title>{name}</title><p>{_paragraph(topic, organism, rng)}</p>"
            f"<p>{_paragraph(topic, organism, rng)}</p></sec>"
            for name in ("Introduction", "Results", "Discussion")
        )
        files[f"pmc/PMC{key}.xml"] = (
            f'<article article-type="research-article"><front><article-meta><article-id pub-id-type="pmcid">PMC{key}'
            f"</article-id><title-group><article-title>{title}</article-title></title-group><permissions>"
            f"<copyright-statement>{NOTICE}</copyright-statement></permissions><abstract><p>{abstract}</p></abstract>"
            f"</article-meta></front><body>{sections}</body></article>"
        )
        headings = "".join(
            f'<MeshHeading><DescriptorName UI="{ui}" MajorTopicYN="{major}">{name}</DescriptorName></MeshHeading>'
            for ui, name, major in ((topic.ui, topic.heading, "Y"), (*_GENERAL[is_plant][:2], "N"))
        )
        year = 2010 + int(12 * (number / _N_ARTICLES) ** 0.6)
        citations.append(
            f"<PubmedArticle><MedlineCitation><PMID>{key}</PMID><Article><Journal><JournalIssue><PubDate><Year>"
            f"{year}</Year></PubDate></JournalIssue><Title>Journal of Invented Results</Title></Journal>"
            f"<ArticleTitle>{title}</ArticleTitle><Abstract><CopyrightInformation>{NOTICE}</CopyrightInformation>"
            f"</Abstract></Article><MeshHeadingList>{headings}</MeshHeadingList></MedlineCitation><PubmedData>"
            f'<ArticleIdList><ArticleId IdType="pmc">PMC{key}</ArticleId></ArticleIdList></PubmedData></PubmedArticle>'
        )
        if number < _N_ANNOTATED:
            text = f"{title} {abstract}"
            starts = [at for at in range(len(text)) if text.startswith(topic.concept, at)]
            lines = [
                f"{key}\t{at}\t{at + len(topic.concept)}\t{topic.concept}\tGO\t{topic.concept_id}" for at in starts
            ]
            annotated.append("\n".join([f"{key}|t|{title}", f"{key}|a|{abstract}", *lines]))
    pubmed = "<PubmedArticleSet>\n" + "\n".join(citations) + "\n</PubmedArticleSet>\n"
    return files | {"pubmed.xml": pubmed, "demo_gold.txt": "\n\n".join(annotated) + "\n"}


def _profile() -> dict[str, str]:
    reads = {f"d__Bacteria; {lineage}": counts for lineage, counts in _PROFILE.items()} | {"Unassigned": (50, 40, 30)}
    rows = ["\t".join([lineage, *map(str, counts)]) for lineage, counts in reads.items()]
    return {"survey.tsv": "\n".join([f"# {NOTICE}", "clade_name\tsoil\thot_spring\tskin", *rows]) + "\n"}


def _mesh() -> dict[str, str]:
    descriptors = [*_GENERAL, *_MORE_DESCRIPTORS, *((t.ui, t.heading, t.tree_number) for t in _TOPICS)]
    return {"mtrees2017.txt": "".join(f"{number}\t{ui}\t{name}\n" for ui, name, number in descriptors)}


def _ontology() -> dict[str, str]:
    terms = [f"id: {topic.concept_id}\nname: {topic.concept}\nis_a: GO:0008150" for topic in _TOPICS]
    stanzas = "".join(f"\n[Term]\n{term}\n" for term in ["id: GO:0008150\nname: biological_process", *terms])
    return {"go-excerpt.obo": f"format-version: 1.2\ndefault-namespace: biological_process\n{stanzas}"}


def _taxonomy(species: list[dict[str, str]]) -> dict[str, str]:
    nodes = {"1": ("1", "no rank", "root"), "2": ("1", "domain", "Bacteria")}
    for row in species:
        nodes[row["phylum_id"]] = ("2", "phylum", row["phylum"])
        nodes[row["genus_id"]] = (row["phylum_id"], "genus", row["species"].split()[0])
        nodes[row["tax_id"]] = (row["genus_id"], "species", row["species"])
    return {
        "taxdump/nodes.dmp": "".join(f"{key}\t|\t{parent}\t|\t{rank}\t|\n" for key, (parent, rank, _) in nodes.items()),
        "taxdump/names.dmp": "".join(
            f"{key}\t|\t{node[2]}\t|\t\t|\tscientific name\t|\n" for key, node in nodes.items()
        ),
    }


def _species_texts(species: list[dict[str, str]], rng: random.Random) -> dict[str, str]:
    """Every eighth species goes without labels, so that there is something to predict."""
    files, labels = {}, ["tax_id,trait,value,origin"]
    for number, row in enumerate(species):
        phrases = [phrases[int(row[trait])] for trait, phrases in _TRAIT_PHRASES.items() if rng.random() < 0.85]
        text = " ".join([f"{row['species']} is a bacterium.", *phrases, NOTICE])
        files[f"demo/{row['species']} ({row['tax_id']}).txt"] = text
        labels += [f"{row['tax_id']},{trait},{row[trait]},demo" for trait in _TRAIT_PHRASES if number % 8 != 1]
    return files | {"demo_labels.csv": "\n".join(labels) + "\n"}
