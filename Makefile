PYTHON ?= python3
BIN := .venv/bin
SCRATCH ?= benchmarks/.scratch

.PHONY: install demo test lint reference bench

install: .venv/installed

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt
	$(BIN)/pip install --quiet --no-deps -e .
	touch $@

demo: install
	$(BIN)/biowarehouse -w demo-warehouse demo

test: install
	$(BIN)/pytest -q -n auto --dist loadgroup

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: install
	$(BIN)/python -m docs.make_reference

# Needs the real data in ../shared/data. docs/benchmarks.md says how to add the GloVe peer.
bench: install benchmarks/.peers
	$(BIN)/python -m benchmarks.sentences
	$(BIN)/python -m benchmarks.ingest benchmarks/.peers/bin/python
	$(BIN)/python -m benchmarks.embeddings $(if $(GLOVE_PYTHON),--glove-python $(GLOVE_PYTHON))
	$(BIN)/python -m benchmarks.search $(SCRATCH)/search benchmarks/.peers/bin/python
	$(BIN)/python -m benchmarks.species
	$(BIN)/python -m benchmarks.taxa $(SCRATCH) benchmarks/.peers/bin/python
	$(BIN)/python -m benchmarks.screening
	$(BIN)/python -m benchmarks.phenotypes speed memory
	$(BIN)/python -m benchmarks.tagging speed --oger benchmarks/.peers/bin/python
	$(BIN)/python -m benchmarks.rnn speed
	$(BIN)/python -m benchmarks.scale $(SCRATCH)
	$(BIN)/python -m benchmarks.survey $(SCRATCH)
	$(BIN)/python -m benchmarks.solvers $(SCRATCH)/shared
	$(BIN)/python -m benchmarks.interrupts $(SCRATCH)/shared
	$(BIN)/python -m benchmarks.samples

benchmarks/.peers:
	$(PYTHON) -m venv $@
	$@/bin/pip install --quiet pubmed_parser==0.5.1 OGER==1.5 bm25s==0.3.18 PyStemmer==3.1.0 tantivy==0.27.0
