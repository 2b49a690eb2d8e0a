# make book    build the site in _build/html (SOLUTIONS=no leaves every solution out)
# make lab     open your own copies of the chapters, in notebooks/, in JupyterLab
# make test    everything: lint, types, tests, notebooks, the build and the browser
# make quick   lint, types and tests of the package alone
# make bench   time the package and the notebooks (BESIDE=COMMIT times that commit too)
# make pdf     build _build/pdf/book.pdf, and offer it on the site (takes SOLUTIONS=no too)
# Each first installs requirements.txt into .venv, if that has not been done.

PYTHON ?= python3
SOLUTIONS ?= yes
JOBS ?= 2

BIN := .venv/bin
INSTALLED := .venv/installed
PYTEST := $(BIN)/pytest -n $(JOBS)

export SOLUTIONS
export PATH := $(CURDIR)/$(BIN):$(PATH)
export OMP_NUM_THREADS := 1
export OPENBLAS_NUM_THREADS := 1
unexport PYTHONDONTWRITEBYTECODE

.PHONY: book pdf lab test quick bench lint warm
.NOTPARALLEL:

book: $(INSTALLED)
	$(BIN)/jupyter-book build . --warningiserror --keep-going --all

pdf: $(INSTALLED)
	$(BIN)/jupyter-book build . --warningiserror --keep-going --builder custom --custom-builder pdf

lab: warm
	$(BIN)/fsucrl lab book

test: lint warm
	$(PYTEST) -m "not site" --dist worksteal
	$(PYTEST) --nbval --nbval-current-env --dist loadfile book/*.ipynb
	$(MAKE) book SOLUTIONS=yes
	$(PYTEST) -m site tests/book

quick: lint warm
	$(PYTEST) --dist worksteal --ignore tests/book

bench: warm
	$(BIN)/python -m benchmarks $(if $(BESIDE),--beside $(BESIDE))

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Compile once, before several processes each do so.
warm: $(INSTALLED)
	$(BIN)/python -m fsucrl._support.warm

$(INSTALLED): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -r requirements.txt
	touch $@
