PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
# Each process has its own PostgreSQL and Redis. The tests of one file stay together, since they share fixtures.
TEST_PROCESSES ?= 2
PYTEST := $(BIN)/pytest --numprocesses $(TEST_PROCESSES) --dist loadfile

.PHONY: run test quick lint bench

# MATHLIB=1 adds the default Mathlib first, and MATHLIB=REV that tag or commit.
run: .venv/installed
ifneq ($(filter-out 0,$(MATHLIB)),)
	@$(BIN)/prove2me env add mathlib $(filter-out 1,$(MATHLIB))
endif
	@exec $(BIN)/prove2me up --port $(PORT)

test: lint
	@command -v chromium >/dev/null || command -v chromium-browser >/dev/null || command -v google-chrome >/dev/null || \
		echo "There is no Chromium on PATH, so the browser tests will fail: run 'sudo apt install chromium'." >&2
	@for program in curl git jq; do command -v $$program >/dev/null || \
		echo "There is no $$program on PATH, so some tests will fail: run 'sudo apt install $$program'." >&2; done
	$(PYTEST)

# Only the tests that need no Lean, no browser and no containers.
quick: lint
	$(PYTEST) --quick

# All of them, or some as in `make bench ARGS="first_try peers"`.
bench: .venv/installed-dev
	$(BIN)/python -m tests.benchmarks $(ARGS)

# mypy loads the settings, which would otherwise create the real data folder.
lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PROVE2ME_HOME=.mypy_cache/home $(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "Prove2Me needs Python 3.11 or newer: install it, or name it as in 'make run PYTHON=python3.12'." >&2; exit 1; }
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || \
		{ echo "This Python cannot make a virtual environment: run 'sudo apt install python3-venv' and try again." >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --requirement requirements.txt --editable .
	@touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(BIN)/pip install --quiet --requirement requirements-dev.txt
	@touch $@
