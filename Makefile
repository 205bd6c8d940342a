PYTHON ?= python3
BIN := .venv/bin
BIOME := npx --yes @biomejs/biome@2.6.11
# Where the corpora lie, for `make models` (docs/training.md).
DATA ?= data

.PHONY: run test lint benchmark models

run: .venv/installed
	$(BIN)/streamlit run app.py

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIOME) ci --error-on-warnings

# BertViz declares packages that its model_view never imports.
benchmark: .venv/installed-dev
	$(BIN)/pip install -r benchmarks/requirements.txt
	$(BIN)/pip install --no-deps bertviz==1.4.1
	$(BIN)/python -m benchmarks $(PARTS)

# Train and measure all the bundled models again. `make -j2 models` uses two cores.
ARCHITECTURES := gru attention transformer
models: $(ARCHITECTURES:%=model-en-fr-%) $(ARCHITECTURES:%=model-date-%) \
	model-date-elman model-date-lstm model-date-sutskever

model-%: export OMP_NUM_THREADS = 1
model-%: .venv/installed-dev
	$(BIN)/seq2seq-explorer train --task $(if $(findstring date,$*),dates,en-fr --data $(DATA)) \
		--arch $(lastword $(subst -, ,$*)) --out pretrained/$* --overwrite
	$(BIN)/seq2seq-explorer evaluate $* --data $(DATA) > /dev/null

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -r requirements.txt
	$(BIN)/pip install --no-deps -e .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt requirements-recipe.txt
	$(BIN)/pip install -r requirements-dev.txt
	touch $@
