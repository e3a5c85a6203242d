"""Only parse, a file a task, on every core. Arguments: jats or pubmed, the number of cores, and the paths."""

import sys
from multiprocessing import Pool
from pathlib import Path

import pubmed_parser


def jats(path):
    try:
        pubmed_parser.parse_pubmed_xml(path)
        pubmed_parser.parse_pubmed_paragraph(path, all_paragraph=True)
    except Exception:  # It cannot read some real files. They count as done, in its favour.
        return


def pubmed(path):
    for _ in pubmed_parser.parse_medline_xml(path):
        pass


if __name__ == "__main__":
    kind, cores, *paths = sys.argv[1:]
    files = [str(file) for path in map(Path, paths) for file in (path.rglob("*.xml") if path.is_dir() else [path])]
    with Pool(int(cores)) as pool:
        pool.map({"jats": jats, "pubmed": pubmed}[kind], files, chunksize=16 if kind == "jats" else 1)
