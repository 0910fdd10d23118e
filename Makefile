PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
QUICK := tests/product tests/formats tests/exchange tests/images tests/magento/loader \
	tests/released/test_surface.py tests/test_manual.py tests/test_quickstart.py

# Without cached bytecode, every process that the tests and benchmarks start compiles Skuway anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo quick test lint bench soak storefront

demo: $(INSTALLED)
	$(BIN)/skuway demo

quick: $(INSTALLED)
	$(BIN)/pytest --quiet --numprocesses 2 --dist loadfile \
		-m 'not needs_server and not outside_data' $(QUICK) $(ARGS)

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
