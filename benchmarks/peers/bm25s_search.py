"""Rank SciFact by bm25s, with English stop words and stemming: bm25s_search.py CORPUS QUERIES RESULT"""

import json
import lzma
import sys
from pathlib import Path

import bm25s
from Stemmer import Stemmer

with lzma.open(sys.argv[1], "rt", encoding="utf-8") as file:
    documents = [json.loads(line) for line in file]
options = {"stopwords": "en", "stemmer": Stemmer("english"), "show_progress": False}
retriever = bm25s.BM25()
retriever.index(
    bm25s.tokenize([f"{each['title']} {each['text']}" for each in documents], **options), show_progress=False
)
queries = json.loads(Path(sys.argv[2]).read_text("utf-8"))
best, _ = retriever.retrieve(bm25s.tokenize(queries, **options), k=10, show_progress=False)
Path(sys.argv[3]).write_text(json.dumps([[documents[row]["_id"] for row in rows] for rows in best]))
