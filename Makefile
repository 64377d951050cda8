# Each target does its own set-up, in .venv. Only make and Python 3.11 or later are needed.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo docs test test-browser test-install test-lowest lint parity replication

demo: .venv/installed
	$(BIN)/peermap demo

# Each worker takes neighbouring tests, which share fixtures, and then helps the others finish.
test: .venv/installed-dev
	$(BIN)/pytest -n auto --dist worksteal -m "not browser and not install and not r"

# The manual as a site, in build/site. Any warning, such as a broken link or anchor, fails it.
docs: .venv/installed-dev
	rm -rf build/site docs/api
	$(BIN)/sphinx-build --quiet --fail-on-warning --conf-dir docs . build/site
	@echo "Open build/site/index.html"

# Needs chromium on the PATH.
test-browser: .venv/installed-dev
	$(BIN)/pytest -m browser tests/report

# Installs a built wheel, and the last commit by its git URL, in clean environments.
test-install: .venv/installed-dev
	$(BIN)/pytest -m install tests/test_install.py

# A quick sample of the tests, on the lowest versions that pyproject.toml allows.
test-lowest: .venv/installed-dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-lowest
	$(BIN)/uv pip install --quiet --python .venv-lowest --resolution lowest-direct \
		--editable . "pytest>=8" "hypothesis>=6.100"
	NUMBA_CACHE_DIR=.venv-lowest/numba .venv-lowest/bin/pytest --quiet \
		tests/cli/test_studies.py tests/cli/test_value.py tests/data/test_sample_files.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs micromamba, which installs R in .r-env.
parity:
	replication/parity/run.sh

replication: .venv/installed-dev
	replication/rebuild.sh

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || { \
		echo "peermap needs Python 3.11 or later, and $(PYTHON) is $$($(PYTHON) --version 2>&1)."; \
		echo "Name a newer one, as in: make PYTHON=python3.12"; exit 1; }
	$(PYTHON) -m venv --clear .venv || { rm -rf .venv; exit 1; }

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml plugins/*/pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --no-compile --editable ".[dev]" \
		--editable plugins/peermap-example --editable plugins/peermap-skfolio
	touch $@ .venv/installed
