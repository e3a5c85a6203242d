"""Large inputs for benchmarks.scale: the shared articles and PubMed records, repeated under new identifiers."""

import io
import random
import re
import tarfile
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from isal import igzip

from benchmarks.measure import DATA

RECORDS_A_FILE = 33_334
BASELINE_FILES, UPDATE_FILES = 5, 1  # For each copy of the shared articles.

_RECORD = re.compile(rb"<PubmedArticle>.*?</PubmedArticle>", re.DOTALL)
_OWN_PMID = re.compile(rb"<PMID[^>]*>\d+")
_RECORD_IDS = re.compile(rb'(IdType="doi"[^>]*>[^<]*)|(IdType="pmc">PMC)\d+')
_ARTICLE_IDS = re.compile(rb'(<article-id pub-id-type="(pm[\w-]*|doi)"[^>]*>)([^<]*)')
_GAP = b"\0"  # Where a record's new PMID goes. XML cannot hold it.


class Inputs(NamedTuple):
    packages: list[Path]
    pubmed: list[Path]
    one_more: Path  # The next update file.


def make_packages(folder, copies):
    folder.mkdir(parents=True, exist_ok=True)
    packages = [folder / f"articles{copy}.tar.gz" for copy in range(copies)]
    if missing := {copy: path for copy, path in enumerate(packages) if not path.exists()}:
        articles = _articles()
        for copy, path in missing.items():
            _write(path, _package(articles, copy))
    return packages


def make(folder, copies):
    """Files that exist are kept."""
    packages = make_packages(folder, copies)
    n_baseline, n_files = BASELINE_FILES * copies, (BASELINE_FILES + UPDATE_FILES) * copies
    files = [folder / f"pubmed26n{number:04}.xml.gz" for number in range(1, n_baseline + 1)]
    files += [folder / f"updates{copies}/pubmed26n{number:04}.xml.gz" for number in range(n_baseline + 1, n_files + 2)]
    if not all(path.exists() for path in files):
        records = _templates()
        for number, path in enumerate(files):
            if not path.exists():
                _write(path, _pubmed_file(records, number, n_baseline))
    return Inputs(packages, files[:-1], files[-1])


def _write(path, content):
    path.parent.mkdir(exist_ok=True)
    (draft := path.with_name("draft")).write_bytes(igzip.compress(content, 1))
    draft.replace(path)


def _articles():
    found = []
    for package in sorted(DATA.glob("pmc/*.tar.*")):
        with tarfile.open(package) as archive:
            found += [archive.extractfile(member).read() for member in archive if member.name.endswith("xml")]
    return found


def _package(articles, copy):
    """Each article takes the PMID of a record in that copy's share of the baseline."""
    packed, step = io.BytesIO(), BASELINE_FILES * RECORDS_A_FILE // len(articles)
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for i, article in enumerate(articles):
            pmid = copy * BASELINE_FILES * RECORDS_A_FILE + i * step + 1

            def renumber(found, pmid=pmid):
                return found[1] + (b"%s.%d" % (found[3], pmid) if found[2] == b"doi" else b"%d" % pmid)

            content = _ARTICLE_IDS.sub(renumber, article)
            entry = tarfile.TarInfo(f"PMC{pmid}.xml")
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def _templates():
    """Each real record, cut where its own PMID, PMCID and DOI are to differ."""
    templates = []
    for name in ("pubmed20n0014.xml.gz", "pubmed21n1298.xml.gz"):
        for record in _RECORD.findall(igzip.decompress((DATA / "pubmed" / name).read_bytes())):
            own, *references = record.partition(b"<ReferenceList")
            own = _OWN_PMID.sub(b'<PMID Version="1">' + _GAP, own, 1)
            own = _RECORD_IDS.sub(lambda found: (found[2] or found[1] + b".") + _GAP, own)
            templates.append(b"".join([own, *references]).split(_GAP))
    random.Random(1).shuffle(templates)
    return templates


def _pubmed_file(templates, number, n_baseline):
    """An update revises PMIDs from all over the baseline with half of its records, and deletes 100."""
    rng = random.Random(number)
    pmids, deleted = list(range(number * RECORDS_A_FILE + 1, (number + 1) * RECORDS_A_FILE + 1)), b""
    if number >= n_baseline:
        old = rng.sample(range(1, n_baseline * RECORDS_A_FILE + 1), RECORDS_A_FILE // 2 + 100)
        pmids[: len(old) - 100] = sorted(old[100:])
        deleted = b"<DeleteCitation>%s</DeleteCitation>" % b"".join(b"<PMID>%d</PMID>" % pmid for pmid in old[:100])
    start = rng.randrange(len(templates))
    chosen = zip(pmids, cycle(templates[start:] + templates[:start]), strict=False)
    records = [(b"%d" % pmid).join(template) for pmid, template in chosen]
    return b"\n".join([b'<?xml version="1.0"?>\n<PubmedArticleSet>', *records, deleted, b"</PubmedArticleSet>\n"])
