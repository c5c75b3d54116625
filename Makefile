PYTHON ?= python3
PHOTOS ?=
DATA ?=
PEERS ?=

BIN := $(if $(filter Windows_NT,$(OS)),Scripts,bin)
VENV := .venv/$(BIN)

.PHONY: demo test lint benchmark

demo: .venv/.base
	$(VENV)/tellapart demo $(if $(PHOTOS),--photos "$(PHOTOS)")
	@echo "To use the tellapart command, first run: source $(VENV)/activate"

# The browser tests use the system's Chromium if there is one, and Playwright's own otherwise.
# Each worker gets one BLAS thread, since waiting threads spin.
test: .venv/.dev
	command -v chromium >/dev/null || $(VENV)/python -m playwright install --with-deps chromium
	OMP_NUM_THREADS=1 $(VENV)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/.dev
	$(VENV)/ruff check .
	$(VENV)/ruff format --check .
	$(VENV)/mypy
	$(VENV)/lint-imports

# fastai and OpenVINO get an environment of their own, since that takes 6 GB.
benchmark: .venv/.dev .venv-peers/.installed
	$(VENV)/python benchmarks/suite.py "$(DATA)" "$(PEERS)" --rival-python .venv-peers/$(BIN)/python --plot docs/frontier.svg

.venv/.base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(VENV)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml
	$(PYTHON) -m venv .venv
	$(VENV)/python -m pip install --quiet --editable ".[dev]"
	touch $@

.venv-peers/.installed: benchmarks/rivals/requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/$(BIN)/python -m pip install --quiet --requirement $<
	touch $@
