PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: setup demo test wheel-test long-test solver-test mutant-test benchmark

setup: $(READY)

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	$(BIN)/python -m compileall -q cpmine
	touch $@

demo: $(READY)
	$(BIN)/cpmine run specs/fragments.yaml --format table

test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -q --numprocesses 2 --dist worksteal

# The last commit, installed as a user would, away from the checkout.
wheel-test: $(READY)
	set -e; away=$$(mktemp -d); trap 'rm -rf "$$away"' EXIT; \
	$(PYTHON) -m venv "$$away"; \
	"$$away/bin/pip" install --quiet "cpmine[molecules,sklearn] @ git+file://localhost$(CURDIR)"; \
	NUMBA_BOUNDSCHECK=0 NUMBA_OPT=3 \
	CPMINE_TEST_BIN="$$away/bin" CPMINE_CACHE="$$away/cache" $(BIN)/pytest -q tests/test_tutorials.py

long-test: $(READY)
	CPMINE_TEST_SCALE=40 $(BIN)/pytest -q tests/test_random_queries.py -k "not every_back_end"

# 52,500 queries on each back end, 7,500 for each language. `make -j` runs those side by side.
solver-test: $(addprefix solver-test-,Itemset Rule VertexSet Covariation Trend Nset Episode)

solver-test-%: $(READY)
	CPMINE_TEST_SCALE=50 $(BIN)/pytest -q tests/test_random_queries.py -k "every_back_end and $*"

# Breaks each pruning rule in turn. ARGS picks some, by file or by text.
mutant-test: $(READY)
	$(BIN)/python -m tests.mutants $(ARGS)

# For example: make benchmark ARGS="--data FOLDER --gaston PATH"
benchmark: $(READY)
	$(BIN)/python -m pip install --quiet --editable ".[benchmarks]"
	$(BIN)/python -m benchmarks $(ARGS)
