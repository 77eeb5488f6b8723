PYTHON ?= python3
BIN := .venv/bin

# The lower layers, and one search of each kind.
QUICK := tests/space tests/columns tests/models/test_heads.py tests/learners/memory/test_timbl_agreement.py \
	tests/datasets/test_reading.py tests/stats/test_metrics.py tests/search/strategies/test_genetic.py \
	tests/search/finish/test_vote.py tests/cli/test_evolve.py tests/test_imports.py

.PHONY: run test quick lint

run: .venv/.installed
	$(BIN)/python -m gaopt evolve --dataset diminutive

test: .venv/.installed-test
	$(BIN)/python -m pytest -q --numprocesses 2 --dist loadfile

quick: .venv/.installed-test
	$(BIN)/python -m pytest -q --numprocesses 2 --dist loadfile $(QUICK)

lint: .venv/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

.venv/.installed: pyproject.toml setup.cfg
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "gaopt needs Python 3.11 or later: try make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.installed-%: .venv/.installed
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
