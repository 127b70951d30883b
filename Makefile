PYTHON ?= python3
BIN := .venv/bin
# RLlib's own extra would pin an older Gymnasium, so the tests install its needs by name.
TEST_EXTRAS := '.[dev,minari,play,ray]' 'ray[tune]' dm_tree lz4 ormsgpack

.PHONY: demo test quick long lint docs

demo: .venv/.installed
	$(BIN)/solitaire-gym train quickstart --out runs/quickstart --resume
	$(BIN)/solitaire-gym evaluate spider1 --agent greedy --agent runs/quickstart --agent solver \
		--deals test:500 --seconds 1

test: .venv/.installed-for-tests
	OMP_NUM_THREADS=1 $(BIN)/pytest -m "not long" --numprocesses auto --maxprocesses 4 --dist worksteal

quick: .venv/.installed-for-tests
	OMP_NUM_THREADS=1 $(BIN)/pytest -m "not slow" --numprocesses auto --maxprocesses 4 --dist worksteal

long: .venv/.installed-for-tests
	OMP_NUM_THREADS=1 $(BIN)/pytest -m long --numprocesses auto --maxprocesses 4 --dist worksteal

lint: .venv/.installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.installed-for-tests
	$(BIN)/mkdocs build --strict

.venv/.installed: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e .
	touch $@

.venv/.installed-for-tests: .venv/.installed
	$(BIN)/pip install --quiet -c constraints.txt -e $(TEST_EXTRAS)
	touch $@
