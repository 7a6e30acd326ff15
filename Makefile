PYTHON ?= python3
BIN := .venv/bin
DEMO_ARGS ?=
TEST_ARGS ?=
BENCH_ARGS ?=
DEPTH_ARGS ?=

# pip compiles nothing here, so without the cache each process would compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint kafka bench soak lock

demo: .venv/.base
	$(BIN)/patentd demo $(DEMO_ARGS)

test: .venv/.dev
	@# Compiles the kernels once, rather than in each process of the first tests.
	$(BIN)/patentd replay daemon/demo/examples.jsonl > /dev/null \
		--set tasks.fi.hierarchical=true
	$(BIN)/pytest -n 2 --dist loadgroup $(TEST_ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

kafka:
	exec $(PYTHON) -m scripts.broker

bench: .venv/.bench
	$(BIN)/python -m benchmarks.peers $(BENCH_ARGS)
	$(BIN)/python -m benchmarks.depth $(BENCH_ARGS) $(DEPTH_ARGS)

soak: .venv/.dev
	$(BIN)/python -m scripts.soak

lock: .venv/.dev
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras \
		--no-header --no-annotate pyproject.toml --output-file requirements.lock

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "patentd needs Python 3.11 or newer: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.dev: EXTRAS := [dev,triples,encoder]
.venv/.bench: EXTRAS := [dev,bench]
.venv/.base .venv/.dev .venv/.bench: pyproject.toml requirements.lock | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile \
		--constraint requirements.lock --editable '.$(EXTRAS)' \
		|| { echo "pip could not install patentd's dependencies; is the network down?" >&2; exit 1; }
	@touch $@
