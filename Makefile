PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --constraint constraints.txt
PLAIN := .venv/.plain
DEV := .venv/.installed

.PHONY: demo test lint

demo: $(PLAIN)
	$(BIN)/infodemic adapt --target examples/posts.csv --fact-checks examples/fact-checks.csv --out demo-run

test: $(DEV)
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(DEV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv

$(PLAIN): pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable .
	touch $@

$(DEV): pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable '.[dev]'
	touch $@
