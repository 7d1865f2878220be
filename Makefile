PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/python -m pytest -q --numprocesses auto --maxprocesses 8

.PHONY: demo test test-slow lint bench clean

demo: .venv/with-base
	@$(BIN)/lanescope demo

test: .venv/with-test
	$(PYTEST) -m "not slow"

test-slow: .venv/with-test
	$(PYTEST) -m slow

lint: .venv/with-test .venv/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright --pythonpath $(BIN)/python

bench: .venv/with-bench
	$(BIN)/python benchmarks/peers

clean:
	rm -rf .venv build dist *.egg-info

.venv/with-base: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Lanescope needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/with-test .venv/with-lint .venv/with-bench: .venv/with-%: .venv/with-base
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@
