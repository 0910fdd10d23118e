PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

# Without cached bytecode, every process that the tests and benchmarks start compiles Skuway anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint bench soak storefront

demo: $(INSTALLED)
	$(BIN)/skuway demo

test: $(INSTALLED)
	command -v chromium >/dev/null || $(BIN)/playwright install chromium
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks $(ARGS)

soak: $(INSTALLED)
	$(BIN)/python -m tests.faults.soak

storefront: $(INSTALLED)
	$(BIN)/python -m tests.storefront $(ARGS)

$(INSTALLED): pyproject.toml constraints.txt package.json
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
