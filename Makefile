PYTHON ?= python3
BIN := .venv/bin

.PHONY: install run test lint benchmark

install: .venv/.installed

.venv/.installed: pyproject.toml package-lock.json
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q "torch==2.13.0"
	$(BIN)/pip install -q -e ".[molecules]"
	touch $@

.venv/.dev: .venv/.installed
	$(BIN)/pip install -q -e ".[dev]"
	touch $@

run: install
	$(BIN)/gcnviz serve --show $(ARGS)

test: .venv/.dev
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/.dev
	$(BIN)/python -m benchmarks $(ARGS)
