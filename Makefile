PYTHON ?= python3
BIN := .venv/bin

# pip compiles nothing below, so Python must be free to keep what it compiles on first use.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test pytest test-e2e lint install install-dev

run: install
	$(BIN)/finreason run $(ARGS)

# The linters run beside the tests.
test: install-dev
	@$(MAKE) --no-print-directory --jobs 2 --keep-going lint pytest

pytest: install-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

test-e2e: install-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -m e2e -n 3 --dist loadfile

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The stamp is written last and holds what it was made from, so an install that was cut short,
# is out of date or has been moved is redone.
FINGERPRINT = { pwd; cat pyproject.toml constraints.txt; } | cksum
install-dev: EXTRAS := [dev]
install install-dev: STAMP = .venv/$@.done
install install-dev:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("finreason needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	@if [ "$$($(FINGERPRINT))" != "$$(cat $(STAMP) 2>/dev/null)" ]; then \
		echo "Installing finreason into .venv (a few minutes the first time)" >&2 && \
		rm -f $(STAMP) && $(PYTHON) -m venv .venv && \
		$(BIN)/python -m pip install --quiet --no-compile -c constraints.txt -e '.$(EXTRAS)' && \
		$(FINGERPRINT) | tee .venv/install.done > $(STAMP); \
	fi
