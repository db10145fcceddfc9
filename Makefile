PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint apk

demo: .venv/.train
	$(BIN)/tensorloc demo

test: .venv/.dev
	$(BIN)/pytest -q

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

apk:
	$(MAKE) -C android apk

# .venv/.EXTRA records that the package is installed with that extra.
.venv/.%: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[$*]"
	touch $@
