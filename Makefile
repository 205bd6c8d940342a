PYTHON ?= python3
BIN := .venv/bin
TSC := npx --yes --package typescript@5.9.3 tsc
BIOME := npx --yes @biomejs/biome@2.6.11
# Where the corpora lie, for `make models` (docs/training.md).
DATA ?= data
# On Linux the usual PyTorch brings gigabytes of CUDA. "cpu" tries the CPU build first, "any" does
# not, and "auto" does unless pip has been told where to look, which uv would disregard.
TORCH ?= auto

.PHONY: run test test-fast lint benchmark animation models

run: .venv/installed
	@echo 'To use the seq2seq-explorer command in a terminal, first run: . .venv/bin/activate'
	$(BIN)/seq2seq-explorer app

test: .venv/installed-dev
	node --test tests/scripts/
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-fast: .venv/installed-dev
	node --test tests/scripts/
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile \
		--ignore tests/browser --ignore tests/test_notebook.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIOME) ci --error-on-warnings
	$(TSC)

# BertViz declares packages that its model_view never imports.
benchmark: .venv/installed-dev
	$(BIN)/pip install -r benchmarks/requirements.txt
	$(BIN)/pip install --no-deps bertviz==1.4.1
	DATA=$(DATA) $(BIN)/python -m benchmarks $(PARTS)

# The README's opening picture.
animation: .venv/installed-dev
	$(BIN)/python -m benchmarks.animation

# Train and measure all the bundled models again. `make -j2 models` uses two cores.
ARCHITECTURES := gru attention transformer
models: $(ARCHITECTURES:%=model-en-fr-%) $(ARCHITECTURES:%=model-date-%) \
	model-date-elman model-date-lstm model-date-sutskever

model-%: export OMP_NUM_THREADS = 1
model-%: .venv/installed-dev
	$(BIN)/seq2seq-explorer train --task $(if $(findstring date,$*),dates,en-fr --data $(DATA) --start $*) \
		--arch $(lastword $(subst -, ,$*)) --out pretrained/$* --overwrite
	$(BIN)/seq2seq-explorer evaluate $* --data $(DATA) > /dev/null
	$(BIN)/seq2seq-explorer discover $*

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; (3, 11) <= sys.version_info < (3, 15) or sys.exit(\
		"This needs Python 3.11 to 3.14. Name one, as in: make run PYTHON=python3.13")'
	$(PYTHON) -m venv .venv
	@if [ $(TORCH) = cpu ] || { [ $(TORCH) = auto ] && [ $$(uname) = Linux ] && \
		! $(BIN)/pip config list | grep -q 'index\|find-links'; }; then \
		$(BIN)/pip install --quiet uv && UV_HTTP_RETRIES=0 UV_HTTP_CONNECT_TIMEOUT=5 UV_HTTP_TIMEOUT=15 \
		$(BIN)/uv pip install --python $(BIN)/python --torch-backend cpu --no-deps --compile-bytecode \
		$$(grep ^torch== requirements.txt) || echo "No CPU build of PyTorch was found. Taking the usual."; \
	fi
	$(BIN)/pip install -r requirements.txt
	$(BIN)/pip install --no-deps -e .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt requirements-recipe.txt
	$(BIN)/pip install -r requirements-dev.txt
	touch $@
