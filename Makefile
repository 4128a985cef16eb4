PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
LAYERS := simulator agents envs experiments
QUICK := tests/simulator tests/agents/core tests/envs/test_single.py tests/experiments/table/test_session.py tests/third_game

# A Node.js that tools/provide.sh has fetched comes before the system's, which was too old. `env` makes even an old make look there.
export PATH := $(CURDIR)/.venv/node/bin:$(PATH)

.PHONY: demo play test quick format links check docs bench

# The first line compiles for the later tournaments, in the moments when a core would be idle.
demo: .venv/core
	@for game in skat ascenseur; do nice -n 19 $(BIN)/tricklab tournament $$game hard:worlds=16 mc:worlds=1 heuristic --deals 1; done >/dev/null 2>&1 &
	$(BIN)/tricklab tournament skat mc heuristic random --deals 200 --rule scoring=seeger
	@echo
	$(BIN)/tricklab tournament skat hard:worlds=16 medium easy --deals 60 --rule scoring=seeger
	@echo
	$(BIN)/tricklab tournament ascenseur mc heuristic random --deals 200 --cards 10
	@echo
	$(BIN)/tricklab tournament ascenseur hard:worlds=16 medium easy --deals 100 --cards 10

play: .venv/web
	TRICKLAB_MAKE=1 $(BIN)/tricklab serve $(ARGS)

test: .venv/dev node_modules
	tools/provide.sh browsers
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

quick: .venv/dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal -m "not slow" $(QUICK)

format: .venv/dev node_modules
	$(BIN)/ruff check --select I --fix .
	$(BIN)/ruff format .
	env npm run --silent format

# mypy and pyright don't follow the folder mapping of pyproject.toml, so they read the packages through links.
links:
	mkdir -p build/typing/tricklab
	for layer in $(LAYERS); do ln -sfn ../../../$$layer build/typing/tricklab/$$layer; done

check: .venv/dev node_modules links
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd build/typing && ../../$(BIN)/mypy --config-file ../../pyproject.toml -p tricklab
	$(BIN)/python tools/check_imports.py
	env npm run --silent check

docs: .venv/dev
	$(BIN)/sphinx-build --quiet --fresh-env --fail-on-warning docs build/docs

bench: .venv/dev
	for suite in simulator envs network solver training web; do $(BIN)/tricklab bench $$suite || exit; done

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "tricklab needs Python 3.11 or later, and $(PYTHON) is " + sys.version.split()[0] + ". Name another, as in: make $(MAKECMDGOALS) PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/core: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable .
	touch $@

.venv/web: pyproject.toml constraints.txt | $(BIN)/pip
	$(PIP) --editable '.[web]'
	touch .venv/core $@

.venv/dev: pyproject.toml constraints.txt | $(BIN)/pip links
	$(PIP) --editable '.[dev]'
	touch .venv/core .venv/web $@

# The pages' linter, type checker and accessibility checker. The pages themselves need none of it.
node_modules: package-lock.json | .venv/dev
	tools/provide.sh node
	env npm ci --silent
	touch $@
