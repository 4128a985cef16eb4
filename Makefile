PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
LAYERS := simulator agents envs experiments

.PHONY: demo test check bench

demo: .venv/core
	$(BIN)/tricklab tournament skat mc heuristic random --deals 200 --rule scoring=seeger
	@echo
	$(BIN)/tricklab tournament skat hard:worlds=16 medium easy --deals 60 --rule scoring=seeger
	@echo
	$(BIN)/tricklab tournament ascenseur mc heuristic random --deals 200 --cards 10
	@echo
	$(BIN)/tricklab tournament ascenseur hard:worlds=16 medium easy --deals 100 --cards 10

test: .venv/dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

# mypy doesn't follow the folder mapping of pyproject.toml, so it reads the packages through links.
check: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/typing/tricklab
	for layer in $(LAYERS); do ln -sfn ../../../$$layer build/typing/tricklab/$$layer; done
	cd build/typing && ../../$(BIN)/mypy --config-file ../../pyproject.toml -p tricklab
	$(BIN)/python tools/check_imports.py

bench: .venv/dev
	for suite in simulator envs network solver training; do $(BIN)/tricklab bench $$suite || exit; done

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable .
	touch $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable '.[dev]'
	touch .venv/core $@
