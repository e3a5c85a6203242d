"""Index passages by tantivy, with English stemming and positions: tantivy_index.py PASSAGES FOLDER CORES"""

import sys
from pathlib import Path

import tantivy

builder = tantivy.SchemaBuilder()
builder.add_text_field("text", tokenizer_name="en_stem")
builder.add_unsigned_field("number", stored=True)
writer = tantivy.Index(builder.build(), sys.argv[2]).writer(heap_size=500_000_000, num_threads=int(sys.argv[3]))
with Path(sys.argv[1]).open(encoding="utf-8") as passages:
    for number, text in enumerate(passages):
        document = tantivy.Document(text=text)
        document.add_unsigned("number", number)
        writer.add_document(document)
writer.commit()
writer.wait_merging_threads()
