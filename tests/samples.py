"""Small files in NLM's formats, and ways to look at a warehouse."""

import io
import random
import subprocess
import sys
import tarfile

COMMAND = [sys.executable, "-m", "biowarehouse"]


def write(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def tar(files, mode="w:gz"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for name, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


def article(body="<p>Some text.</p>", *, meta="", after="", title="A title", kind="research-article", **ids):
    ids = ids or {"pmc": "1"}
    listed = "".join(f'<article-id pub-id-type="{k.replace("_", "-")}">{v}</article-id>' for k, v in ids.items())
    return (
        f'<article article-type="{kind}"><front><article-meta>{listed}'
        f"<title-group><article-title>{title}</article-title></title-group>{meta}</article-meta></front>"
        f"{'' if body is None else f'<body>{body}</body>'}{after}</article>"
    )


def citation(
    pmid, title="A title", *, version=1, mesh=(), inside="", beside="", data="", date="<Year>2020</Year>", **ids
):
    headings = "".join(
        f'<MeshHeading><DescriptorName UI="{ui.lstrip("*")}" MajorTopicYN="{"Y" if "*" in ui else "N"}">'
        f"{NAMES.get(ui.lstrip('*'), ui)}</DescriptorName></MeshHeading>"
        for ui in mesh
    )
    listed = "".join(f'<ArticleId IdType="{kind}">{value}</ArticleId>' for kind, value in ids.items())
    return (
        f'<PubmedArticle><MedlineCitation><PMID Version="{version}">{pmid}</PMID><Article><Journal><JournalIssue>'
        f"<PubDate>{date}</PubDate></JournalIssue><Title>A journal</Title></Journal>"
        f"<ArticleTitle>{title}</ArticleTitle>{inside}</Article><MeshHeadingList>{headings}</MeshHeadingList>"
        f"{beside}</MedlineCitation><PubmedData><ArticleIdList>{listed}</ArticleIdList>"
        f"{data}</PubmedData></PubmedArticle>"
    )


def deletion(*pmids):
    return "<DeleteCitation>" + "".join(f'<PMID Version="1">{pmid}</PMID>' for pmid in pmids) + "</DeleteCitation>"


def pubmed(*records):
    return '<?xml version="1.0"?>\n<PubmedArticleSet>\n' + "\n".join(records) + "\n</PubmedArticleSet>\n"


DESCRIPTORS = [
    ("D001419", "Bacteria", ["B03"], ["Eubacteria"]),
    ("D004725", "Endospore-Forming Bacteria", ["B03.300"], []),
    ("D001412", "Bacillus", ["B03.300.390", "B03.510.100"], []),
    ("D006094", "Gram-Positive Bacteria", ["B03.510"], []),
    ("D000069196", "Gastrointestinal Microbiome", ["G06.591"], ["Gut Flora"]),
    ("D008827", "Microbiological Phenomena", ["G06"], []),
    ("D010944", "Plants", ["B01.650"], []),
    ("D005260", "Female", [], []),
]
NAMES = {ui: name for ui, name, _, _ in DESCRIPTORS}


def mesh(descriptors=DESCRIPTORS):
    records = (
        f"<DescriptorRecord><DescriptorUI>{ui}</DescriptorUI><DescriptorName><String>{name}</String></DescriptorName>"
        "<SeeRelatedList><SeeRelatedDescriptor><DescriptorReferredTo><DescriptorUI>D999999</DescriptorUI>"
        "<DescriptorName><String>Another</String></DescriptorName></DescriptorReferredTo></SeeRelatedDescriptor>"
        f"</SeeRelatedList><TreeNumberList>{''.join(f'<TreeNumber>{n}</TreeNumber>' for n in numbers)}</TreeNumberList>"
        f"<ConceptList><Concept><TermList>{''.join(f'<Term><String>{t}</String></Term>' for t in terms)}</TermList>"
        "</Concept></ConceptList></DescriptorRecord>"
        for ui, name, numbers, terms in descriptors
    )
    return f"<DescriptorRecordSet>{''.join(records)}</DescriptorRecordSet>"


TOPICS = (
    ["sporulation", "endospores", "germination", "dormancy", "Spo0A", "starvation"],
    ["tumours", "p53", "IL-6", "metastasis", "apoptosis", "chemotherapy"],
)


def topical(pmids, sentences=12):
    """Abstracts that each keep to one of two topics. The odd ones are indexed under Bacillus."""
    records = []
    for pmid in pmids:
        rng, words = random.Random(pmid), TOPICS[1 - pmid % 2]
        text = " ".join(f"The {' '.join(rng.choices(words, k=6))} 12." for _ in range(sentences))
        abstract = f"<Abstract><AbstractText>{text}</AbstractText></Abstract>"
        records.append(citation(pmid, "", inside=abstract, mesh=["D001412"] if pmid % 2 else ["D005260"]))
    return pubmed(*records)


def rows(warehouse, query, *parameters):
    return warehouse.sql(query, parameters or None).fetchall()


def column(warehouse, query, *parameters):
    return [row[0] for row in rows(warehouse, query, *parameters)]


def contents(warehouse, tables=("articles", "documents", "passages", "sentences", "mesh_headings", "mesh_tree")):
    return {table: rows(warehouse, f"FROM {table} ORDER BY ALL") for table in tables}


def cli(warehouse, *arguments, status=0, **options):
    path = getattr(warehouse, "path", warehouse)
    done = subprocess.run([*COMMAND, "-w", path, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def python(script, *arguments, **options):
    """Start a script in a process of its own, with pipes to talk through."""
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, **options)
