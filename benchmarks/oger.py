"""Time OGER, the peer for tagging, on a warehouse's corpus."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import CORES, timed

TEXTS = """SELECT string_agg(text, chr(10) ORDER BY passage)
    FROM passages SEMI JOIN all_corpus USING (doc_id) GROUP BY doc_id"""


def time_oger(python, warehouse, terms):
    """Its timing, and the corpus's characters. Each term is an id, its text, a type and a preferred name.

    It first runs untimed on one text, so that its terms are indexed.
    """
    with TemporaryDirectory() as scratch:
        listed, texts, out = (Path(scratch, name) for name in ("terms.tsv", "texts", "out"))
        listed.write_text("".join("\t".join(term) + "\n" for term in terms))
        texts.mkdir()
        size = sum((texts / f"{i}.txt").write_text(text) for i, (text,) in enumerate(warehouse.sql(TEXTS).fetchall()))
        oger = [Path(python).with_name("oger"), "run", "-j", CORES, "-i", texts, "-o", out, "-f", "txt", "-e", "tsv"]
        oger += ["-t", "glob", "-c", "termlist_path", listed, "-c", "termlist_field_format", 4]
        timed(*oger, "0.txt")
        timing = timed(*oger, "*.txt")
        if len(list(out.iterdir())) != len(list(texts.iterdir())):
            sys.exit("OGER did not tag every document.")
    return timing, size
